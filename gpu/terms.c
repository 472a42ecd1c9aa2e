#include "gpu/terms.h"

static bool lift_acts(const struct tsu_term *term, int step, double time_step_s, double *share) {
    *share = tsu_share_risen(term->start_s, term->end_s, (step + 1) * time_step_s) -
             tsu_share_risen(term->start_s, term->end_s, step * time_step_s);
    return *share > 0;
}

/* A node holds its east and north faces, so those to the west and the south of the map change too. */
static struct tsu_window lift_reach(const struct tsu_term *term, const struct tsu_mesh *mesh) {
    struct tsu_window map = term->map.window;
    if (!map.nx || !map.ny) return (struct tsu_window){0};
    int west = tsu_max(map.i0 - 1, 0), south = tsu_max(map.j0 - 1, 0);
    /* On a mesh that goes round the Earth, the face west of the first column belongs to the last. */
    int end = mesh->wraps && map.i0 == 0 ? mesh->lattice.nx : map.i0 + map.nx;
    return (struct tsu_window){west, south, end - west, map.j0 + map.ny - south};
}

/* Friction is saved up, and applied in damping steps that each take up to this share of a flux. That keeps a series
 * within 3% of what friction at every step gives. */
static const double LARGEST_DAMPING_STEP = 0.01;
enum { WHOLE_PASSES = 48 }; /* a multiple of every kernel's steps in a pass, so that damping cuts no pass short */

static bool damping_acts(const struct tsu_term *term, int step, double time_step_s, double *kept) {
    int most = (int)fmin(LARGEST_DAMPING_STEP / (term->per_s * time_step_s), 1e9);
    int every = most >= WHOLE_PASSES ? most / WHOLE_PASSES * WHOLE_PASSES : tsu_max(most, 1);
    if (!step || step % every) return false;
    *kept = exp(-term->per_s * every * time_step_s);
    return true;
}

static struct tsu_window whole_mesh(const struct tsu_term *term, const struct tsu_mesh *mesh) {
    (void)term;
    return (struct tsu_window){0, 0, mesh->lattice.nx, mesh->lattice.ny};
}

static const struct {
    bool (*acts)(const struct tsu_term *term, int step, double time_step_s, double *factor); /* before that step */
    struct tsu_window (*reach)(const struct tsu_term *term, const struct tsu_mesh *mesh);
    bool moves_surface;
} kinds[TSU_TERM_KINDS] = {
    [TSU_LIFT_TERM] = {lift_acts, lift_reach, true},
    [TSU_DAMPING_TERM] = {damping_acts, whole_mesh, false},
};

bool tsu_term_moves_surface(const struct tsu_term *term) { return kinds[term->kind].moves_surface; }

struct tsu_window tsu_term_reach(const struct tsu_term *term, const struct tsu_mesh *mesh) {
    return kinds[term->kind].reach(term, mesh);
}

struct tsu_forcing tsu_forcing_at(const struct tsu_term *terms, int n_terms, double time_step_s, int step,
                                  int most_steps) {
    struct tsu_forcing forcing = {.steps = most_steps};
    for (int k = 0; k < n_terms; k++) {
        const struct tsu_term *term = &terms[k];
        double factor;
        if (kinds[term->kind].acts(term, step, time_step_s, &factor)) {
            forcing.actions[forcing.n_actions++] = (struct tsu_action){k, factor, (float)(step * time_step_s)};
            if (tsu_term_moves_surface(term)) forcing.steps = 1;
        }
        for (int later = 1; later < forcing.steps; later++)
            if (kinds[term->kind].acts(term, step + later, time_step_s, &factor)) forcing.steps = later;
    }
    return forcing;
}
