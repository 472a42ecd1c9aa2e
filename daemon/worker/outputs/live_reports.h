/* A thread that tells the daemon how a forecast stands while it runs. Another first finds the travel times, if the case
 * has none, so that the solver does not wait for them. */
#pragma once
#include "base/thread.h"
#include "simulation/gauges.h"

/* Zeroed, it can be stopped and freed. Other files may use only `travel`, `warnings` and `outcomes`. */
struct tsu_live_reports {
    const struct tsu_case *c;
    struct tsu_gauges *gauges;
    struct tsu_simulation_status status;
    double began_s;
    int first_step;                      /* not 0 if the run was resumed */
    struct tsu_site *sites;              /* with their travel times */
    const struct tsu_travel_map *travel; /* the case's or the spare one. Others may read it once this has stopped */
    struct tsu_travel_map spare_travel;
    struct tsu_warnings warnings; /* others may add to them once this has stopped */
    int warnings_sent;
    struct tsu_outcome
        *outcomes; /* two lists: the present one, and the one last sent. In the end, the first is final */
    struct tsu_thread marching, thread;
    pthread_mutex_t lock;
    pthread_cond_t stopped;
    bool stopping;
};

/* As soon as the case is made. This begins on the travel times. */
bool tsu_live_reports_open(struct tsu_live_reports *reports, const struct tsu_case *c, struct tsu_error *err);

/* Once the simulation has begun. */
bool tsu_live_reports_start(struct tsu_live_reports *reports, const struct tsu_simulation *simulation,
                            struct tsu_gauges *gauges, struct tsu_error *err);

/* Waits for the threads, and fails if one has. */
bool tsu_live_reports_stop(struct tsu_live_reports *reports, struct tsu_error *err);

/* After it has stopped, and the series are whole. */
void tsu_live_reports_send_final(struct tsu_live_reports *reports);

void tsu_live_reports_free(struct tsu_live_reports *reports);
