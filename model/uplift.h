/* The uplift of many faults on many nodes, in time that grows with their sum rather than their product.
 *
 * The nodes are split into a tree of square cells. A fault that is far from a cell is smooth across it, so it is
 * evaluated at 4 x 4 places and interpolated; only near faults pass to the cell's children, and the smallest cells'
 * places are the nodes themselves. The error stays under 0.1% of the largest uplift. */
#pragma once
#include "model/error.h"
#include "model/plane.h"

enum { TSU_UPLIFT_SIDE = 4, TSU_UPLIFT_PLACES = TSU_UPLIFT_SIDE * TSU_UPLIFT_SIDE };

struct tsu_uplift_cell {
    double lon_deg[TSU_UPLIFT_SIDE], lat_deg[TSU_UPLIFT_SIDE];
    size_t first; /* its faults are picks[first .. first + count) */
    int count;
};

/* The part of the work that a backend does. sums_m[16 c + 4 j + i] is to be the uplift at cell c's (lon[i], lat[j]),
 * added up in an order that depends on nothing but the batch. */
struct tsu_uplift_batch {
    const struct tsu_plane *planes;
    const struct tsu_uplift_cell *cells;
    const int *picks;
    size_t n_picks;
    int n_planes, n_cells;
    double *sums_m;
};

struct tsu_uplift_engine {
    bool (*sum)(void *context, const struct tsu_uplift_batch *batch, struct tsu_error *err);
    void *context;
};

/* A `sum` in threads on this machine. It needs no context. */
bool tsu_uplift_sum_on_host(void *context, const struct tsu_uplift_batch *batch, struct tsu_error *err);

bool tsu_uplift(const struct tsu_plane *planes, int n_planes, const struct tsu_lattice *lattice,
                struct tsu_uplift_engine engine, float *out_m, struct tsu_error *err);
