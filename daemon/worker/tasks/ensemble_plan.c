#include "daemon/worker/tasks/ensemble_plan.h"

#include "base/heartbeat.h"
#include "daemon/worker/outputs/member_shores.h"
#include "daemon/worker/outputs/reports.h"
#include "daemon/worker/tasks/prepared.h"
#include "formats/json/result_json.h"
#include "model/ensemble/ensemble.h"
#include "model/flood/planner.h"

#include <stdlib.h>

/* A source inland counts as lying at the nearest water, with some time to spare for the way there. */
static const struct tsu_snap TO_WATER = {300, NAN, NAN, NULL};
static const double SPARE_S = 600;

/* The daemon gave this plan's warnings when the job was submitted. */
static bool plan_all_members(const struct tsu_worker_job *job, struct tsu_scenario *scenario, struct tsu_plan *plan,
                             struct tsu_error *err) {
    return tsu_ensemble_plan(scenario, &job->grid.grid, &job->flood.grids, scenario->pois.count, plan,
                             &(struct tsu_warnings){0}, err);
}

/* The scenario's own source only tells which enclosed seas the points may move to, and need not move any water. */
static const struct tsu_case *place_pois(const struct tsu_worker_job *job, struct tsu_scenario *scenario,
                                         struct tsu_error *err) {
    struct tsu_case_inputs inputs = tsu_worker_job_case_inputs(job, scenario);
    inputs.may_be_calm = true;
    return plan_all_members(job, scenario, &(struct tsu_plan){0}, err) ? tsu_case_place_pois(&inputs, err) : NULL;
}

static struct tsu_poi middle_of(struct tsu_box box) {
    return (struct tsu_poi){
        .id = "", .lon = tsu_wrap_deg((box.west_deg + box.east_deg) / 2), .lat = (box.south_deg + box.north_deg) / 2};
}

/* The middle of each member and, after them, of the scenario's own source. */
static bool list_middles(const struct tsu_case *c, struct tsu_pois *middles, double *rupture_s, struct tsu_error *err) {
    struct tsu_member_maker maker;
    bool ok = tsu_member_maker_open(&c->scenario, &c->plan.earthquake_fault, &maker, err);
    for (int k = 0; ok && k < middles->count - 1; k++) {
        struct tsu_ensemble_member member;
        if ((ok = tsu_check_cancelled(err) && tsu_ensemble_member(&maker, k, false, &member, err))) {
            const struct tsu_source *source = &member.source;
            middles->items[k] = middle_of(tsu_faults_box(source->faults, source->n_faults));
            *rupture_s =
                fmax(*rupture_s, tsu_rupture_span_of(source->faults, source->n_faults, &c->plan.mesh.lattice).end_s);
            free(member.source.faults);
        }
    }
    tsu_member_maker_close(&maker);
    middles->items[middles->count - 1] = middle_of(c->plan.source_box);
    return ok;
}

/* No member's wave takes longer to any water than it would by way of the middle of the scenario's own source. So the
 * travel times from there, to the members and across the region, bound them all. `sites` are those of the middles. */
static bool bound_duration(const struct tsu_case *c, const struct tsu_site *sites, int count, double rupture_s,
                           double *duration_min, struct tsu_error *err) {
    const struct tsu_site *hub = &sites[count - 1];
    struct tsu_displacement spike = {{hub->i, hub->j, 1, 1}, &(float){1}, 1};
    struct tsu_travel_map map;
    *duration_min = tsu_longest_open_min(&c->scenario);
    if (hub->status != TSU_SITE_OK) return true;
    if (!tsu_travel_map_make(c->connectivity, tsu_case_front(c, &spike), &map, err)) return false;
    double lead_s = 0;
    for (const struct tsu_site *site = sites; site < hub; site++)
        if (site->status == TSU_SITE_OK)
            lead_s = fmax(lead_s, tsu_travel_to_node_s(&map, site->i, site->j, site->depth_m));
    *duration_min =
        tsu_default_duration_min(&c->scenario, &c->plan, lead_s + rupture_s + SPARE_S + tsu_travel_to_last_s(&map));
    tsu_travel_map_free(&map);
    return true;
}

static bool settle_duration(const struct tsu_worker_job *job, struct tsu_scenario *scenario, struct tsu_error *err) {
    size_t count = (size_t)scenario->ensemble.count + 1;
    struct tsu_pois middles = {calloc(count, sizeof *middles.items), (int)count};
    struct tsu_site *sites = calloc(count, sizeof *sites);
    const struct tsu_case *c = NULL;
    double rupture_s = 0;
    bool ok = ((middles.items && sites) || tsu_no_memory(err, "the members")) && (c = place_pois(job, scenario, err)) &&
              list_middles(c, &middles, &rupture_s, err) &&
              tsu_place_pois(&middles, c->bathymetry, c->connectivity, &c->wave.surface, TO_WATER, sites,
                             &(struct tsu_warnings){0}, err) &&
              bound_duration(c, sites, middles.count, rupture_s, &scenario->duration_min, err);
    tsu_case_free(c);
    free(middles.items);
    free(sites);
    return ok;
}

void tsu_shared_plan_report(const json_t *planned) {
    tsu_report_planned(json_incref(json_object_get(planned, "settings")),
                       json_incref(json_object_get(planned, "model")),
                       json_incref(json_object_get(planned, "warnings")));
}

bool tsu_ensemble_prepare(const struct tsu_worker_job *job, struct tsu_scenario *scenario, struct tsu_error *err) {
    if (isnan(scenario->duration_min) && !settle_duration(job, scenario, err)) return false;
    struct tsu_plan plan;
    const struct tsu_case *c = place_pois(job, scenario, err);
    bool ok = c && plan_all_members(job, scenario, &plan, err);
    if (ok) {
        tsu_plan_fill_defaults(&plan, scenario);
        struct tsu_warnings warnings = c->warnings;
        if (scenario->physics.coastal_height == TSU_FROM_STRETCH)
            tsu_warn_of_calibration(job->calibration, &plan.mesh.lattice, &warnings);
        json_t *planned = json_pack("{so so so}", "settings", tsu_settings_write(scenario), "model",
                                    tsu_model_write(&plan, scenario), "warnings", tsu_warnings_write(&warnings));
        json_t *seas = tsu_list_seas(c, err);
        ok = seas && tsu_prepared_write(job, json_pack("{sO so}", "planned", planned, "seas", seas), c, err);
        if (ok) tsu_shared_plan_report(planned);
        json_decref(planned);
    }
    tsu_case_free(c);
    return ok;
}

/* What preparing may have settled; the rest of the stored settings are the job's own. */
static bool read_settled(json_t *settings, struct tsu_scenario *scenario, struct tsu_error *err) {
    struct tsu_scenario settled = tsu_scenario_blank();
    bool ok = tsu_scenario_read(settings, &(struct tsu_limits){0}, &settled, &(struct tsu_warnings){0}, err);
    scenario->duration_min = settled.duration_min;
    scenario->region = settled.region;
    scenario->snap_km = settled.snap_km;
    scenario->physics.time_step_s = settled.physics.time_step_s;
    tsu_scenario_free(&settled);
    return ok;
}

static bool find_areas(const struct tsu_worker_job *job, struct tsu_shared_plan *shared, struct tsu_error *err) {
    const struct tsu_pois *pois = &shared->scenario.pois;
    if (!tsu_plan_flooding(&shared->scenario, &job->flood.grids, pois->count, &shared->plan, &(struct tsu_warnings){0},
                           err))
        return false;
    shared->areas = tsu_areas_of(&shared->scenario, &shared->plan);
    bool *floods = tsu_points_in_areas(&shared->areas, pois, err);
    if (!floods) return false;
    for (int p = 0; p < pois->count; p++) {
        shared->shown_sites[p] = shared->sites[p];
        if (floods[p]) shared->shown_sites[p].status = TSU_SITE_OK;
    }
    free(floods);
    return true;
}

bool tsu_shared_plan_read(const struct tsu_worker_job *job, struct tsu_shared_plan *shared, struct tsu_error *err) {
    int n_pois = job->scenario.pois.count;
    *shared = (struct tsu_shared_plan){.scenario = job->scenario, .prepared = tsu_prepared_read(job, err)};
    if (!shared->prepared) return false;
    shared->planned = json_object_get(shared->prepared, "planned");
    shared->seas = json_object_get(shared->prepared, "seas");
    shared->sites = calloc((size_t)n_pois + 1, sizeof *shared->sites);
    shared->shown_sites = calloc((size_t)n_pois + 1, sizeof *shared->shown_sites);
    return ((shared->sites && shared->shown_sites) || tsu_no_memory(err, "the points")) &&
           read_settled(json_object_get(shared->planned, "settings"), &shared->scenario, err) &&
           tsu_plan_make(&shared->scenario, &job->grid.grid, NULL, n_pois, &shared->plan, &(struct tsu_warnings){0},
                         err) &&
           tsu_prepared_sites(job, shared->prepared, &shared->scenario, &(struct tsu_mesh){0}, shared->sites, err) &&
           find_areas(job, shared, err);
}

void tsu_shared_plan_free(struct tsu_shared_plan *shared) {
    json_decref(shared->prepared);
    free(shared->sites);
    free(shared->shown_sites);
}

const struct tsu_cached_bathymetry *tsu_shared_plan_bathymetry(const struct tsu_worker_job *job,
                                                               const struct tsu_shared_plan *shared,
                                                               struct tsu_error *err) {
    return tsu_bathymetry_cache_get(&job->context->bathymetry, job->task->grid, &job->grid.grid, &shared->plan.mesh,
                                    shared->scenario.physics.min_depth_m, tsu_outer_sea_level_m(&shared->scenario),
                                    err);
}
