/* The shoreline and the zones' shores of an ensemble, which all its members share, and each member's outcome there. */
#pragma once
#include "daemon/worker/job.h"
#include "formats/stored/member_file.h"
#include "model/coast/shore_outcome.h"

struct tsu_ensemble_shores {
    struct tsu_shoreline shoreline;
    struct tsu_shore_legs legs;
    struct tsu_zone_shore *of_zones;
    int n_zones;
};

/* The bodies of water that count as sea in a case, as the list that the next function takes. */
json_t *tsu_list_seas(const struct tsu_case *c, struct tsu_error *err);

/* Tracing takes longer than a member's run, so the last shores are kept, for other jobs on the same mesh too. They are
 * good until the next call, and while the bathymetry is. */
const struct tsu_ensemble_shores *tsu_ensemble_shores_get(const struct tsu_worker_job *job,
                                                          const struct tsu_cached_bathymetry *cached,
                                                          const json_t *seas, double snap_km, struct tsu_error *err);

/* Sets *judged to a list of the segments and then the zones, for the caller to free. */
bool tsu_member_shores_judge(const struct tsu_ensemble_shores *shores, const struct tsu_zones *zones,
                             const struct tsu_shore_evidence *evidence, struct tsu_member_shore **judged,
                             struct tsu_error *err);
