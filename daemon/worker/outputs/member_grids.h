/* What an ensemble keeps of a member's grids: its run-length map, its graded maps and its outcome along the shore. */
#pragma once
#include "daemon/worker/outputs/member_map.h"
#include "daemon/worker/outputs/member_shores.h"
#include "formats/stored/graded_maps.h"

/* Working memory for one member at a time. Set the first two, and leave the rest zeroed. */
struct tsu_member_grids {
    const struct tsu_zones *zones;
    const struct tsu_ensemble_shores *all_shores; /* NULL if the job has no shoreline */
    struct tsu_field maximum;
    const float *max_m; /* the values of that field; NULL if no result needs them */
    struct tsu_member_map map;
    struct tsu_graded_maps graded; /* a study's ocean, and then the areas that flood */
    struct tsu_flood_marks marks;
    struct tsu_flood_summary areas[TSU_MOST_AREAS];
    struct tsu_member_shore *shores;
};

/* A member's grids take these three steps, of which only the second needs the device, and a simulation that has ended.
 * They set those parts of the member, and their counts in its head, which are good until the grids are cleared again.
 */
bool tsu_member_grids_clear(struct tsu_member_grids *grids, const struct tsu_case *c, struct tsu_error *err);
bool tsu_member_grids_read(struct tsu_member_grids *grids, const struct tsu_case *c,
                           const struct tsu_simulation *simulation, struct tsu_member_result *member,
                           struct tsu_error *err);
bool tsu_member_grids_reduce(struct tsu_member_grids *grids, const struct tsu_case *c, struct tsu_member_result *member,
                             struct tsu_error *err);

void tsu_member_grids_free(struct tsu_member_grids *grids);
