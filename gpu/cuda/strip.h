/* The memory of one strip as the kernels see it. Pointers typed void hold floats or doubles, by the precision. */
#pragma once
#include "gpu/cuda/launcher.h"
#include "gpu/tiling.h"

#include <stdalign.h>

/* A tile and its halo are held in registers: each thread has 4 columns of a few rows, and each warp 128 columns. */
enum { TSU_CUDA_COLUMNS = 4, TSU_CUDA_WIDTH = 32 * TSU_CUDA_COLUMNS };
enum { TSU_CUDA_MOST_WARPS = 32 };

/* Of a mesh's tiles, so that an entry in the list of awake tiles can name each. */
enum { TSU_CUDA_MOST_ACROSS = 1 << 14, TSU_CUDA_MOST_UP = UINT16_MAX };

/* The open edge on which some of a thread's columns lie. */
enum { TSU_CUDA_WEST, TSU_CUDA_EAST, TSU_CUDA_NO_SIDE, TSU_CUDA_SIDES };

/* One of the step kernels, and the shape of its tiles. */
struct tsu_cuda_kernel {
    int index;
    bool staged;     /* the TMA moves its tiles, and it shares each among a cluster of blocks */
    int rows, warps; /* of a thread, and of a whole tile */
    int blocks;      /* that share a tile */
    int steps;       /* in a pass. More of them spare the card's memory, but spend more arithmetic on the halo */
};

/* What one thread of one tile keeps between passes. A mask has bit 4 row + column for each of the thread's cells. */
struct tsu_cuda_masks {
    alignas(16) uint32_t pending; /* water where the wave has not arrived */
    uint32_t gauges;              /* the cells that are gauges */
    uint32_t first_column;        /* of the first of those, in the rows of gauge heights */
    uint32_t wet;                 /* 0 if all the cells are land, in the halo too */
};

/* One of a strip's two states: the halo below, its own rows and the halo above, which follow each other in memory. */
struct tsu_cuda_state {
    void *below, *own, *above;
};

/* Where the tiles along one side of a strip send their outer rows and their flags. NULL at the mesh's edge. */
struct tsu_cuda_outbox {
    void *rows[2]; /* for each state */
    uint8_t *moving;
};

struct tsu_cuda_counters {
    unsigned long long tile_passes;
    uint32_t drawn[2]; /* tiles drawn so far by the pass that reads each state */
    int not_finite;
};

struct tsu_cuda_strip {
    struct tsu_tiling tiling;
    struct tsu_strip strip;
    struct tsu_mesh_view mesh;
    bool doubles;
    struct tsu_cuda_kernel kernel;
    int tiles_at_once; /* that the card has room for */
    float threshold_m;

    struct tsu_cuda_state states[2];
    struct tsu_cuda_outbox to_below, to_above;
    void *floor, *max_m;
    int32_t *arrival;
    struct tsu_row *rows; /* of each row of the arrays, and of the one above the last */
    void *row_factors;    /* their east_per_m, north_per_m, secant and coriolis_factor; row -1 may be read */
    void *boundaries;     /* the keep and then the gain of four columns, for each place that addresses.cuh gives */

    struct tsu_cuda_masks *masks;
    uint8_t *wet, *moving;                /* of each tile: it has water; it has held a value other than 0 */
    uint8_t *moving_below, *moving_above; /* of the neighbours' nearest tile rows */
    uint32_t *fringes; /* of each tile, a byte for each fringe: it has held a value other than 0 there */
    int fringe_width;  /* in nodes */
    uint32_t *awake;   /* a list of the tiles to run */
    int *n_awake;      /* the length of that list: two counts, of which one is zeroed while the other is used */
    struct tsu_cuda_counters *counters;
    int n_columns; /* of its own gauges */
};

/* A damping term at the start of a pass. Its map is on the card. */
struct tsu_cuda_damping {
    bool acts;
    struct tsu_term_map map;
    struct tsu_action action;
};

struct tsu_cuda_pass {
    int from; /* the state to read */
    int list; /* the count of awake tiles to use */
    int first_step, steps;
    float *gauge_m; /* a row of n_columns for each step */
    struct tsu_cuda_damping damping;
};
