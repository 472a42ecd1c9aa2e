/* What a CPU kernel of the linear schemes works on, and the functions that it supplies. */
#pragma once
#include "gpu/tiling.h"

#include <stdatomic.h>

/* A tile's size includes its halo. TSU_CPU_IN_FLIGHT steps are under way at once, each one row behind the last. They
 * take TSU_CPU_BAND rows before the next steps have their turn. */
enum { TSU_CPU_WIDTH = 224, TSU_CPU_HEIGHT = 64, TSU_CPU_STEPS = 16, TSU_CPU_IN_FLIGHT = 2, TSU_CPU_BAND = 8 };

/* Each thread's working copy of the rows that are under way, with twelve planes a row. Unused rows follow, since a
 * processor that reads ahead would otherwise take the next thread's first rows away from it. */
enum { TSU_CPU_RING = TSU_CPU_BAND + TSU_CPU_STEPS + 2, TSU_CPU_UNUSED_ROWS = 10 };
#define TSU_CPU_SCRATCH_BYTES(real_bytes)                                                                              \
    ((size_t)(TSU_CPU_RING + TSU_CPU_UNUSED_ROWS) * (12 * TSU_CPU_WIDTH + 16) * (real_bytes))

/* Pointers typed void hold `real`s. Each array has the strip's rows, halos included. */
struct tsu_cpu_strip {
    struct tsu_tiling tiling;
    struct tsu_strip strip;
    struct tsu_mesh_view mesh;
    float threshold_m;
    void *states[2], *floor, *max_m;
    int32_t *arrival;
    struct tsu_row *rows; /* of each row, and of the one above the last */
};

struct tsu_cpu_pass {
    int from; /* the state to read */
    int first_step, steps;
    float *gauge_m; /* a row of n_columns for each step */
    int n_columns;
    const uint64_t *gauge_keys; /* of each column */
};

struct tsu_cpu_tile {
    const struct tsu_cpu_strip *strip;
    int x, y; /* y counts from the strip's first tile row */
    int first_column, n_gauges;
    bool reached; /* the wave has arrived at all its water */
};

/* Awake tiles of one strip that lie one above the other. Those that one thread takes in a row are swept as one, with a
 * halo of rows only at the ends. */
struct tsu_cpu_stack {
    struct tsu_cpu_tile *tiles; /* the lowest. The others follow a row of tiles apart, as do their flags of moving */
    uint8_t *moving;            /* whether each has held a value other than 0 */
    atomic_bool *taken;         /* whether a thread has taken each for this pass; these lie side by side */
    int count;
};

/* A gauge's key is its tile, then its row and its column in the tile with its halo. */
static inline uint64_t tsu_cpu_gauge_key(int tile, int row, int column) {
    return ((uint64_t)tile * TSU_CPU_HEIGHT + row) * TSU_CPU_WIDTH + column;
}

struct tsu_cpu_kernel {
    const char *name;
    /* Sets a row up for time 0, and flags the tiles in which it has water, and values other than 0. */
    void (*fill_row)(const struct tsu_cpu_strip *strip, int row, uint8_t *wet, uint8_t *moving);
    /* Applies a term to a row of a state, in the columns of `reach`. */
    void (*apply_term)(const struct tsu_cpu_strip *strip, int state, int row, struct tsu_window reach,
                       const struct tsu_term *term, struct tsu_action action);
    /* Takes a stack's tiles from the lowest up, until it meets one that another thread has taken. Runs them through a
     * pass, flags those that begin to move, and counts them. */
    int (*run_stack)(struct tsu_cpu_stack stack, const struct tsu_cpu_pass *pass, void *scratch);
};
