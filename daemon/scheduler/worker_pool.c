#include "daemon/scheduler/worker_pool.h"

#include "base/clock.h"
#include "daemon/log.h"
#include "daemon/scheduler/slurm.h"

#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

enum { TICK_MS = 250, REAPING_MS = 2 };
static const double SHUTDOWN_SAVING_S = 3;

static struct tsu_card *card_of(const struct tsu_worker_pool *pool, const struct tsu_worker *w) {
    return &pool->shared->inventory.cards[w->card];
}

bool tsu_worker_pool_grow(struct tsu_worker_pool *pool, struct tsu_error *err) {
    const struct tsu_inventory *inventory = &pool->shared->inventory;
    size_t most = (size_t)inventory->n_slots + (size_t)inventory->n_cards;
    struct tsu_worker *items = realloc(pool->workers.items, most * sizeof *items);
    if (items) pool->workers.items = items;
    struct pollfd *waits = realloc(pool->waits, (most + 1) * sizeof *waits);
    if (waits) pool->waits = waits;
    if (!items || !waits) return tsu_no_memory(err, "the workers");
    const struct tsu_pool *clusters[TSU_MOST_CARDS] = {0};
    for (const struct tsu_pool *p = inventory->pools; p < inventory->pools + inventory->n_pools; p++)
        for (int k = 0; p->slurm.gpus && k < p->n_slots; k++) clusters[inventory->slots[p->first_slot + k].card] = p;
    for (int c = pool->n_cards; c < inventory->n_cards; c++)
        for (int k = 0; k < tsu_card_workers(&inventory->cards[c]); k++)
            items[pool->workers.count++] = (struct tsu_worker){.card = c, .cluster = clusters[c]};
    pool->n_cards = inventory->n_cards;
    return true;
}

/* A cluster's next allocation may be on another card, so there is none to blame. `card` may be -1 for none. */
static void blame_card(struct tsu_worker_pool *pool, const struct tsu_worker *w, int card, int64_t job) {
    if (w->cluster || card < 0) return;
    struct tsu_card *blamed = &pool->shared->inventory.cards[card];
    pthread_mutex_lock(&pool->shared->lock);
    bool set_aside = tsu_card_record_failure(blamed, job, tsu_now_s());
    pthread_mutex_unlock(&pool->shared->lock);
    if (set_aside)
        tsu_worker_log(w, blamed, LOG_ERR,
                       "its workers keep failing, so it is set aside: jobs go elsewhere if they can");
}

static void note_faulty_card(struct tsu_worker_pool *pool, struct tsu_worker *w,
                             const struct tsu_failed_report *failed) {
    for (int n = 0; failed->has_card && n < w->hold.partitions; n++)
        if (pool->shared->inventory.cards[w->hold.cards[n]].index == failed->card) w->faulty_card = w->hold.cards[n];
}

static void note_free_memory(struct tsu_worker_pool *pool, const struct tsu_worker *w, double free_bytes) {
    if (w->cluster) return; /* an allocation's cards are its own */
    pthread_mutex_lock(&pool->shared->lock);
    tsu_card_note_free_memory(card_of(pool, w), free_bytes);
    pthread_mutex_unlock(&pool->shared->lock);
}

/* A job is not blamed for a worker that the cluster took away, or that died before it had the task. Workers that are
 * killed together are not all seen to be dead at once, so a job can be sent to several of them in turn. */
static void fail_attempt(struct tsu_worker_pool *pool, struct tsu_worker *w, const struct tsu_error *why,
                         bool lost_by_cluster) {
    struct tsu_attempt *attempt = &w->attempt;
    enum tsu_attempt_event event = tsu_attempt_event_of(why->code);
    if (why->code == TSU_BUSY || (why->code == TSU_DEVICE && (lost_by_cluster || attempt->state == TSU_ATTEMPT_SENT))) {
        int workers = w->cluster ? w->cluster->n_slots : tsu_card_workers(card_of(pool, w));
        bool excused =
            !tsu_attempt_is_working(attempt->state) || tsu_losses_excuse(&pool->losses, attempt->id, workers);
        event = excused ? TSU_ON_WORKER_EXCUSED : TSU_ON_WORKER_FAULT;
    }
    tsu_attempt_fail(attempt, event, why);
}

/* For a worker that has died or hung, and so has sent no `failed`. */
static void note_loss(struct tsu_worker_pool *pool, struct tsu_worker *w, struct tsu_error *why) {
    bool lost_by_cluster = w->cluster && tsu_slurm_note_loss(pool->shared, w, why);
    if (w->busy)
        fail_attempt(pool, w, why, lost_by_cluster);
    else if (!tsu_worker_has_attempt(w))
        tsu_worker_log(w, card_of(pool, w), LOG_WARNING, why->message);
}

static void note_checkpoint(struct tsu_worker_pool *pool, struct tsu_attempt *attempt,
                            const struct tsu_checkpointed_report *saved) {
    pool->shared->checkpoints++;
    pool->shared->checkpoint_bytes += (unsigned long long)fmax(saved->bytes, 0);
    if (tsu_losses_note_checkpoint(&pool->losses, attempt->id, attempt->subtask, saved->model_time_s))
        tsu_attempt_clear_kills(pool->db, attempt);
}

static void handle_job_report(struct tsu_worker_pool *pool, struct tsu_worker *w, struct tsu_report *report) {
    struct tsu_error out_of_place;
    switch (report->kind) {
    case TSU_REPORT_TAKEN:
        tsu_worker_notify(w, TSU_ON_TAKEN);
        break;
    case TSU_REPORT_PLANNED:
    case TSU_REPORT_PROGRESS:
    case TSU_REPORT_POIS:
        tsu_attempt_store_report(pool->db, &w->attempt, report);
        break;
    case TSU_REPORT_CHECKPOINTED:
        note_checkpoint(pool, &w->attempt, &report->checkpointed);
        break;
    case TSU_REPORT_CHECKPOINT_SKIPPED:
        pool->shared->checkpoints_skipped++;
        tsu_log(LOG_WARNING, w->attempt.id, "a checkpoint was skipped: %s", report->checkpoint_skipped.reason);
        break;
    case TSU_REPORT_DONE:
        w->busy = false;
        tsu_attempt_finish(&w->attempt, report);
        break;
    case TSU_REPORT_FAILED:
        w->busy = false;
        note_faulty_card(pool, w, &report->failed);
        fail_attempt(pool, w, &report->failed.problem, false);
        break;
    case TSU_REPORT_UNKNOWN:
    case TSU_REPORT_GARBLED:
        fail_attempt(pool, w, &report->failed.problem, false);
        break;
    default:
        tsu_error_set(&out_of_place, TSU_DEVICE, "", "the worker sent a report that does not belong to its task");
        fail_attempt(pool, w, &out_of_place, false);
    }
    tsu_worker_send_stop(w);
}

static void handle_ready(struct tsu_worker_pool *pool, struct tsu_worker *w, const struct tsu_ready_report *ready) {
    if (strcmp(ready->version, tsu_protocol_version) != 0) {
        tsu_worker_log(w, card_of(pool, w), LOG_ERR,
                       "tsunamid-worker is not of this build of " TSU_VERSION ": update it, or restart the daemon");
        tsu_worker_dismiss(w);
        return;
    }
    w->opened = true;
    w->failed_starts = 0;
    if (w->cluster) tsu_slurm_note_ready(pool->shared, w, ready);
}

static void read_reports(struct tsu_worker_pool *pool, struct tsu_worker *w) {
    bool alive = tsu_process_read(&w->process);
    for (struct tsu_report report; tsu_process_next(&w->process, &report); tsu_report_free(&report)) {
        if (report.kind == TSU_REPORT_FAILED && report.failed.leaving) tsu_worker_dismiss(w);
        if (report.kind == TSU_REPORT_MEMORY)
            note_free_memory(pool, w, report.memory.free_bytes);
        else if (w->busy)
            handle_job_report(pool, w, &report);
        else if (report.kind == TSU_REPORT_READY)
            handle_ready(pool, w, &report.ready);
        else if (tsu_report_has_problem(&report))
            tsu_worker_log(w, card_of(pool, w), LOG_WARNING, report.failed.problem.message);
    }
    if (!alive) tsu_worker_dismiss(w);
}

/* All that the worker had sent by now_s has been read. */
static void kill_if_hung(struct tsu_worker_pool *pool, struct tsu_worker *w, struct tsu_timeouts timeouts,
                         double now_s) {
    struct tsu_error why;
    if (!w->process.pid || w->leaving) return;
    if (w->busy && w->stop_order != TSU_KEEP_GOING && now_s > w->kill_at_s) {
        tsu_process_kill(&w->process);
        tsu_worker_dismiss(w);
    } else if (!tsu_process_check(&w->process, timeouts, !w->opened || w->busy, now_s, &why)) {
        note_loss(pool, w, &why);
        tsu_worker_dismiss(w);
    }
}

void tsu_worker_pool_listen(struct tsu_worker_pool *pool, struct tsu_timeouts timeouts) {
    int n = pool->workers.count, timeout_ms = TICK_MS;
    for (int k = 0; k < n; k++) {
        const struct tsu_worker *w = &pool->workers.items[k];
        pool->waits[k] = (struct pollfd){w->process.pid && !w->leaving ? w->process.from : -1, POLLIN, 0};
        if (w->leaving) timeout_ms = REAPING_MS;
    }
    pool->waits[n] = (struct pollfd){pool->shared->wake_fd, POLLIN, 0};
    double asked_s = tsu_now_s();
    if (poll(pool->waits, (nfds_t)n + 1, timeout_ms) < 0) return;
    eventfd_t wakes;
    eventfd_read(pool->shared->wake_fd, &wakes);
    for (int k = 0; k < n; k++) {
        if (pool->waits[k].revents) read_reports(pool, &pool->workers.items[k]);
        kill_if_hung(pool, &pool->workers.items[k], timeouts, asked_s);
    }
}

void tsu_worker_pool_excuse_pause(struct tsu_worker_pool *pool, double paused_s) {
    double now_s = tsu_now_s();
    for (int k = 0; k < pool->workers.count; k++) {
        struct tsu_process *process = &pool->workers.items[k].process;
        process->heard_s = fmin(process->heard_s + paused_s, now_s);
        process->worked_s = fmin(process->worked_s + paused_s, now_s);
    }
}

static void stop_if_job_ended(struct tsu_db *db, struct tsu_worker *w) {
    struct tsu_job job;
    struct tsu_error err;
    bool found = tsu_job_read(db, w->attempt.id, TSU_NO_INPUTS, &job, &err);
    if (found ? job.state != TSU_RUNNING : err.code == TSU_NOT_FOUND) tsu_worker_notify(w, TSU_ON_CANCEL);
    tsu_job_free(&job);
}

static bool has_ended(void *db, const char *id) {
    struct tsu_job job;
    struct tsu_error err;
    bool ended = tsu_job_read(db, id, TSU_NO_INPUTS, &job, &err) ? tsu_job_ended(&job) : err.code == TSU_NOT_FOUND;
    tsu_job_free(&job);
    return ended;
}

static void reap(struct tsu_worker_pool *pool, struct tsu_worker *w) {
    struct tsu_error how;
    if (!tsu_process_reap(&w->process, &how)) return;
    if (!w->released && (w->opened || !w->cluster || !tsu_slurm_retry_without_memory(w))) {
        note_loss(pool, w, &how);
        pool->shared->workers_lost++;
        if (!w->opened) blame_card(pool, w, w->card, 0), tsu_worker_pause_restart(w);
    }
    w->opened = w->leaving = w->busy = w->released = false;
}

static void settle(struct tsu_worker_pool *pool, struct tsu_worker *w) {
    struct tsu_shared_state *shared = pool->shared;
    struct tsu_attempt *attempt = &w->attempt;
    struct tsu_error err;
    enum tsu_ending ending;
    if (!tsu_attempt_settle(pool->db, attempt, &ending, &err)) {
        tsu_log(LOG_ERR, attempt->id, "cannot store its end yet: %s", err.message);
        return;
    }
    shared->endings[ending]++;
    if (attempt->state == TSU_ATTEMPT_SUCCEEDED) tsu_losses_note_success(&pool->losses, attempt->id, attempt->subtask);
    if (ending == TSU_ENDING_FAILED) tsu_losses_prune(&pool->losses, has_ended, pool->db);
    if (attempt->state == TSU_ATTEMPT_DEVICE_FAULT) blame_card(pool, w, w->faulty_card, attempt->seq);
    if (ending == TSU_ENDING_SUCCEEDED && !attempt->kind->has_subtasks)
        tsu_histogram_add(&shared->ran_s[w->hold.priority], tsu_now_s() - attempt->began_s);
    if (ending == TSU_ENDING_FAILED && attempt->kind->has_subtasks)
        tsu_shared_state_wake(shared, true); /* to stop its other subtasks */
    /* Its contexts on the other cards would stay for as long as the process does. */
    if (tsu_hold_spans_cards(&w->hold) && w->process.pid) tsu_worker_release(w);
    pthread_mutex_lock(&shared->lock);
    for (int n = 0; (ending == TSU_ENDING_SUCCEEDED || ending == TSU_ENDING_SUBTASK_DONE) && n < w->hold.partitions;
         n++)
        tsu_card_clear_failures(&shared->inventory.cards[w->hold.cards[n]]);
    tsu_pools_release(&shared->inventory, &w->hold);
    pthread_mutex_unlock(&shared->lock);
    tsu_attempt_free(attempt);
}

void tsu_worker_pool_maintain(struct tsu_worker_pool *pool) {
    bool some_job_ended = atomic_exchange(&pool->shared->some_job_ended, false);
    if (some_job_ended) tsu_losses_prune(&pool->losses, has_ended, pool->db);
    for (int k = 0; k < pool->workers.count; k++) {
        struct tsu_worker *w = &pool->workers.items[k];
        if (some_job_ended && w->busy) stop_if_job_ended(pool->db, w);
        if (w->leaving) reap(pool, w);
        /* A worker that is leaving holds its card's memory, and may write to its folder, until it is gone. */
        if (tsu_attempt_has_outcome(w->attempt.state) && !w->busy && !w->leaving) settle(pool, w);
        struct tsu_error err;
        if (w->cluster)
            tsu_slurm_renew(w);
        else if (!w->process.pid && !tsu_worker_has_attempt(w) && tsu_now_s() >= w->restart_at_s)
            tsu_worker_open(w, card_of(pool, w), tsu_process_start(&w->process, &err) ? NULL : &err);
    }
}

static bool any_is_saving(struct tsu_workers workers) {
    for (const struct tsu_worker *w = workers.items; w < workers.items + workers.count; w++)
        if (w->busy && !w->leaving && w->stop_order == TSU_SAVE_AND_STOP) return true;
    return false;
}

void tsu_worker_pool_shut_down(struct tsu_worker_pool *pool, struct tsu_timeouts timeouts) {
    struct tsu_worker *first = pool->workers.items, *end = first + pool->workers.count;
    for (struct tsu_worker *w = first; w < end; w++) {
        if (w->attempt.takes_checkpoints) tsu_worker_notify(w, TSU_ON_SHUTDOWN);
        if (w->stop_order != TSU_SAVE_AND_STOP) tsu_worker_dismiss(w);
    }
    for (double until_s = tsu_now_s() + SHUTDOWN_SAVING_S; any_is_saving(pool->workers) && tsu_now_s() < until_s;)
        tsu_worker_pool_listen(pool, timeouts);
    for (struct tsu_worker *w = first; w < end; w++) tsu_worker_dismiss(w);
    for (struct tsu_worker *w = first; w < end; w++) {
        struct tsu_error how;
        tsu_process_end(&w->process, &how);
        if (tsu_attempt_has_outcome(w->attempt.state)) settle(pool, w);
    }
}

void tsu_worker_pool_free(struct tsu_worker_pool *pool) {
    for (int k = 0; k < pool->workers.count; k++) tsu_attempt_free(&pool->workers.items[k].attempt);
    free(pool->workers.items);
    free(pool->waits);
    tsu_losses_free(&pool->losses);
}
