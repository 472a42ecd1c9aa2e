/* What an ensemble's members share: one mesh, time step and duration, and the points' nodes. The prepare phase settles
 * it, and the other two follow it. */
#pragma once
#include "daemon/worker/job.h"

/* `scenario` is a copy of the job's, with any listed members loaded. It is settled, stored and reported. */
bool tsu_ensemble_prepare(const struct tsu_worker_job *job, struct tsu_scenario *scenario, struct tsu_error *err);

struct tsu_shared_plan {
    struct tsu_scenario scenario; /* the job's, with the settings that preparing settled. It owns nothing */
    struct tsu_plan plan;         /* of the scenario's own source */
    struct tsu_areas areas;       /* that flood */
    struct tsu_site *sites;       /* on the outer grid */
    struct tsu_site *shown_sites; /* the same, but a point in an area is placed even if that grid is dry there */
    json_t *prepared;
    json_t *planned; /* within that: the settings, model and warnings as they were reported */
    json_t *seas;    /* likewise: the bodies of water that have a shoreline */
};

/* Free it even after a failure. */
bool tsu_shared_plan_read(const struct tsu_worker_job *job, struct tsu_shared_plan *shared, struct tsu_error *err);
void tsu_shared_plan_free(struct tsu_shared_plan *shared);

/* From the worker's cache, and good as long as that says. */
const struct tsu_cached_bathymetry *tsu_shared_plan_bathymetry(const struct tsu_worker_job *job,
                                                               const struct tsu_shared_plan *shared,
                                                               struct tsu_error *err);

void tsu_shared_plan_report(const json_t *planned);
