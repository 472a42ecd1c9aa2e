#include "daemon/scheduler/subtasks.h"

#include <stdlib.h>

/* Long enough to outweigh a subtask's commit, and short enough for another job to wait for, or an urgent one to waste.
 */
static const double SUBTASK_S = 1;
enum { MOST_RUNS_IN_A_SUBTASK = 256 };

/* A worker prepares several members at once, so a few short runs take it little longer than one. */
static const double SHORT_S = 0.25, FEW_RUNS = 6;

/* Towards the end subtasks shrink, so that all workers finish together. */
static int count_runs(const struct tsu_waiting *job, const struct tsu_subtask *busy, int n_busy) {
    int left = job->requirements.runs - job->runs_done;
    for (int k = 0; k < n_busy; k++) left -= busy[k].count;
    double timely = job->run_s > 0 ? SUBTASK_S / job->run_s : 1;
    double few = job->run_s > 0 ? fmin(SHORT_S / job->run_s, FEW_RUNS) : 1;
    return (int)fmax(fmin(fmin(timely, MOST_RUNS_IN_A_SUBTASK), fmax(ceil(left / (2.0 * (n_busy + 1))), few)), 1);
}

static bool choose_subtask(struct tsu_db *db, struct tsu_workers workers, struct tsu_waiting *job,
                           struct tsu_subtask *subtask, struct tsu_error *err) {
    struct tsu_subtask *busy = calloc((size_t)workers.count + 1, sizeof *busy);
    if (!busy) return tsu_no_memory(err, "the subtasks");
    int n_busy = 0;
    for (const struct tsu_worker *w = workers.items; w < workers.items + workers.count; w++)
        if (w->attempt.seq == job->seq) busy[n_busy++] = w->attempt.subtask;
    bool ok = tsu_subtasks_next(db, job->seq, busy, n_busy, count_runs(job, busy, n_busy), subtask, err);
    free(busy);
    if (!ok) return false;
    struct tsu_requirements *requirements = &job->requirements;
    if (subtask->first == TSU_PREPARING) /* so that the job starts only if the disk has room for all its runs */
        requirements->disk_bytes += (requirements->runs - job->runs_done) * requirements->run_bytes;
    else if (subtask->first < requirements->runs)
        requirements->disk_bytes = subtask->count * requirements->run_bytes;
    return true;
}

bool tsu_subtasks_offer(struct tsu_db *db, struct tsu_workers workers, struct tsu_waiting *line,
                        struct tsu_subtask *subtasks, int *count, struct tsu_error *err) {
    int kept = 0;
    for (int k = 0; k < *count; k++) {
        struct tsu_subtask subtask = {0};
        if (line[k].requirements.runs && !choose_subtask(db, workers, &line[k], &subtask, err)) return false;
        if (line[k].requirements.runs && !subtask.count) continue;
        line[kept] = line[k];
        subtasks[kept++] = subtask;
    }
    *count = kept;
    return true;
}

bool tsu_subtask_read_job(struct tsu_db *db, const char *id, struct tsu_subtask subtask, struct tsu_job *job,
                          struct tsu_error *err) {
    if (!tsu_job_read(db, id, subtask.first == TSU_PREPARING ? TSU_ALL_INPUTS : TSU_NO_INPUTS, job, err)) return false;
    if (job->state == TSU_RUNNING) return true;
    tsu_job_free(job);
    return tsu_fail(err, TSU_CONFLICT, "", "the job has ended");
}
