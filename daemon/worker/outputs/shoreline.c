#include "daemon/worker/outputs/shoreline.h"

#include "formats/stored/shoreline_file.h"

#include <stdlib.h>

static bool trace(const struct tsu_case *c, struct tsu_shoreline *shoreline, struct tsu_error *err) {
    bool *is_sea = tsu_find_seas(c->connectivity, tsu_wave_origin(&c->wave), err);
    bool ok = is_sea && tsu_shoreline_trace(c->bathymetry, c->connectivity, is_sea,
                                            c->scenario.physics.coastal_height == TSU_FROM_STRETCH, shoreline, err);
    free(is_sea);
    return ok;
}

static bool judge_and_store(const struct tsu_worker_job *job, const struct tsu_shore_evidence *evidence,
                            const struct tsu_shoreline *shoreline, struct tsu_error *err) {
    const struct tsu_zones *zones = &job->zones;
    struct tsu_shore_outcome *outcomes = calloc((size_t)shoreline->n_segments + zones->count + 1, sizeof *outcomes);
    if (!outcomes) return tsu_no_memory(err, "the shoreline's results");
    struct tsu_shore_results results = {.of_zones = outcomes + shoreline->n_segments,
                                        .n_zones = zones->count,
                                        .segments = shoreline->segments,
                                        .of_segments = outcomes,
                                        .vertices = shoreline->vertices,
                                        .n_segments = shoreline->n_segments,
                                        .n_vertices = shoreline->n_vertices};
    struct tsu_zone_shore *shores = tsu_zone_shores_find(shoreline, zones, evidence->plan->snap_km, err);
    bool ok = shores &&
              tsu_judge_shore(evidence, shoreline, zones, shores, outcomes, outcomes + shoreline->n_segments, err) &&
              (!job->scenario.output.fields ||
               tsu_front_grid_make(evidence->travel, shoreline->bathymetry, &results.front, err)) &&
              tsu_shoreline_file_write(tsu_path_in(job->task->folder, TSU_SHORELINE_NAME).text, &results, err);
    free((void *)results.front.time_s);
    tsu_zone_shores_free(shores, zones->count);
    free(outcomes);
    return ok;
}

bool tsu_shoreline_output_write(const struct tsu_worker_job *job, const struct tsu_case *c,
                                const struct tsu_travel_map *travel, struct tsu_domain *domain,
                                struct tsu_flood_marks marks, struct tsu_error *err) {
    struct tsu_field maxima = tsu_field_make(NULL, 0, c->plan.mesh.lattice.nx, c->plan.mesh.lattice.ny, TSU_FLOAT32);
    struct tsu_view view;
    struct tsu_shoreline shoreline = {0};
    bool ok = tsu_field_view(&maxima, TSU_HOST, TSU_WRITE, &view, err) &&
              tsu_domain_read(domain, TSU_MAX_HEIGHT_M, &maxima, err) && trace(c, &shoreline, err) &&
              judge_and_store(job, &(struct tsu_shore_evidence){&c->judge, &c->plan, travel, view.values, marks, NULL},
                              &shoreline, err);
    tsu_shoreline_free(&shoreline);
    tsu_field_free(&maxima);
    return ok;
}
