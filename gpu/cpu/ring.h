/* A thread's working copy of the rows that are under way, and where they lie. Only sweep.c includes this. */
#pragma once
#include "gpu/cpu/strip_rows.h"

/* Rows are taken in lines of LINE nodes, which in single precision are the lines of the cache. */
enum { WIDTH = TSU_CPU_WIDTH, HEIGHT = TSU_CPU_HEIGHT, LINE = 16 };
enum { BAND = TSU_CPU_BAND, RING = TSU_CPU_RING, IN_FLIGHT = TSU_CPU_IN_FLIGHT };

/* Some columns of a row. */
struct span {
    int first, end;
};

/* A row of the ring. A stencil at either end of a plane reads the plane beside it, which spoils only the halo. */
struct row {
    real secant, coriolis_factor;
    int first_open, end_open;              /* the lines that have an open face */
    struct span stepped;                   /* what advance must take, for this row and the one below */
    int first_edge, end_edge, edge_stride; /* the columns that lie on an open edge */
    int first_gauge, end_gauge;            /* as columns of the pass's gauge rows */
    uint32_t pending;                      /* a bit for each line with water where the wave has not arrived */
    bool observed;                         /* whether it has gauges or such lines */
    int32_t *arrival;
    _Alignas(64) real h[WIDTH], u[WIDTH], v[WIDTH], east[WIDTH], north[WIDTH];
    real top[WIDTH];       /* the highest height of this pass */
    real threshold[WIDTH]; /* infinite unless the node is the tile's own, and waits for the wave */
    real head[WIDTH], swing[WIDTH], stiffness[WIDTH];
    real keep[WIDTH], gain[WIDTH]; /* only of nodes on an open edge */
};

enum { MOST_PLANES = 5 + 5 + 3 + 1 }; /* of two states, the floor and the maximum */

_Static_assert((int)TSU_CPU_STEPS == LINE,
               "a tile's own nodes begin with a line, and a wave crosses one at most in a pass");
_Static_assert(sizeof(struct row) * RING <= TSU_CPU_SCRATCH_BYTES(sizeof(real)), "scratch memory");

/* The part of one of the strip's planes that a sweep loads or stores. */
struct swept_plane {
    const char *at; /* in the stack's first row */
    ptrdiff_t stride;
    int bytes; /* of each row */
    bool stored;
};

/* Rows and columns count from the corner of the stack's halo. */
struct sweep {
    const struct tsu_cpu_strip *s;
    const struct tsu_cpu_pass *pass;
    struct tsu_cpu_stack stack;
    int n_taken;            /* of the stack's tiles so far */
    int row0, column0;      /* of that corner in the strip's arrays */
    int nx, ny;             /* the nodes that are kept; ny grows as tiles are taken */
    int width;              /* the columns that are swept */
    int first_row, end_row; /* and the rows */
    int sides[2];           /* the columns that lie on an open edge, or -1 */

    uint32_t stirred;      /* a bit for each line in which some row so far was loaded with a value other than 0 */
    uint32_t within_reach; /* those lines and their neighbours; the others stay 0 for this pass */
    struct span needed[TSU_CPU_STEPS]; /* of each step, in whole vectors */

    int next_gauge; /* of the tile whose rows are being loaded */
    bool waits;     /* whether that tile has had a node that waits for the wave */

    struct swept_plane planes[MOST_PLANES];
    int n_planes;
};

TSU_SHARED_FN real higher(real a, real b) { return a > b ? a : b; }
