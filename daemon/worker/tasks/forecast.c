#include "daemon/worker/tasks/forecast.h"

#include "base/clock.h"
#include "daemon/worker/channel.h"
#include "daemon/worker/outputs/flood.h"
#include "daemon/worker/outputs/grids.h"
#include "daemon/worker/outputs/live_reports.h"
#include "daemon/worker/outputs/series.h"
#include "daemon/worker/outputs/shoreline.h"

struct forecast {
    const struct tsu_worker_job *job;
    const struct tsu_case *c;
    struct tsu_simulation *simulation;
    struct tsu_series_target series;
    struct tsu_gauges *gauges;
    struct tsu_grid_output grids;
    struct tsu_flood_output flood;
    struct tsu_live_reports reports;
};

static bool set_up(struct forecast *f, struct tsu_error *err) {
    const struct tsu_worker_job *job = f->job;
    struct tsu_case_inputs inputs = tsu_worker_job_case_inputs(job, &job->scenario);
    return (f->c = tsu_case_make(&inputs, err)) && tsu_live_reports_open(&f->reports, f->c, err) &&
           (f->simulation = tsu_simulation_open(f->c, tsu_worker_job_placement(job), err)) &&
           tsu_series_output_open(job->task->folder, &f->c->scenario, &f->c->plan, &f->series, err) &&
           (f->gauges = tsu_gauges_open(tsu_gauges_setup_of(f->c, f->simulation, f->series), err)) &&
           tsu_grid_output_open(&f->grids, job, f->c, err) &&
           tsu_simulation_observe(f->simulation, tsu_gauges_observer(f->gauges), err) &&
           tsu_simulation_observe(f->simulation, tsu_grid_output_observer(&f->grids), err) &&
           tsu_flood_output_open(&f->flood, job, f->simulation, err) &&
           tsu_simulation_begin(f->simulation, tsu_worker_job_checkpoints(job), err) &&
           tsu_gauges_read_stretches(f->gauges, tsu_simulation_domains(f->simulation)[0], err) &&
           tsu_live_reports_start(&f->reports, f->simulation, f->gauges, err);
}

/* The points go out first, and the daemon serves their series from then on. So the series must last even if the grids
 * then fail. */
static bool finish(struct forecast *f, struct tsu_error *err) {
    if (!tsu_series_output_finish(&f->series, f->c, err) ||
        !tsu_flood_output_settle(&f->flood, f->reports.travel, &f->reports.warnings, err))
        return false;
    tsu_live_reports_send_final(&f->reports);
    if (!f->job->task->frames) tsu_file_start_sync(tsu_path_in(f->job->task->folder, TSU_SERIES_NAME).text);
    struct tsu_domain *domain = tsu_simulation_domains(f->simulation)[0];
    bool has_shoreline = f->c->scenario.output.shoreline && !f->job->task->frames;
    bool ok =
        (!has_shoreline || tsu_shoreline_output_write(f->job, f->c, f->reports.travel, domain, f->flood.marks, err)) &&
        tsu_grid_output_finish(&f->grids, domain, f->reports.outcomes, err);
    tsu_grid_output_stop(&f->grids);
    ok = ok && tsu_flood_output_finish(&f->flood, err);
    if (f->job->task->frames) return ok; /* the program that asked for frames keeps no files */
    return tsu_worker_job_sync(f->job, (const char *[]){TSU_SERIES_NAME, NULL}, ok ? err : &(struct tsu_error){0}) &&
           ok;
}

static struct tsu_timing timing_of(const struct forecast *f, double set_up_s, double solved_s) {
    struct tsu_simulation_status status = tsu_simulation_status(f->simulation);
    return (struct tsu_timing){.setup_s = set_up_s - f->job->began_s,
                               .solve_s = solved_s - set_up_s - status.visits_s,
                               .output_s = tsu_now_s() - solved_s + status.visits_s, /* snapshots count as output */
                               .solve_node_steps = status.node_steps,
                               .solve_bytes = status.moved_bytes,
                               .resumed_from_s = status.resumed_from_s};
}

void tsu_forecast_run(const struct tsu_worker_job *job) {
    struct forecast f = {.job = job};
    struct tsu_done_report done = {.timed = true};
    struct tsu_error err;
    bool ok = set_up(&f, &err);
    double set_up_s = tsu_now_s();
    ok = ok && tsu_simulation_run(f.simulation, &err);
    double solved_s = tsu_now_s();
    ok = tsu_live_reports_stop(&f.reports, ok ? &err : &(struct tsu_error){0}) && ok && finish(&f, &err);
    tsu_grid_output_stop(&f.grids);
    if (ok) done.timing = timing_of(&f, set_up_s, solved_s);
    tsu_simulation_close(f.simulation);
    tsu_channel_end_task(ok, done, &err);

    tsu_flood_output_close(&f.flood);
    tsu_live_reports_free(&f.reports);
    tsu_grid_output_close(&f.grids);
    tsu_gauges_close(f.gauges);
    if (f.series.file) fclose(f.series.file);
    tsu_case_free(f.c);
}
