/* When a front passes each segment of a shoreline. The last legs of its way there depend on no source, so those who
 * time many fronts can work them out once. The times are the same either way. */
#pragma once
#include "model/coast/shoreline.h"
#include "model/coast/travel.h"

/* Zeroed, it can be freed. */
struct tsu_shore_legs {
    struct tsu_segment_legs *of_segments;
    int n_segments;
};

/* They hold for every front with this one's radius and slowing. Free them even after a failure. */
bool tsu_shore_legs_find(const struct tsu_shoreline *shoreline, const struct tsu_connectivity *connectivity,
                         struct tsu_front front, struct tsu_shore_legs *legs, struct tsu_error *err);
void tsu_shore_legs_free(struct tsu_shore_legs *legs);

/* When the front comes to the first stretch of segment k, and to the last of its sites. The legs may be NULL. */
struct tsu_passage tsu_travel_to_segment(const struct tsu_travel_map *map, const struct tsu_shoreline *shoreline,
                                         const struct tsu_shore_legs *legs, int k);
