#include "daemon/worker/lanes.h"

#include "base/thread.h"

#include <omp.h>

struct tsu_lane {
    struct lanes *all;
    void *room;
    struct tsu_thread thread;
    bool (*use)(void *context, struct tsu_error *err); /* what it waits for the device to do; NULL once that is done */
    void *context;
    struct tsu_error *err;
    bool used_well;
};

struct lanes {
    const struct tsu_lane_work *work;
    int end, threads_each;
    bool device_failed; /* only the device's thread touches this and its error */
    struct tsu_error device_error;

    pthread_mutex_t lock; /* for all that follows, and each lane's `use` */
    pthread_cond_t asked, done;
    struct tsu_lane *queue[TSU_MOST_LANES];
    int n_asked, n_served, n_running;
    int next, delivered;
    bool failed;
    struct tsu_error error;
};

static void serve(struct lanes *all, struct tsu_lane *lane) {
    if (all->device_failed) *lane->err = all->device_error;
    lane->used_well = !all->device_failed && lane->use(lane->context, lane->err);
    if (!lane->used_well && lane->err->code != TSU_INVALID) all->device_failed = true, all->device_error = *lane->err;
}

bool tsu_lane_use_device(struct tsu_lane *lane, bool (*use)(void *context, struct tsu_error *err), void *context,
                         struct tsu_error *err) {
    struct lanes *all = lane->all;
    if (all->work->n_lanes == 1) return use(context, err);
    pthread_mutex_lock(&all->lock);
    lane->use = use, lane->context = context, lane->err = err;
    all->queue[all->n_asked++ % TSU_MOST_LANES] = lane;
    pthread_cond_signal(&all->asked);
    while (lane->use) pthread_cond_wait(&all->done, &all->lock);
    pthread_mutex_unlock(&all->lock);
    return lane->used_well;
}

static void serve_until_all_end(struct lanes *all) {
    while (all->n_running) {
        if (all->n_served == all->n_asked) {
            pthread_cond_wait(&all->asked, &all->lock);
            continue;
        }
        struct tsu_lane *lane = all->queue[all->n_served++ % TSU_MOST_LANES];
        pthread_mutex_unlock(&all->lock);
        serve(all, lane);
        pthread_mutex_lock(&all->lock);
        lane->use = NULL;
        pthread_cond_broadcast(&all->done);
    }
}

static bool run_lane(void *own, struct tsu_error *err) {
    struct tsu_lane *lane = own;
    struct lanes *all = lane->all;
    omp_set_num_threads(all->threads_each); /* for this thread alone */
    pthread_mutex_lock(&all->lock);
    while (!all->failed && all->next < all->end) {
        int k = all->next++;
        pthread_mutex_unlock(&all->lock);
        bool ok = all->work->run(lane->room, k, lane, err);
        pthread_mutex_lock(&all->lock);
        while (!all->failed && all->delivered < k) pthread_cond_wait(&all->done, &all->lock);
        if (all->failed) break;
        pthread_mutex_unlock(&all->lock);
        if (ok) all->work->deliver(lane->room);
        pthread_mutex_lock(&all->lock);
        if (!ok) all->failed = true, all->error = *err;
        all->delivered++;
        pthread_cond_broadcast(&all->done);
    }
    all->n_running--;
    pthread_cond_signal(&all->asked);
    pthread_mutex_unlock(&all->lock);
    return true;
}

/* A card's solve needs few threads, and more would only wait for cores that lanes are using. */
static void run_side_by_side(struct lanes *all, struct tsu_lane *lanes) {
    int threads = omp_get_max_threads();
    omp_set_num_threads(all->threads_each);
    pthread_mutex_lock(&all->lock);
    for (struct tsu_lane *lane = lanes; !all->failed && lane < lanes + all->work->n_lanes; lane++) {
        all->failed = !tsu_thread_start(&lane->thread, run_lane, lane, &all->error);
        all->n_running += !all->failed;
    }
    serve_until_all_end(all);
    pthread_mutex_unlock(&all->lock);
    for (int n = 0; n < all->work->n_lanes; n++) tsu_thread_join(&lanes[n].thread, &all->error);
    omp_set_num_threads(threads);
}

bool tsu_lanes_run(const struct tsu_lane_work *work, int first, int end, struct tsu_error *err) {
    struct lanes all = {.work = work,
                        .end = end,
                        .threads_each = tsu_max(omp_get_max_threads() / work->n_lanes, 1),
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .asked = PTHREAD_COND_INITIALIZER,
                        .done = PTHREAD_COND_INITIALIZER,
                        .next = first,
                        .delivered = first};
    struct tsu_lane lanes[TSU_MOST_LANES];
    for (int n = 0; n < TSU_MOST_LANES; n++) lanes[n] = (struct tsu_lane){.all = &all, .room = work->rooms[n]};
    if (work->n_lanes == 1)
        run_lane(lanes, err);
    else
        run_side_by_side(&all, lanes);
    if (all.failed) *err = all.error;
    return !all.failed;
}

struct uplift_request {
    struct tsu_uplift_engine engine;
    const struct tsu_uplift_sums *sums;
};

static bool sum_uplift_there(void *uplift_request, struct tsu_error *err) {
    const struct uplift_request *request = uplift_request;
    return request->engine.sum(request->engine.context, request->sums, err);
}

static bool sum_uplift(void *own, const struct tsu_uplift_sums *sums, struct tsu_error *err) {
    struct tsu_lane *lane = own;
    struct uplift_request request = {tsu_device_uplift_engine(lane->all->work->device), sums};
    return tsu_lane_use_device(lane, sum_uplift_there, &request, err);
}

struct tsu_uplift_engine tsu_lane_uplift_engine(struct tsu_lane *lane) {
    return (struct tsu_uplift_engine){sum_uplift, lane};
}
