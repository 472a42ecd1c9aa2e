/* Runs in several lanes. A worker has those only on a card, so they are tested here with the CPU as the device. */
#include "daemon/worker/lanes.h"
#include "tests/unit/support.h"

#include <pthread.h>

enum { FIRST = 3, END = 200 };

struct tally {
    pthread_t device_thread;
    int failing; /* the first run that fails on the device */
    int next;    /* the run that should be delivered next */
    bool disordered;
};

struct room {
    struct tally *tally;
    int run, solved;
};

static bool solve(void *own, struct tsu_error *error) {
    struct room *room = own;
    room->solved = pthread_equal(pthread_self(), room->tally->device_thread) ? room->run : -1;
    return room->run < room->tally->failing || tsu_fail(error, TSU_INVALID, "", "run %d failed", room->run);
}

static bool run(void *room, int k, struct tsu_lane *lane, struct tsu_error *error) {
    ((struct room *)room)->run = k;
    return tsu_lane_use_device(lane, solve, room, error);
}

static void deliver(void *own) {
    const struct room *room = own;
    room->tally->disordered |= room->solved != room->tally->next++;
}

static bool run_all(struct tally *tally, int n_lanes) {
    struct room rooms[TSU_MOST_LANES];
    struct tsu_lane_work work = {
        .run = run, .deliver = deliver, .n_lanes = n_lanes, .device = open_device(&(void *){&cpu_kind})};
    for (int n = 0; n < n_lanes; n++) rooms[n] = (struct room){.tally = tally}, work.rooms[n] = &rooms[n];
    bool ok = tsu_lanes_run(&work, FIRST, END, &err);
    tsu_device_close(work.device);
    return ok;
}

static void runs_are_solved_on_the_devices_thread_and_delivered_in_order(void **state) {
    (void)state;
    for (int n_lanes = 1; n_lanes <= TSU_MOST_LANES; n_lanes++) {
        struct tally tally = {pthread_self(), END, FIRST, false};
        check_ok(run_all(&tally, n_lanes));
        check(tally.next == END && !tally.disordered);
    }
}

static void the_first_failure_is_reported_and_no_later_run_is_delivered(void **state) {
    (void)state;
    for (int n_lanes = 1; n_lanes <= TSU_MOST_LANES; n_lanes++) {
        struct tally tally = {pthread_self(), 50, FIRST, false};
        check_refused(run_all(&tally, n_lanes), "", "run 50 failed");
        check(tally.next == 50 && !tally.disordered);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(runs_are_solved_on_the_devices_thread_and_delivered_in_order),
                                       cmocka_unit_test(the_first_failure_is_reported_and_no_later_run_is_delivered)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
