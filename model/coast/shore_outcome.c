#include "model/coast/shore_outcome.h"

#include "base/heartbeat.h"
#include "model/coast/near_field.h"

#include <stdlib.h>

const struct tsu_shore_outcome tsu_no_shore = {
    NAN, NAN, NAN, NAN, NAN, NAN, NAN, 0, TSU_NO_RANK, TSU_BY_HEIGHT, TSU_SHORE_ABSENT, 0};

struct tsu_shore_outcome tsu_shore_outcome_of_both(struct tsu_shore_outcome a, struct tsu_shore_outcome b) {
    if (a.gap == TSU_SHORE_ABSENT || b.gap == TSU_SHORE_ABSENT) return a.gap == TSU_SHORE_ABSENT ? b : a;
    int a_threat = tsu_max(a.rank, 0), b_threat = tsu_max(b.rank, 0);
    struct tsu_shore_outcome both = (a_threat != b_threat ? b_threat > a_threat : b.coastal_m > a.coastal_m) ? b : a;
    if (both.rank <= 0) both.rank = (int8_t)tsu_min(a.rank, b.rank);
    both.eta_s = fminf(a.eta_s, b.eta_s);
    both.length_km = a.length_km + b.length_km;
    both.gap = (uint8_t)tsu_max(a.gap, b.gap);
    return both;
}

/* What a segment's sites have seen, before any amplification. */
struct wave {
    struct tsu_shore_vertex at; /* the highest site */
    double coastal_m, eta_s;
    double travel_s;            /* to the last site */
    struct tsu_flood_mark mark; /* the highest; zeroed if it has none */
};

static struct wave measure(const struct tsu_shore_evidence *evidence, const struct tsu_shoreline *shoreline,
                           int number) {
    const struct tsu_lattice *lattice = &shoreline->bathymetry->mesh.lattice;
    const struct tsu_shore_segment *segment = &shoreline->segments[number];
    struct tsu_passage passage = tsu_travel_to_segment(evidence->travel, shoreline, evidence->legs, number);
    struct wave wave = {.coastal_m = -1, .eta_s = NAN, .travel_s = passage.last_s};
    for (int k = 0; k < segment->n_sites; k++) {
        const struct tsu_shore_site *site = &shoreline->sites[segment->first_site + k];
        float max_m[TSU_STRETCH_NODES];
        for (int n = 0; n < site->stretch.count; n++)
            max_m[n] = evidence->max_m[(size_t)site->stretch.nodes[n].j * lattice->nx + site->stretch.nodes[n].i];
        double depth_m = tsu_bathymetry_depth_m(shoreline->bathymetry, site->i, site->j);
        double coastal_m = fmax(tsu_stretch_height_m(&site->stretch, max_m),
                                tsu_near_field_height_m(evidence->judge, lattice, site->i, site->j, depth_m,
                                                        evidence->max_m[(size_t)site->j * lattice->nx + site->i]));
        if (coastal_m > wave.coastal_m)
            wave.coastal_m = coastal_m, wave.at = tsu_shore_vertex_at(lattice, site->i, site->j);
        double initial_m = tsu_displacement_at(evidence->travel->front.surface, site->i, site->j);
        wave.eta_s = fmin(wave.eta_s, tsu_eta_s(&evidence->judge->scenario->levels, passage.first_s, initial_m));
    }
    return wave;
}

static void add_mark(const struct tsu_shoreline *shoreline, struct tsu_flood_mark mark, double reach_km,
                     struct wave *waves) {
    double per_deg_km = TSU_EARTH_RADIUS_M / 1e3 * TSU_RAD_PER_DEG;
    struct wave *nearest = NULL;
    for (int k = 0; k < shoreline->n_segments; k++) {
        const struct tsu_shore_segment *segment = &shoreline->segments[k];
        const struct tsu_shore_vertex *line = shoreline->vertices + segment->first_vertex;
        if (per_deg_km * fabsf(line->lat - mark.at.lat) > reach_km + segment->length_km) continue;
        for (int n = 0; n < segment->n_vertices; n++) {
            double distance_km = tsu_shore_distance_km(mark.at, line[n]);
            if (distance_km <= reach_km) reach_km = distance_km, nearest = waves + k;
        }
    }
    if (nearest && mark.height_m > nearest->mark.height_m) nearest->mark = mark;
}

static enum tsu_shore_gap gap_of(const struct tsu_shore_evidence *evidence, double coastal_m, double travel_s) {
    const struct tsu_plan *plan = evidence->plan;
    if (evidence->travel->front.surface->largest_m == 0) return TSU_SHORE_ASSESSED;
    if (isnan(travel_s)) return TSU_SHORE_UNREACHABLE;
    if (!tsu_is_complete(plan, travel_s, plan->steps * plan->time_step_s)) return TSU_SHORE_INCOMPLETE;
    return tsu_damping_may_hide_threat(evidence->judge->scenario, plan, coastal_m, travel_s) ? TSU_SHORE_DOUBTFUL
                                                                                             : TSU_SHORE_ASSESSED;
}

static void judge_also_at(const struct tsu_judge *judge, double lon, double lat, double coastal_m,
                          struct tsu_verdict *verdict) {
    struct tsu_verdict there = tsu_verdict_of(judge, lon, lat, coastal_m, false);
    if (there.rank > verdict->rank) *verdict = there;
}

/* A harbour whose gauge reads high raises the shore beside it, as it does a point. */
static void judge_at_harbours(const struct tsu_judge *judge, struct tsu_shore_vertex at, double reach_km,
                              double coastal_m, struct tsu_verdict *verdict) {
    const struct tsu_calibration *calibration = judge->calibration;
    double reach_deg = reach_km * 1e3 / TSU_EARTH_RADIUS_M / TSU_RAD_PER_DEG;
    for (int k = tsu_first_harbour_from(calibration, at.lat - reach_deg);
         k < calibration->n_harbours && calibration->harbours[k].lat <= at.lat + reach_deg; k++) {
        const struct tsu_harbour *harbour = &calibration->harbours[k];
        struct tsu_shore_vertex place = {(float)harbour->lon, (float)harbour->lat};
        if (harbour->factor > 1 && tsu_shore_distance_km(at, place) <= reach_km)
            judge_also_at(judge, harbour->lon, harbour->lat, coastal_m, verdict);
    }
}

static struct tsu_shore_outcome judge_segment(const struct tsu_shore_evidence *evidence,
                                              const struct tsu_shoreline *shoreline, int k, struct wave wave,
                                              double amplification) {
    const struct tsu_shore_segment *segment = &shoreline->segments[k];
    const struct tsu_shore_vertex *line = shoreline->vertices + segment->first_vertex;
    const struct tsu_judge *judge = evidence->judge;
    double coastal_m = wave.coastal_m * (amplification > 0 ? amplification : 1);
    enum tsu_shore_gap gap = gap_of(evidence, coastal_m, wave.travel_s);
    struct tsu_verdict verdict = tsu_verdict_of(judge, wave.at.lon, wave.at.lat, coastal_m, !gap);
    judge_also_at(judge, line->lon, line->lat, coastal_m, &verdict); /* a rule may reach only one end */
    judge_also_at(judge, line[segment->n_vertices - 1].lon, line[segment->n_vertices - 1].lat, coastal_m, &verdict);
    if (judge->calibration && coastal_m > 0)
        judge_at_harbours(judge, line[segment->n_vertices / 2],
                          segment->length_km / 2 + tsu_cell_km(&shoreline->bathymetry->mesh.lattice), coastal_m,
                          &verdict);
    if (wave.mark.height_m > coastal_m) { /* it is modelled, so neither a factor nor history applies to it */
        coastal_m = wave.mark.height_m, wave.at = wave.mark.at;
        int rank = tsu_rank_of_height(&judge->scenario->levels, coastal_m, false);
        if (rank > 0 && rank >= verdict.rank) verdict.rank = rank, verdict.basis = TSU_BY_HEIGHT;
    }
    if (gap == TSU_SHORE_DOUBTFUL && verdict.rank > 0) gap = TSU_SHORE_ASSESSED;
    return (struct tsu_shore_outcome){.lon = wave.at.lon,
                                      .lat = wave.at.lat,
                                      .coastal_m = (float)coastal_m,
                                      .gauge_m = (float)verdict.gauge_m,
                                      .gauge_low_m = (float)verdict.gauge_low_m,
                                      .gauge_high_m = (float)verdict.gauge_high_m,
                                      .eta_s = (float)wave.eta_s,
                                      .length_km = segment->length_km,
                                      .rank = (int8_t)verdict.rank,
                                      .basis = (uint8_t)verdict.basis,
                                      .gap = (uint8_t)gap};
}

static struct tsu_shore_outcome judge_zone(const struct tsu_shore_evidence *evidence,
                                           const struct tsu_shoreline *shoreline, const struct wave *waves,
                                           const struct tsu_zone *zone, const struct tsu_zone_shore *shore) {
    struct tsu_shore_outcome whole = tsu_no_shore;
    for (const int *k = shore->segments; k < shore->segments + shore->count; k++)
        whole =
            tsu_shore_outcome_of_both(whole, judge_segment(evidence, shoreline, *k, waves[*k], zone->amplification));
    if (shore->leaves_region) whole.gap = TSU_SHORE_OUTSIDE;
    if (whole.gap && whole.rank == 0) whole.rank = TSU_NO_RANK;
    return whole;
}

bool tsu_judge_shore(const struct tsu_shore_evidence *evidence, const struct tsu_shoreline *shoreline,
                     const struct tsu_zones *zones, const struct tsu_zone_shore *shores,
                     struct tsu_shore_outcome *of_segments, struct tsu_shore_outcome *of_zones, struct tsu_error *err) {
    int count = shoreline->n_segments;
    struct wave *waves = calloc((size_t)count + 1, sizeof *waves);
    double *amplification = calloc((size_t)count + 1, sizeof *amplification);
    bool ok = (waves && amplification) || tsu_no_memory(err, "the shoreline's heights");
    if (ok) {
        for (int z = 0; z < zones->count; z++)
            for (const int *k = shores[z].segments; k < shores[z].segments + shores[z].count; k++)
                amplification[*k] =
                    fmax(amplification[*k], zones->items[z].amplification > 0 ? zones->items[z].amplification : 1);
#pragma omp parallel for schedule(dynamic, 256) if (count > 1000)
        for (int k = 0; k < count; k++) waves[k] = measure(evidence, shoreline, k);
        for (int m = 0; m < evidence->marks.count && tsu_heartbeat(); m++)
            add_mark(shoreline, evidence->marks.items[m], evidence->plan->snap_km, waves);
#pragma omp parallel for schedule(dynamic, 256) if (count > 1000)
        for (int k = 0; k < count; k++)
            of_segments[k] = judge_segment(evidence, shoreline, k, waves[k], amplification[k]);
        for (int z = 0; z < zones->count && tsu_heartbeat(); z++)
            of_zones[z] = judge_zone(evidence, shoreline, waves, &zones->items[z], &shores[z]);
    }
    free(waves);
    free(amplification);
    return ok && tsu_check_cancelled(err);
}
