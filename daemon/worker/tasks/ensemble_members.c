#include "daemon/worker/tasks/ensemble_members.h"

#include "base/atomic_file.h"
#include "base/heartbeat.h"
#include "daemon/worker/lanes.h"
#include "daemon/worker/outputs/member_floods.h"
#include "daemon/worker/outputs/member_grids.h"
#include "model/ensemble/ensemble.h"
#include "simulation/gauges.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

/* What all of a subtask's members use. */
struct subtask {
    const struct tsu_worker_job *job;
    struct tsu_member_maker maker;
    const struct tsu_cached_bathymetry *cached;
    struct tsu_stretch *stretches;            /* of the points */
    const struct tsu_ensemble_shores *shores; /* NULL if the job has no shoreline */
    struct tsu_atomic_file file;
};

/* Room for one member at a time. */
struct member_run {
    const struct subtask *subtask;
    const struct tsu_shared_plan *shared;
    const struct tsu_case *c;
    struct tsu_member_result result; /* its arrays are the following */
    struct tsu_outcome *outcomes;
    struct tsu_member_point *points;
    struct tsu_member_verdict *verdicts;
    struct tsu_member_flood *floods;
    float *samples_m; /* a row of points for each sample */
    int16_t *values;  /* the same as they are stored */
    struct tsu_member_grids grids;
};

static bool allocate(struct member_run *run, struct tsu_error *err) {
    size_t count = (size_t)run->shared->scenario.pois.count + 1, samples = count * run->shared->plan.samples;
    run->outcomes = calloc(count, sizeof *run->outcomes);
    run->points = calloc(count, sizeof *run->points);
    run->verdicts = calloc(count, sizeof *run->verdicts);
    run->floods = calloc(count, sizeof *run->floods);
    run->samples_m = calloc(samples, sizeof *run->samples_m);
    run->values = calloc(samples, sizeof *run->values);
    return (run->outcomes && run->points && run->verdicts && run->floods && run->samples_m && run->values) ||
           tsu_no_memory(err, "a member's series");
}

static void release(struct member_run *run) {
    void *arrays[] = {run->outcomes, run->points, run->verdicts, run->floods, run->samples_m, run->values};
    for (size_t k = 0; k < TSU_COUNT(arrays); k++) free(arrays[k]);
    tsu_member_grids_free(&run->grids);
}

/* Most of a far point's series is the calm before the wave, which is left out. */
static void reduce_series(struct member_run *run, int poi, struct tsu_member_point *point) {
    float peak_m = fmaxf(fabsf(point->max_m), fabsf(point->min_m));
    const float *sample_m = run->samples_m + poi;
    size_t stride = (size_t)run->result.head.n_pois;
    for (int k = 0; run->floods[poi].placed && k < run->result.head.n_samples; k++) /* dry ground has a series too */
        peak_m = fmaxf(peak_m, fabsf(sample_m[k * stride]));
    if (!(peak_m > 1e-30f)) return;
    float per_m = INT16_MAX / peak_m;
    int k = 0;
    while (k < run->result.head.n_samples && fabsf(sample_m[k * stride]) * per_m < 0.5f) k++;
    point->unit_m = peak_m / INT16_MAX, point->first_sample = k, point->first_value = run->result.head.n_values;
    for (; k < run->result.head.n_samples; k++) {
        float value = sample_m[k * stride] * per_m;
        run->values[run->result.head.n_values++] = (int16_t)(value + copysignf(0.5f, value));
    }
}

/* A rule holds even if the member's wave is unknown. A member that failed has no case. */
static struct tsu_outcome outcome_without_run(const struct member_run *run, const struct tsu_case *c, int p) {
    const struct tsu_poi *poi = &run->shared->scenario.pois.items[p];
    struct tsu_outcome o = tsu_unknown_outcome();
    if (run->result.head.fate == TSU_MADE_NO_WAVE) {
        o.initial_m = o.max_m = o.max_at_s = o.min_m = 0;
        o.coastal_m = poi->coastal ? 0 : NAN;
        o.complete = true;
    }
    if (c && poi->coastal) o.verdict = tsu_verdict_of(&c->judge, poi->lon, poi->lat, o.coastal_m, o.complete);
    return o;
}

static void reduce_points(struct member_run *run, const struct tsu_case *c) {
    for (int p = 0; p < run->result.head.n_pois; p++) {
        enum tsu_site_status status = run->shared->shown_sites[p].status;
        bool placed = status == TSU_SITE_OK;
        struct tsu_outcome o = !placed                                  ? tsu_unknown_outcome()
                               : run->result.head.fate == TSU_MADE_WAVE ? run->outcomes[p]
                                                                        : outcome_without_run(run, c, p);
        run->floods[p] = tsu_member_flood_of(&run->shared->scenario.flooding, &o.flood);
        run->verdicts[p] = (struct tsu_member_verdict){(float)o.eta_s,
                                                       (float)o.coastal_factor,
                                                       (float)o.verdict.gauge_m,
                                                       (float)o.verdict.gauge_low_m,
                                                       (float)o.verdict.gauge_high_m,
                                                       (int16_t)o.verdict.basis,
                                                       o.beyond_linear};
        run->points[p] = (struct tsu_member_point){.max_m = (float)o.max_m,
                                                   .min_m = (float)o.min_m,
                                                   .coastal_m = (float)o.coastal_m,
                                                   .arrival_s = (float)o.arrival_s,
                                                   .travel_s = (float)o.travel_s,
                                                   .max_at_s = (float)o.max_at_s,
                                                   .initial_m = (float)o.initial_m,
                                                   .first_sample = run->result.head.n_samples,
                                                   .status = (int8_t)status,
                                                   .rank = (int8_t)o.verdict.rank,
                                                   .complete = (int8_t)o.complete,
                                                   .in_source_area = (int8_t)o.in_source_area};
        if (placed && run->result.head.fate == TSU_MADE_WAVE) reduce_series(run, p, &run->points[p]);
        run->result.head.coastal_m = fmax(run->result.head.coastal_m, o.coastal_m);
    }
}

static struct tsu_member_head head_of(const struct tsu_shared_plan *shared, int k,
                                      const struct tsu_ensemble_member *member) {
    const struct tsu_fault *whole = &member->whole, *faults = member->source.faults;
    double max_slip_m = 0;
    for (int n = 0; n < member->source.n_faults; n++) max_slip_m = fmax(max_slip_m, faults[n].slip_m);
    struct tsu_member_head head = {.member = k,
                                   .n_faults = member->source.n_faults,
                                   .plane = member->plane,
                                   .n_pois = shared->scenario.pois.count,
                                   .n_samples = shared->plan.samples,
                                   .n_floods = shared->areas.count ? shared->scenario.pois.count : 0,
                                   .weight = member->weight,
                                   .mw = tsu_faults_mw(faults, member->source.n_faults),
                                   .lon = whole->lon,
                                   .lat = whole->lat,
                                   .depth_km = whole->depth_km,
                                   .strike_deg = whole->strike_deg,
                                   .dip_deg = whole->dip_deg,
                                   .rake_deg = whole->rake_deg,
                                   .length_km = whole->length_km,
                                   .width_km = whole->width_km,
                                   .max_slip_m = max_slip_m,
                                   .coastal_m = NAN,
                                   .annual_rate = member->annual_rate};
    memcpy(head.name, member->name, strlen(member->name));
    return head;
}

/* A member that moved no water counts as harmless only if it has no slip or lies wholly on land. Otherwise the region,
 * the grid or the cutoff has hidden its wave, and its result is unknown. */
static void judge_calm(const struct tsu_case *c, struct tsu_member_head *head) {
    const struct tsu_source *source = &c->scenario.source;
    head->clipped = tsu_faults_overhang(source->faults, source->n_faults, tsu_mesh_region(&c->plan.mesh));
    head->fate = head->max_slip_m == 0 || c->inland ? TSU_MADE_NO_WAVE : TSU_WENT_UNSEEN;
}

static bool simulate(void *member_run, struct tsu_error *err) {
    struct member_run *run = member_run;
    const struct tsu_case *c = run->c;
    struct tsu_simulation_placement placement = tsu_worker_job_placement(run->subtask->job);
    placement.keeps_depths = true;
    struct tsu_series_target in_memory = {.rows_m = run->samples_m};
    struct tsu_simulation *simulation = NULL;
    struct tsu_gauges *gauges = NULL;
    bool ok = (simulation = tsu_simulation_open(c, placement, err)) &&
              (gauges = tsu_gauges_open(tsu_gauges_setup_of(c, simulation, in_memory), err)) &&
              tsu_simulation_observe(simulation, tsu_gauges_observer(gauges), err) &&
              tsu_worker_job_run_one(run->subtask->job, run->result.head.member, simulation, err) &&
              tsu_member_grids_read(&run->grids, c, simulation, &run->result, err);
    if (ok) tsu_gauges_assess(gauges, c, c->sites, true, run->outcomes);
    if (ok && c->flood) tsu_member_floods_replace_series(tsu_simulation_flood(simulation), run->samples_m);
    run->result.head.clipped = c->wave.clipped;
    run->result.head.unresolved = c->plan.source_unresolved;
    tsu_simulation_close(simulation);
    tsu_gauges_close(gauges);
    return ok;
}

static bool run_case(struct member_run *run, const struct tsu_ensemble_member *member, struct tsu_lane *lane,
                     struct tsu_error *err) {
    struct tsu_scenario scenario = run->shared->scenario;
    scenario.source = member->source;
    scenario.rules = tsu_member_rules(&scenario, member);
    struct tsu_earthquake quake = {.at = member->at, .mw = member->mw};
    struct tsu_case_inputs inputs = tsu_worker_job_case_inputs(run->subtask->job, &scenario);
    inputs.engine = tsu_lane_uplift_engine(lane);
    inputs.bathymetry = run->subtask->cached;
    inputs.sites = run->shared->sites;
    inputs.stretches = run->subtask->stretches;
    inputs.may_be_calm = inputs.wants_travel = true;
    inputs.stands_for = isnan(member->mw) ? NULL : &quake;
    inputs.wants_completion = scenario.output.fields;
    const struct tsu_case *c = run->c = tsu_case_make(&inputs, err);
    if (!c) return false;
    bool calm = c->calm || c->inland;
    bool ok = calm || (tsu_member_grids_clear(&run->grids, c, err) && tsu_lane_use_device(lane, simulate, run, err) &&
                       tsu_member_grids_reduce(&run->grids, c, &run->result, err));
    if (calm) judge_calm(c, &run->result.head);
    if (ok) reduce_points(run, c);
    tsu_case_free(c);
    return ok;
}

static void begin_member(struct member_run *run, int k, const struct tsu_ensemble_member *member) {
    run->result = (struct tsu_member_result){.head = head_of(run->shared, k, member),
                                             .points = run->points,
                                             .verdicts = run->verdicts,
                                             .values = run->values,
                                             .floods = run->floods};
}

/* One source that cannot be run does not cost a study its thousands of others. It counts as unknown. */
static bool run_member(struct member_run *run, int k, const struct tsu_ensemble_member *member, struct tsu_lane *lane,
                       struct tsu_error *err) {
    begin_member(run, k, member);
    if (run_case(run, member, lane, err)) return true;
    if (err->code != TSU_INVALID) return false;
    if (!tsu_is_study(&run->shared->scenario.ensemble)) return tsu_fail_within(err, "member %d: ", k);
    begin_member(run, k, member);
    run->result.head.fate = TSU_WENT_UNSEEN, run->result.head.failed = true;
    reduce_points(run, NULL);
    return true;
}

static bool make_and_run_member(void *member_run, int k, struct tsu_lane *lane, struct tsu_error *err) {
    struct member_run *run = member_run;
    struct tsu_ensemble_member member = {0};
    bool ok = tsu_check_cancelled(err) && tsu_ensemble_member(&run->subtask->maker, k, true, &member, err) &&
              run_member(run, k, &member, lane, err);
    free(member.source.faults);
    return ok;
}

static void store_member(void *member_run) {
    const struct member_run *run = member_run;
    tsu_member_put(run->subtask->file.out, &run->result);
}

/* Each lane holds a case and its results, so large members have few lanes, and those with nests' terrain have one. So
 * has the CPU: a solve leaves it no core to spare, and a job's estimate of its memory allows for no more. */
static int count_lanes(const struct tsu_device *device, const struct tsu_shared_plan *shared, int members) {
    const double most_bytes = 512e6, per_node_bytes = 9, per_sample_bytes = 6;
    const struct tsu_plan *plan = &shared->plan;
    double lane_bytes = per_node_bytes * (double)tsu_nodes(&plan->mesh.lattice) + plan->timing.bytes +
                        (sizeof(struct tsu_stretch) + per_sample_bytes * plan->samples) * shared->scenario.pois.count;
    if (device->backend->kind == TSU_CPU || plan->floods || lane_bytes > most_bytes) return 1;
    return (int)fmin(most_bytes / lane_bytes, tsu_min(tsu_min(omp_get_max_threads(), members), TSU_MOST_LANES));
}

static bool open_subtask(struct subtask *s, const struct tsu_shared_plan *shared, struct tsu_error *err) {
    const struct tsu_scenario *scenario = &shared->scenario;
    s->stretches = calloc((size_t)scenario->pois.count + 1, sizeof *s->stretches);
    return (s->stretches || tsu_no_memory(err, "the points")) &&
           tsu_member_maker_open(scenario, &shared->plan.earthquake_fault, &s->maker, err) &&
           (s->cached = tsu_shared_plan_bathymetry(s->job, shared, err)) &&
           tsu_find_stretches(scenario, &s->cached->bathymetry, shared->sites, s->stretches, err) &&
           (!scenario->output.shoreline ||
            (s->shores = tsu_ensemble_shores_get(s->job, s->cached, shared->seas, shared->plan.snap_km, err))) &&
           tsu_atomic_file_open(&s->file, s->job->task->subtask.path, err);
}

bool tsu_ensemble_run_members(const struct tsu_worker_job *job, const struct tsu_shared_plan *shared,
                              struct tsu_error *err) {
    int first = job->task->subtask.first, count = job->task->subtask.count;
    int n_lanes = count_lanes(job->context->device, shared, count);
    struct subtask subtask = {.job = job};
    struct member_run runs[TSU_MOST_LANES] = {0};
    struct tsu_lane_work work = {
        .run = make_and_run_member, .deliver = store_member, .n_lanes = n_lanes, .device = job->context->device};
    bool ok = open_subtask(&subtask, shared, err);
    for (int n = 0; ok && n < n_lanes; n++) {
        runs[n] = (struct member_run){
            .subtask = &subtask, .shared = shared, .grids = {.zones = &job->zones, .all_shores = subtask.shores}};
        work.rooms[n] = &runs[n];
        ok = allocate(&runs[n], err);
    }
    ok =
        ok && tsu_lanes_run(&work, first, first + count, err) && tsu_worker_job_commit_subtask(job, &subtask.file, err);
    for (int n = 0; n < n_lanes; n++) release(&runs[n]);
    tsu_atomic_file_drop(&subtask.file);
    tsu_member_maker_close(&subtask.maker);
    free(subtask.stretches);
    return ok;
}
