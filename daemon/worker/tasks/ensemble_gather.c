#include "daemon/worker/tasks/ensemble_gather.h"

#include "base/atomic_file.h"
#include "base/memory.h"
#include "daemon/worker/outputs/ensemble_floods.h"
#include "daemon/worker/outputs/ensemble_sums.h"
#include "daemon/worker/outputs/member_shores.h"
#include "daemon/worker/outputs/reports.h"
#include "formats/json/result_json.h"
#include "formats/netcdf/result_nc.h"
#include "formats/stored/shoreline_file.h"
#include "products/ensemble/hazard_json.h"
#include "products/ensemble/member_sums.h"
#include "products/ensemble/return_maps.h"
#include "products/ensemble/shore_hazard.h"

#include <omp.h>
#include <stdlib.h>

enum { SERIES_FILES = TSU_BANDS + 1, SAMPLES_IN_MEMORY = 1 << 22 /* of each */ };

static bool open_members(const struct tsu_job_task *task, const struct tsu_shared_plan *shared,
                         struct tsu_members *members, struct tsu_error *err) {
    for (const struct tsu_subtask_file *file = task->finished;
         file < task->finished + task->n_finished && file->first == members->count; file++)
        if (!tsu_members_add(members, file->path, file->first, file->count, shared->scenario.pois.count, err))
            return false;
    return (members->items && members->count == shared->scenario.ensemble.count &&
            members->items[0].head.n_samples == shared->plan.samples) ||
           tsu_fail(err, TSU_IO, "", "the stored members are not those of the job's plan");
}

static bool send_warnings(const struct tsu_shared_plan *shared, const struct tsu_outcome *outcomes,
                          struct tsu_warnings *warnings, struct tsu_error *err) {
    tsu_warn_beyond_linear(&shared->scenario.pois, shared->sites, outcomes, warnings);
    for (int p = 0; p < shared->scenario.pois.count && !tsu_has_warned(warnings, "source_inland"); p++)
        if (shared->sites[p].status == TSU_SITE_OK && isnan(outcomes[p].travel_s))
            tsu_warn(warnings, "pois_unreachable", "/pois",
                     "no water within the region leads from any member to point \"%s\", so it is not assessed",
                     shared->scenario.pois.items[p].id);
    json_t *more = tsu_warnings_write(warnings);
    bool ok = json_array_extend(json_object_get(shared->planned, "warnings"), more) == 0 ||
              tsu_no_memory(err, "the warnings");
    json_decref(more);
    if (ok) tsu_shared_plan_report(shared->planned);
    return ok;
}

struct table_copy {
    const struct tsu_member_table *from;
    struct tsu_member_table_writer to;
    const struct tsu_point_sums *sums;
};

static bool copy_column(void *table_copy, int p, void *room, struct tsu_error *err) {
    const struct table_copy *copy = table_copy;
    struct tsu_weighted *items = room;
    const struct tsu_member_cell *cells =
        tsu_member_table_column(copy->from, p, (void *)(items + copy->from->n_members + 1));
    tsu_point_sums_add(copy->sums, p, cells, items);
    return tsu_member_table_put_column(copy->to, p, cells, err);
}

/* The members' own files go once the job has succeeded. Each point is summed up on the way. */
static bool write_table(const char *folder, const struct tsu_member_table *table, const struct tsu_site *sites,
                        const struct tsu_point_sums *sums, struct tsu_error *err) {
    struct tsu_member_head *heads = calloc((size_t)table->n_members, sizeof *heads);
    struct tsu_atomic_file file = {0};
    bool ok = (heads || tsu_no_memory(err, "the table of members")) &&
              tsu_atomic_file_open(&file, tsu_path_in(folder, TSU_MEMBER_TABLE_NAME).text, err);
    for (int m = 0; ok && m < table->n_members; m++) heads[m] = *tsu_member_table_head(table, m);
    struct table_copy copy = {table, {ok ? fileno(file.out) : -1, table->n_members, table->n_pois}, sums};
    struct tsu_parallel_loop loop = {
        copy_column, &copy, (table->n_members + 1) * (sizeof(struct tsu_weighted) + sizeof(struct tsu_member_cell)),
        false};
    ok = ok && tsu_member_table_put_heads(copy.to, heads, sites, err) &&
         tsu_member_table_each_column(table, loop, err) && tsu_atomic_file_commit(&file, err);
    tsu_atomic_file_drop(&file);
    free(heads);
    return ok;
}

static bool write_shoreline(const struct tsu_worker_job *job, const struct tsu_shared_plan *shared,
                            const struct tsu_members *members, const struct tsu_cached_bathymetry *cached,
                            struct tsu_place_hazard *zones, struct tsu_error *err) {
    const struct tsu_ensemble_shores *shores =
        tsu_ensemble_shores_get(job, cached, shared->seas, shared->plan.snap_km, err);
    if (!shores) return false;
    const struct tsu_shoreline *shoreline = &shores->shoreline;
    bool calibrated = shared->scenario.physics.coastal_height == TSU_FROM_STRETCH;
    struct tsu_shore_hazard hazard = {
        &shared->scenario, calibrated ? job->calibration : NULL, members, shoreline, shores->of_zones, shores->n_zones};
    struct tsu_shore_outcome *outcomes = calloc((size_t)shoreline->n_segments + shores->n_zones + 1, sizeof *outcomes);
    if (!outcomes) return tsu_no_memory(err, "the shoreline's results");
    struct tsu_shore_results results = {.of_zones = outcomes + shoreline->n_segments,
                                        .n_zones = shores->n_zones,
                                        .segments = shoreline->segments,
                                        .of_segments = outcomes,
                                        .vertices = shoreline->vertices,
                                        .n_segments = shoreline->n_segments,
                                        .n_vertices = shoreline->n_vertices};
    bool ok = tsu_shore_hazard_sum(&hazard, outcomes, err);
    for (int z = 0; ok && z < shores->n_zones; z++)
        tsu_zone_hazard_settle(&zones[z], &outcomes[shoreline->n_segments + z]);
    ok = ok && tsu_shoreline_file_write(tsu_path_in(job->task->folder, TSU_SHORELINE_NAME).text, &results, err);
    free(outcomes);
    return ok;
}

static bool write_series(const char *folder, const struct tsu_shared_plan *shared, const struct tsu_members *members,
                         const struct tsu_hazard *hazard, struct tsu_error *err) {
    int n_pois = shared->scenario.pois.count, samples = shared->plan.samples;
    int step = tsu_min(tsu_max(SAMPLES_IN_MEMORY / (n_pois + 1), 1), samples);
    struct tsu_series_header header = tsu_series_header(n_pois, samples, shared->scenario.output.series_interval_s);
    struct tsu_atomic_file files[SERIES_FILES] = {0};
    float *rows[SERIES_FILES] = {0};
    bool ok = true;
    for (int b = 0; ok && b < SERIES_FILES; b++) {
        rows[b] = calloc((size_t)step * n_pois + 1, sizeof(float));
        ok = (rows[b] || tsu_no_memory(err, "the series")) &&
             tsu_atomic_file_open(&files[b],
                                  tsu_path_in(folder, b < TSU_BANDS ? tsu_bands[b].file : TSU_SERIES_NAME).text, err);
        if (ok) fwrite(&header, sizeof header, 1, files[b].out);
    }
    for (int first = 0; ok && first < samples; first += step) {
        int count = tsu_min(step, samples - first);
        ok = tsu_members_sample(members, hazard, first, count, rows, err);
        for (int b = 0; ok && b < SERIES_FILES; b++)
            fwrite(rows[b], sizeof(float), (size_t)count * n_pois, files[b].out);
    }
    for (int b = 0; b < SERIES_FILES; b++) {
        ok = ok && tsu_atomic_file_commit(&files[b], err);
        tsu_atomic_file_drop(&files[b]);
        free(rows[b]);
    }
    return ok;
}

/* Where no member's wave has come in the simulated time, the height says nothing. */
static bool write_return_maps(const struct tsu_members *members, const char *path, struct tsu_result result,
                              const float *complete_share, struct tsu_error *err) {
    size_t nodes = tsu_nodes(&result.bathymetry->mesh.lattice);
    int count = result.scenario->ensemble.n_return_periods;
    if (!count) return true;
    float *height_m = tsu_alloc_large(nodes * count * sizeof *height_m);
    if (!height_m) return tsu_no_memory(err, "the maps");
    bool ok = tsu_return_maps_sum(result.scenario, members,
                                  (struct tsu_return_maps){TSU_NO_AREA, 0, nodes, height_m, NULL}, err);
    for (int k = 0; ok && k < count; k++) {
        float *layer_m = height_m + k * nodes;
        for (size_t n = 0; n < nodes; n++) layer_m[n] = isnan(complete_share[n]) ? NAN : layer_m[n];
        result.height_m = layer_m;
        ok = tsu_result_nc_put_layer(path, &result, "return_height", k, omp_get_max_threads(), err);
    }
    free(height_m);
    return ok;
}

static bool write_maps(const struct tsu_members *members, const char *path, struct tsu_result result,
                       struct tsu_error *err) {
    const struct tsu_lattice *lattice = &result.bathymetry->mesh.lattice;
    float *shares = tsu_alloc_large(tsu_nodes(lattice) * sizeof *shares);
    int threads = omp_get_max_threads();
    bool ok = shares || tsu_no_memory(err, "the maps");
    result.height_m = shares;
    for (int k = 0; ok && k < result.scenario->ensemble.n_heights; k++)
        ok = tsu_members_map_height(members, lattice, k, shares, err) &&
             tsu_result_nc_put_layer(path, &result, "exceedance", k, threads, err);
    ok = ok && tsu_members_map_complete(members, lattice, shares, err) &&
         tsu_result_nc_put_layer(path, &result, "complete_share", 0, threads, err) &&
         write_return_maps(members, path, result, shares, err);
    free(shares);
    return ok;
}

static bool write_result(const struct tsu_worker_job *job, const struct tsu_shared_plan *shared,
                         const struct tsu_members *members, const struct tsu_outcome *outcomes,
                         const struct tsu_cached_bathymetry *cached, struct tsu_error *err) {
    const char *folder = job->task->folder;
    struct tsu_series series = {0};
    struct tsu_atomic_file file = {0};
    char *text = tsu_worker_job_scenario_text(job, &shared->scenario, err);
    struct tsu_result result = {.scenario = &shared->scenario,
                                .scenario_json = text,
                                .plan = &shared->plan,
                                .bathymetry = &cached->bathymetry,
                                .series = &series,
                                .outcomes = outcomes};
    int threads = omp_get_max_threads();
    bool ok = text && tsu_series_open(tsu_path_in(folder, TSU_SERIES_NAME).text, &series, err) &&
              tsu_atomic_file_open(&file, tsu_path_in(folder, TSU_RESULT_NAME).text, err) &&
              tsu_result_nc_begin(file.temporary.text, &result, threads, err) &&
              (!shared->scenario.output.fields || write_maps(members, file.temporary.text, result, err)) &&
              tsu_result_nc_finish(file.temporary.text, &result, threads, err) && tsu_atomic_file_commit(&file, err);
    tsu_atomic_file_drop(&file);
    tsu_series_close(&series);
    free(text);
    return ok;
}

bool tsu_ensemble_gather(const struct tsu_worker_job *job, const struct tsu_shared_plan *shared,
                         struct tsu_error *err) {
    const char *folder = job->task->folder;
    struct tsu_members members = {0};
    struct tsu_warnings warnings = {0};
    const struct tsu_scenario *scenario = &shared->scenario;
    struct tsu_outcome *outcomes = calloc((size_t)scenario->pois.count + 1, sizeof *outcomes);
    struct tsu_point_sums sums = {0};
    struct tsu_hazard *hazard = NULL;
    struct tsu_zone_hazards zones = {.set = &job->zones};
    const struct tsu_cached_bathymetry *cached = NULL;
    json_t *labels = NULL;
    bool ok = (outcomes || tsu_no_memory(err, "the points' results")) && open_members(job->task, shared, &members, err);
    struct tsu_member_table table = tsu_member_table_of(&members, scenario->pois.count);
    ok = ok && tsu_warn_of_members(scenario, &shared->plan, &table, &warnings, err) &&
         (cached = tsu_shared_plan_bathymetry(job, shared, err)) && tsu_point_sums_open(scenario, &table, &sums, err) &&
         write_table(folder, &table, shared->shown_sites, &sums, err) &&
         (hazard = tsu_hazard_sum_from(scenario, &table, true, sums.own, err)) &&
         tsu_zone_hazards_sum(scenario, &table, true, hazard, &zones, err) &&
         tsu_members_outcomes(scenario, &members, hazard, outcomes, err) &&
         (labels = tsu_hazard_labels(scenario, hazard, err)) &&
         tsu_ensemble_floods_write(job, shared, &members, &cached->bathymetry, &warnings, err) &&
         send_warnings(shared, outcomes, &warnings, err) && write_series(folder, shared, &members, hazard, err) &&
         (!scenario->output.shoreline || write_shoreline(job, shared, &members, cached, zones.items, err));
    if (ok) tsu_report_final_pois(&(struct tsu_poi_context){scenario, &shared->plan, shared->sites, labels}, outcomes);
    ok = ok && tsu_ensemble_sums_write(folder, scenario, &table, hazard, &zones, &sums, err) &&
         write_result(job, shared, &members, outcomes, cached, err);
    tsu_members_close(&members);
    json_decref(labels);
    free(outcomes);
    tsu_point_sums_free(&sums);
    free(hazard);
    free(zones.items);
    return ok;
}
