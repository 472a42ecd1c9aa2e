/* What a worker says about its task (tasks.h). Each report is one line of JSON on the worker's standard output. In
 * one of points, their results follow that JSON, each after a tab. Only reports.c knows how the lines are spelled.
 *
 * A job sends `taken` first and `done` or `failed` last. Members of type json_t are documents of the HTTP API, which
 * pass through unread. */
#pragma once
#include "base/span.h"
#include "formats/json/json.h"
#include "model/scenario.h"
#include "protocol/frame.h"

#include <stdint.h>

enum tsu_report_kind {
    TSU_REPORT_HEARTBEAT,
    TSU_REPORT_READY,
    TSU_REPORT_TAKEN, /* the job has reached a living worker, so a death from here on may be the job's doing */
    TSU_REPORT_PLANNED,
    TSU_REPORT_PROGRESS,
    TSU_REPORT_POIS,
    TSU_REPORT_FRAME,
    TSU_REPORT_CHECKPOINTED,
    TSU_REPORT_CHECKPOINT_SKIPPED,
    TSU_REPORT_MEMORY,
    TSU_REPORT_DONE,
    TSU_REPORT_FAILED,
    /* These two are never sent, but made by the decoder, with the reason in `failed.problem`. */
    TSU_REPORT_UNKNOWN, /* a report of a type that this version lacks */
    TSU_REPORT_GARBLED,
};

/* Four times a second, busy or not. */
struct tsu_heartbeat_report {
    int64_t work; /* a counter that long loops advance, so a stalled worker repeats it */
};

/* The program's version, and a hash of the sources that spell tasks and reports. A daemon and its workers must agree.
 */
extern const char tsu_protocol_version[];

/* The answer to `open`. */
struct tsu_ready_report {
    const char *version; /* tsu_protocol_version */
    int threads;
    const char *node, *slurm_job; /* NULL unless the worker runs under Slurm */
};

/* What setting the job up has settled. */
struct tsu_planned_report {
    json_t *settings, *model, *warnings;
};

struct tsu_progress_report {
    double share; /* of the steps, from 0 to 1 */
    double model_time_s;
};

struct tsu_poi_report {
    int place; /* in the job's list of points */
    const char *id;
    const char *result; /* a JSON object with no tab, which the daemon stores as it is */
};

/* The points whose results have changed. */
struct tsu_pois_report {
    const struct tsu_poi_report *items;
    int count;
    bool final; /* with these, every point's final result has been sent */
};

/* Announces a grid, whose values follow in the task's pipe (frame.h). */
struct tsu_frame_report {
    enum tsu_frame_field field;
    double time_s;
    struct tsu_window window;
};

/* A checkpoint is on disk. */
struct tsu_checkpointed_report {
    double model_time_s, bytes;
};

/* A checkpoint could not be saved, or a saved one was not used. The job goes on. */
struct tsu_checkpoint_skipped_report {
    const char *reason;
};

/* From a worker on a card: when it has opened it, and then every second while it is idle. */
struct tsu_memory_report {
    double free_bytes; /* that no process is using */
};

/* A job's `timing`. Members that are NaN are left out, so start from tsu_no_timing. */
struct tsu_timing {
    double setup_s, solve_s, output_s;    /* of wall-clock time */
    double solve_node_steps, solve_bytes; /* the work that the solver did, and the memory traffic that it took */
    double resumed_from_s;                /* the model time of the checkpoint that the attempt started from */
};
extern const struct tsu_timing tsu_no_timing;
json_t *tsu_timing_write(const struct tsu_timing *timing);

struct tsu_found_device {
    enum tsu_backend_kind backend;
    int index;
    const char *name;
    const char *ability; /* a card's compute capability, or the CPU's vector instructions */
    double memory_bytes;
    bool exclusive; /* only one process at a time can open it */
};

/* A file that a gather phase made, to be stored in the catalog. */
struct tsu_published_file {
    const char *kind, *name, *hash, *path; /* `kind` is NULL if there is none */
    json_t *info;
};

/* Each kind of task fills its own members, and leaves the others zero. */
struct tsu_done_report {
    /* A job. */
    bool timed; /* `timing` is filled */
    struct tsu_timing timing;
    struct tsu_published_file publish;

    /* `import`: the grid's description. */
    json_t *grid;

    /* `devices`: the cards, then the CPU. */
    const struct tsu_found_device *devices;
    int n_devices;
    const char *no_card; /* why there is no card, if there is none */
    bool has_driver;     /* for cards, so some may yet appear */
};

struct tsu_failed_report {
    struct tsu_error problem;
    bool leaving; /* the worker is not to be trusted with another task, and exits */
    bool has_card;
    int card; /* the index of the one that met the error */
};

/* A sender fills in the kind and its member, and keeps what they point to. A decoded report owns what it points to. */
struct tsu_report {
    enum tsu_report_kind kind;
    union {
        struct tsu_heartbeat_report heartbeat;
        struct tsu_ready_report ready;
        struct tsu_planned_report planned;
        struct tsu_progress_report progress;
        struct tsu_pois_report pois;
        struct tsu_frame_report frame;
        struct tsu_checkpointed_report checkpointed;
        struct tsu_checkpoint_skipped_report checkpoint_skipped;
        struct tsu_memory_report memory;
        struct tsu_done_report done;
        struct tsu_failed_report failed;
    };
    json_t *owned_json; /* these three are the decoder's */
    void *owned_list;
    char *owned_text;
};

/* Whether `failed.problem` is filled. */
static inline bool tsu_report_has_problem(const struct tsu_report *report) { return report->kind >= TSU_REPORT_FAILED; }

/* The line, without its newline, for the caller to free. NULL if memory ran out, or if a member that the kind needs is
 * NULL. */
char *tsu_report_encode(const struct tsu_report *report);

/* A line that is not a whole report gives one of the last two kinds. The caller frees the report in any case. */
void tsu_report_decode(struct tsu_span line, struct tsu_report *report);
void tsu_report_free(struct tsu_report *report); /* accepts a zeroed one */
