/* Reduces an ensemble member's maximum heights to the run-length map of formats/stored/member_file.h. */
#pragma once
#include "simulation/case.h"

/* Room for one member at a time. Zeroed, it can be freed. */
struct tsu_member_map {
    uint32_t *row_starts, *runs;
    size_t n_runs;
};

/* Sets row_starts and runs from the greatest height at each node. The case has a completion map. */
bool tsu_member_map_read(struct tsu_member_map *map, const struct tsu_case *c, const float *max_m,
                         struct tsu_error *err);

void tsu_member_map_free(struct tsu_member_map *map);
