/* Runs many numbered runs so that the device need not wait for the host. Each lane is a thread that takes one run after
 * another from its start to its end. It hands whatever needs the device to the calling thread, which does such work
 * for one lane at a time. */
#pragma once
#include "gpu/device.h"

enum { TSU_MOST_LANES = 6 };

struct tsu_lane;

struct tsu_lane_work {
    bool (*run)(void *room, int k, struct tsu_lane *lane, struct tsu_error *err);
    void (*deliver)(void *room); /* follows each run that succeeded, in the runs' order and one at a time */
    void *rooms[TSU_MOST_LANES]; /* what each lane keeps from one run to the next */
    int n_lanes;
    struct tsu_device *device;
};

/* Does the runs from `first` up to `end`. It fails as the first of them that fails. */
bool tsu_lanes_run(const struct tsu_lane_work *work, int first, int end, struct tsu_error *err);

/* For a run: waits until this has been done on the device's thread. After a failure other than TSU_INVALID the device
 * is left alone, and all later calls fail alike. */
bool tsu_lane_use_device(struct tsu_lane *lane, bool (*use)(void *context, struct tsu_error *err), void *context,
                         struct tsu_error *err);

/* The device's own engine, used in that way. */
struct tsu_uplift_engine tsu_lane_uplift_engine(struct tsu_lane *lane);
