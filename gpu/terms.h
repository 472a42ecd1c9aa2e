/* Terms that act on the state between passes, so that the steps know nothing of them: a rupture lifts the sea, and
 * friction slows it. The steps before which a term acts depend on the term alone, and a pass ends at each of them.
 *
 * A new term has a kind here, a row in the table of terms.c, and its update of one node in gpu/schemes/. Both backends
 * then run it with no code of their own. */
#pragma once
#include "model/source/rupture.h"

enum tsu_term_kind { TSU_LIFT_TERM, TSU_DAMPING_TERM, TSU_TERM_KINDS };

enum { TSU_MOST_TERMS = TSU_MOST_STAGES + TSU_TERM_KINDS - 1 }; /* a lift for each stage, and one of each other kind */

/* What a term needs to know of each place: a value for each square of `side` by `side` nodes. */
struct tsu_term_map {
    struct tsu_window window; /* in squares. The value beyond it is 0 */
    int side;
    const float *values;
};

TSU_SHARED_FN float tsu_term_map_at(const struct tsu_term_map *map, int column, int row) {
    column -= map->window.i0;
    row -= map->window.j0;
    bool inside = column >= 0 && column < map->window.nx && row >= 0 && row < map->window.ny;
    return inside ? map->values[(size_t)row * map->window.nx + column] : 0;
}

/* The map is borrowed.
 * - A lift raises the sea by its map, in metres at each node, evenly from start_s to end_s.
 * - Damping makes fluxes decay at per_s, and so heights at half that rate, from the time in its map on. */
struct tsu_term {
    enum tsu_term_kind kind;
    struct tsu_term_map map;
    double start_s, end_s, per_s;
};

TSU_SHARED_FN bool tsu_damping_acts(const struct tsu_term_map *map, int i, int j, float time_s) {
    return tsu_term_map_at(map, i / map->side, j / map->side) <= time_s;
}

/* A term at one step. */
struct tsu_action {
    int term;      /* its place in the list */
    double factor; /* of a lift, the share that rises during the step; of damping, the share of a flux that is left */
    float time_s;
};

/* What comes before a pass, and how long that pass may be. */
struct tsu_forcing {
    struct tsu_action actions[TSU_MOST_TERMS]; /* in the order of the terms */
    int n_actions;
    int steps; /* 1 if a term has just moved the surface */
};

/* Steps count from 0. The pass takes at most most_steps. */
struct tsu_forcing tsu_forcing_at(const struct tsu_term *terms, int n_terms, double time_step_s, int step,
                                  int most_steps);

/* Whether a term can set still water in motion. The tiles that it reaches never sleep. */
bool tsu_term_moves_surface(const struct tsu_term *term);

/* The nodes whose height or fluxes a term may change. */
struct tsu_window tsu_term_reach(const struct tsu_term *term, const struct tsu_mesh *mesh);
