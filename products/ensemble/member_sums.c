#include "products/ensemble/member_sums.h"

#include "base/heartbeat.h"
#include "base/parallel.h"
#include "model/ensemble/percentile.h"

#include <stdlib.h>
#include <string.h>

/* The pages of the members' files are given back this often, so that few are in memory however many members there are.
 */
enum { READS_BETWEEN_RELEASES = 32768 };

/* Weights are summed as whole multiples of this, so that adding and removing them along a row leaves no rounding. */
static const double WEIGHT_UNIT = 0x1p-60;

static int between_releases(const struct tsu_members *members) {
    return tsu_max(READS_BETWEEN_RELEASES / members->count, 32);
}

/* A member that made no wave has no node in an area, so the point then takes that of one that did. */
static struct tsu_flood_outcome flood_of(const struct tsu_flooding *flooding, const struct tsu_members *members,
                                         int shown, int p) {
    const struct tsu_member_result *member = &members->items[tsu_max(shown, 0)];
    bool own = shown >= 0 && member->head.fate == TSU_MADE_WAVE;
    for (int m = 0; member->head.fate != TSU_MADE_WAVE && m < members->count; m++) member = &members->items[m];
    if (!member->head.n_floods) return (struct tsu_flood_outcome){0};
    const struct tsu_member_flood *f = &member->floods[p];
    return (struct tsu_flood_outcome){f->placed,
                                      f->on_land,
                                      f->placed && f->nest >= 0 ? flooding->nests[f->nest].name : NULL,
                                      f->lon,
                                      f->lat,
                                      f->depth_m,
                                      f->distance_km,
                                      own         ? f->max_depth_m
                                      : shown < 0 ? NAN
                                                  : fmax(f->depth_m, 0),
                                      own         ? f->max_speed_m_s
                                      : shown < 0 ? NAN
                                                  : 0};
}

static struct tsu_outcome outcome_of(const struct tsu_member_result *member, int p) {
    const struct tsu_member_point *point = &member->points[p];
    struct tsu_member_verdict verdict = tsu_member_verdict_at(member, p);
    return (struct tsu_outcome){
        .travel_s = point->travel_s,
        .arrival_s = point->arrival_s,
        .eta_s = verdict.eta_s,
        .initial_m = point->initial_m,
        .max_m = point->max_m,
        .max_at_s = point->max_at_s,
        .min_m = point->min_m,
        .coastal_m = point->coastal_m,
        .coastal_factor = verdict.coastal_factor,
        .verdict = {verdict.gauge_m, verdict.gauge_low_m, verdict.gauge_high_m, TSU_NO_RANK, TSU_BY_HEIGHT},
        .in_source_area = point->in_source_area,
        .beyond_linear = verdict.beyond_linear};
}

static double early_travel_s(const struct tsu_members *members, int p, double share, struct tsu_weighted *items) {
    int count = 0;
    for (const struct tsu_member_result *member = members->items; member < members->items + members->count; member++)
        if (!isnan(member->points[p].travel_s))
            items[count++] = (struct tsu_weighted){member->points[p].travel_s, 0, member->head.weight};
    struct tsu_weighted found = {.value = NAN};
    if (count) tsu_percentiles(items, count, &share, 1, &found);
    return found.value;
}

bool tsu_members_outcomes(const struct tsu_scenario *scenario, const struct tsu_members *members,
                          const struct tsu_hazard *hazard, struct tsu_outcome *outcomes, struct tsu_error *err) {
    struct tsu_weighted *items = calloc((size_t)members->count, sizeof *items);
    if (!items) return tsu_no_memory(err, "the points' results");
    double early = 1 - scenario->ensemble.percentile / 100;
    for (int p = 0; p < scenario->pois.count && tsu_heartbeat(); p++) {
        const struct tsu_place_hazard *place = &hazard->points[p].own;
        outcomes[p] = place->shown < 0 ? tsu_unknown_outcome() : outcome_of(&members->items[place->shown], p);
        outcomes[p].travel_s = fmin(outcomes[p].travel_s, early_travel_s(members, p, early, items));
        outcomes[p].flood = flood_of(&scenario->flooding, members, place->shown, p);
        tsu_hazard_amend(place, &outcomes[p]);
        if (p % (8 * between_releases(members)) == 0) tsu_members_release_pages(members);
    }
    free(items);
    return tsu_check_cancelled(err);
}

enum { SAMPLES_IN_A_TURN = 32 };

struct sampling {
    const struct tsu_members *members;
    const struct tsu_hazard *hazard;
    int first, count;
    float *const *rows;
    double *weights; /* of the members whose waves are known */
    int n_known;
};

/* Sets a row of the known members' heights for each of these samples. */
static void read_heights(const struct sampling *s, int p, int first, int count, float *height_m) {
    size_t stride = (size_t)s->n_known;
    for (const struct tsu_member_result *member = s->members->items; member < s->members->items + s->members->count;
         member++) {
        if (member->head.fate == TSU_WENT_UNSEEN) continue;
        struct tsu_member_point point = member->points[p];
        for (int k = 0; k < count; k++) height_m[k * stride] = tsu_member_height_m(member, &point, first + k);
        height_m++;
    }
}

/* The room is for an item and a turn's heights of each member. */
static bool sample_point(void *sampling, int p, void *room, struct tsu_error *err) {
    const struct sampling *s = sampling;
    const struct tsu_members *members = s->members;
    struct tsu_weighted *items = room, found[TSU_BANDS];
    float *height_m = (float *)(items + members->count);
    double shares[TSU_BANDS];
    for (int b = 0; b < TSU_BANDS; b++) shares[b] = tsu_bands[b].share;
    int shown = s->hazard->points[p].own.shown, calm_until = INT_MAX, end = s->first + s->count;
    for (int m = 0; m < members->count; m++) calm_until = tsu_min(calm_until, members->items[m].points[p].first_sample);
    calm_until = tsu_max(calm_until, s->first);
    for (int k = s->first; k < end; k++) {
        size_t at = (size_t)(k - s->first) * members->items[0].head.n_pois + p;
        if (shown < 0 || k < calm_until) {
            for (int b = 0; b <= TSU_BANDS; b++) s->rows[b][at] = shown < 0 ? NAN : 0;
            continue;
        }
        int in_turn = (k - calm_until) % SAMPLES_IN_A_TURN;
        if (!in_turn && !tsu_check_cancelled(err)) return false;
        if (!in_turn) read_heights(s, p, k, tsu_min(SAMPLES_IN_A_TURN, end - k), height_m);
        tsu_percentile_values(height_m + (size_t)in_turn * s->n_known, s->weights, s->n_known, shares, TSU_BANDS, items,
                              found);
        for (int b = 0; b < TSU_BANDS; b++) s->rows[b][at] = found[b].value;
        s->rows[TSU_BANDS][at] = tsu_member_height_m(&members->items[shown], &members->items[shown].points[p], k);
    }
    return true;
}

bool tsu_members_sample(const struct tsu_members *members, const struct tsu_hazard *hazard, int first, int count,
                        float *const rows[TSU_BANDS + 1], struct tsu_error *err) {
    int n_pois = members->items[0].head.n_pois, step = between_releases(members);
    struct sampling s = {members, hazard, first, count, rows, calloc((size_t)members->count, sizeof *s.weights), 0};
    struct tsu_parallel_loop loop = {
        sample_point, &s, members->count * (sizeof(struct tsu_weighted) + SAMPLES_IN_A_TURN * sizeof(float)), false};
    bool ok = s.weights || tsu_no_memory(err, "the series' bands");
    for (int m = 0; ok && m < members->count; m++)
        if (members->items[m].head.fate != TSU_WENT_UNSEEN) s.weights[s.n_known++] = members->items[m].head.weight;
    for (int from = 0; ok && from < n_pois; from += step) {
        ok = tsu_parallel_for(loop, from, tsu_min(from + step, n_pois), err);
        tsu_members_release_pages(members);
    }
    free(s.weights);
    return ok;
}

/* Which members count at a node: those that meet either of the first two conditions. */
struct question {
    int least_heights; /* the sea reached at least so many of the ensemble's heights */
    int flags;         /* the node has one of these TSU_RUN_ flags */
    bool calm;         /* members that made no wave count too */
};

static bool counts(struct question q, uint32_t run) {
    return (int)(run & TSU_RUN_HEIGHTS) >= q.least_heights || (run & (uint32_t)q.flags);
}

/* A member's map is stored as runs of equal nodes. So its weight is added where a run starts to count and removed where
 * one stops, and a running sum of these changes gives each node's share. */
static void weigh_row(const struct tsu_members *members, struct question q, int j, int nx, int64_t *changes,
                      float *shares) {
    memset(changes, 0, (size_t)nx * sizeof *changes);
    for (const struct tsu_member_result *member = members->items; member < members->items + members->count; member++) {
        int64_t weight = (int64_t)ceil(member->head.weight / WEIGHT_UNIT);
        if (q.calm && member->head.fate == TSU_MADE_NO_WAVE) changes[0] += weight;
        if (j >= member->head.n_rows) continue;
        int before = 0;
        for (uint32_t k = member->row_starts[j]; k < member->row_starts[j + 1]; k++) {
            int now = counts(q, member->runs[k]);
            changes[tsu_min((int)(member->runs[k] >> TSU_RUN_SHIFT), nx - 1)] += (now - before) * weight;
            before = now;
        }
    }
    int64_t sum = 0;
    for (int i = 0; i < nx; i++) shares[i] = (float)((double)(sum += changes[i]) * WEIGHT_UNIT);
}

/* Where no member counts for `where`, if that is given, the share is NaN. */
static bool weigh(const struct tsu_members *members, const struct tsu_lattice *lattice, struct question q,
                  const struct question *where, float *shares, struct tsu_error *err) {
    int nx = lattice->nx, step = 8 * between_releases(members), ok = 1;
    for (int from = 0; ok && from < lattice->ny; from += step) {
#pragma omp parallel reduction(& : ok)
        {
            int64_t *changes = calloc((size_t)nx, sizeof *changes);
            float *mask = calloc((size_t)nx, sizeof *mask);
            ok = changes && mask;
#pragma omp for schedule(dynamic, 8)
            for (int j = from; j < tsu_min(from + step, lattice->ny); j++) {
                if (!changes || !mask || !tsu_heartbeat()) continue;
                float *row = shares + (size_t)j * nx;
                weigh_row(members, q, j, nx, changes, row);
                if (where) weigh_row(members, *where, j, nx, changes, mask);
                for (int i = 0; where && i < nx; i++) row[i] = mask[i] > 0 ? row[i] : NAN;
            }
            free(changes);
            free(mask);
        }
        tsu_members_release_pages(members);
    }
    return (ok || tsu_no_memory(err, "the maps")) && tsu_check_cancelled(err);
}

bool tsu_members_map_height(const struct tsu_members *members, const struct tsu_lattice *lattice, int height,
                            float *shares, struct tsu_error *err) {
    return weigh(members, lattice, (struct question){.least_heights = height + 1}, NULL, shares, err);
}

bool tsu_members_map_complete(const struct tsu_members *members, const struct tsu_lattice *lattice, float *shares,
                              struct tsu_error *err) {
    struct question complete = {INT_MAX, TSU_RUN_COMPLETE, true}, reached = {1, TSU_RUN_REACHED, false};
    return weigh(members, lattice, complete, &reached, shares, err);
}
