#include "daemon/worker/outputs/live_reports.h"

#include "base/clock.h"
#include "daemon/worker/outputs/reports.h"
#include "formats/json/result_json.h"
#include "formats/json/scenario_json.h"

#include <stdlib.h>
#include <time.h>

static const double PROGRESS_INTERVAL_S = 0.12; /* at most ten a second, with the one at the end */

/* Every report of points is stored, so they come further apart as a run goes on, and when there are many. */
static double pois_interval_s(double elapsed_s, int count) { return fmax(fmax(0.5, elapsed_s / 10), count / 2000.0); }

/* Whether the run will end before a report of its points is delivered. The final report would wait for that one. */
static bool ends_before_a_report(const struct tsu_live_reports *r, int steps) {
    const double per_point_s = 50e-6;
    double elapsed_s = tsu_now_s() - r->began_s;
    return elapsed_s * (r->c->plan.steps - steps) < (steps - r->first_step) * per_point_s * r->c->scenario.pois.count;
}

static struct tsu_poi_context context_of(const struct tsu_live_reports *r) {
    return (struct tsu_poi_context){.scenario = &r->c->scenario, .plan = &r->c->plan, .sites = r->sites};
}

/* False as soon as it is to stop. */
static bool sleep_until(struct tsu_live_reports *r, double time_s) {
    struct timespec deadline = {(time_t)time_s, (long)(1e9 * (time_s - floor(time_s)))};
    pthread_mutex_lock(&r->lock);
    while (!r->stopping && pthread_cond_clockwait(&r->stopped, &r->lock, CLOCK_MONOTONIC, &deadline) == 0) {
    }
    bool going = !r->stopping;
    pthread_mutex_unlock(&r->lock);
    return going;
}

static void keep_reporting(struct tsu_live_reports *r) {
    int count = r->c->scenario.pois.count;
    struct tsu_poi_context context = context_of(r);
    struct tsu_outcome *now = r->outcomes, *before = NULL;
    double began_s = tsu_now_s(), progress_due_s = began_s, pois_due_s = began_s;
    while (sleep_until(r, progress_due_s)) {
        bool pois_due = tsu_now_s() >= pois_due_s;
        int steps = tsu_gauges_assess(r->gauges, r->c, r->sites, false, pois_due ? now : NULL);
        progress_due_s = tsu_now_s() + PROGRESS_INTERVAL_S;
        tsu_report_progress(&r->c->plan, steps);
        if (!pois_due || ends_before_a_report(r, steps)) continue;
        tsu_report_pois(&context, now, before);
        before = now;
        now = now == r->outcomes ? r->outcomes + count : r->outcomes;
        pois_due_s = tsu_now_s() + pois_interval_s(tsu_now_s() - began_s, count);
    }
}

static void send_plan(struct tsu_live_reports *r) {
    r->warnings_sent = r->warnings.count;
    json_t *model = tsu_model_write(&r->c->plan, &r->c->scenario);
    model = tsu_json_set(model, "memory_used_bytes", tsu_json_number(r->status.memory_bytes));
    model = tsu_json_set(model, "kernel", json_string(r->status.kernel));
    tsu_report_planned(tsu_settings_write(&r->c->scenario), model, tsu_warnings_write(&r->warnings));
}

static bool find_travel_times(void *reports, struct tsu_error *err) {
    struct tsu_live_reports *r = reports;
    return (r->travel = tsu_case_travel_times(r->c, &r->spare_travel, r->sites, &r->warnings, err)) != NULL;
}

bool tsu_live_reports_open(struct tsu_live_reports *r, const struct tsu_case *c, struct tsu_error *err) {
    size_t count = (size_t)c->scenario.pois.count + 1;
    *r = (struct tsu_live_reports){.c = c,
                                   .warnings = c->warnings,
                                   .sites = calloc(count, sizeof *r->sites),
                                   .outcomes = calloc(2 * count, sizeof *r->outcomes),
                                   .lock = PTHREAD_MUTEX_INITIALIZER,
                                   .stopped = PTHREAD_COND_INITIALIZER};
    return ((r->sites && r->outcomes) || tsu_no_memory(err, "the points' results")) &&
           tsu_thread_start(&r->marching, find_travel_times, r, err);
}

static bool report(void *reports, struct tsu_error *err) {
    struct tsu_live_reports *r = reports;
    if (!tsu_thread_join(&r->marching, err)) return false;
    send_plan(r);
    keep_reporting(r);
    return true;
}

bool tsu_live_reports_start(struct tsu_live_reports *r, const struct tsu_simulation *simulation,
                            struct tsu_gauges *gauges, struct tsu_error *err) {
    r->began_s = tsu_now_s();
    r->first_step = tsu_gauges_assess(gauges, r->c, r->c->sites, false, NULL);
    r->gauges = gauges;
    r->status = tsu_simulation_status(simulation);
    return tsu_thread_start(&r->thread, report, r, err);
}

bool tsu_live_reports_stop(struct tsu_live_reports *r, struct tsu_error *err) {
    if (!r->c) return true;
    pthread_mutex_lock(&r->lock);
    r->stopping = true;
    pthread_cond_signal(&r->stopped);
    pthread_mutex_unlock(&r->lock);
    return tsu_thread_join(&r->thread, err) && tsu_thread_join(&r->marching, err);
}

void tsu_live_reports_send_final(struct tsu_live_reports *r) {
    struct tsu_poi_context context = context_of(r);
    tsu_gauges_assess(r->gauges, r->c, r->sites, true, r->outcomes);
    tsu_warn_beyond_linear(&r->c->scenario.pois, r->sites, r->outcomes, &r->warnings);
    if (r->warnings.count > r->warnings_sent) send_plan(r);
    tsu_report_final_pois(&context, r->outcomes);
}

void tsu_live_reports_free(struct tsu_live_reports *r) {
    tsu_travel_map_free(&r->spare_travel);
    free(r->sites);
    free(r->outcomes);
}
