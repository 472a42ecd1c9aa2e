/* The forecast for each segment of a shoreline, and for each zone's shore, from a run that has ended. */
#pragma once
#include "model/coast/shore_travel.h"
#include "model/coast/verdict.h"
#include "model/coast/zone_shores.h"

#include <stdint.h>

/* Why a shore's height and level are only lower bounds. Where several apply, the last is given. These are stored. */
enum tsu_shore_gap {
    TSU_SHORE_ASSESSED,
    TSU_SHORE_DOUBTFUL,    /* damping may hide a threat */
    TSU_SHORE_INCOMPLETE,  /* too little time was simulated */
    TSU_SHORE_UNREACHABLE, /* no water in the region leads there */
    TSU_SHORE_OUTSIDE,     /* a zone reaches beyond the region */
    TSU_SHORE_ABSENT,      /* a zone has no shore in the region */
    TSU_SHORE_GAPS
};

/* This is its stored layout too. NaN stands for "unknown". */
struct tsu_shore_outcome {
    float lon, lat; /* of the node whose height it has */
    float coastal_m, gauge_m, gauge_low_m, gauge_high_m, eta_s;
    float length_km;
    int8_t rank;
    uint8_t basis; /* enum tsu_level_basis */
    uint8_t gap;   /* enum tsu_shore_gap */
    uint8_t spare;
};

/* That of no shore at all. */
extern const struct tsu_shore_outcome tsu_no_shore;

/* The outcome of two shores together: the worse one's, with the earlier time. It has the lowest level only if both do.
 */
struct tsu_shore_outcome tsu_shore_outcome_of_both(struct tsu_shore_outcome a, struct tsu_shore_outcome b);

/* Water that a grid which floods has shown at the coast. */
struct tsu_flood_mark {
    struct tsu_shore_vertex at;
    float height_m;
};

struct tsu_flood_marks {
    struct tsu_flood_mark *items;
    int count;
};

struct tsu_shore_evidence {
    const struct tsu_judge *judge;
    const struct tsu_plan *plan;
    const struct tsu_travel_map *travel; /* whose front has the surface once all slip has ended */
    const float *max_m;                  /* the greatest height at each node of the mesh */
    struct tsu_flood_marks marks;        /* each raises the nearest segment within the plan's snap_km */
    const struct tsu_shore_legs *legs;   /* of the shoreline that is judged; may be NULL */
};

/* Sets an outcome for each segment, and one for each zone. A zone's is amplified by its own factor, and a segment's by
 * the greatest of its zones'. */
bool tsu_judge_shore(const struct tsu_shore_evidence *evidence, const struct tsu_shoreline *shoreline,
                     const struct tsu_zones *zones, const struct tsu_zone_shore *shores,
                     struct tsu_shore_outcome *of_segments, struct tsu_shore_outcome *of_zones, struct tsu_error *err);
