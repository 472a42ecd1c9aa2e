/* A stored grid of elevation or uplift, in metres. The arrays are borrowed, usually from a mapped file. */
#pragma once
#include "model/error.h"
#include "model/geo.h"

enum { TSU_GRID_SPAN = 128 };

struct tsu_grid {
    struct tsu_lattice lattice;
    const float *values_m; /* NaN where the file had no data */
    const float *lowest_m; /* the least of each span of TSU_GRID_SPAN values of a row, so that planning reads little */
    double min_m, max_m;
};

static inline int tsu_grid_spans(int nx) { return tsu_div_up(nx, TSU_GRID_SPAN); }

/* Fills one row of lowest_m. */
void tsu_grid_summarise_row(const float *values_m, int nx, float *lowest_m);

/* The number of columns after which the grid repeats, or 0 if it does not go round the Earth. */
int tsu_grid_period(const struct tsu_grid *grid);

/* Writes the grid's bilinear value at each node of the lattice: exact on the grid's own nodes, NaN beyond it. */
bool tsu_grid_resample(const struct tsu_grid *grid, const struct tsu_lattice *lattice, float *out_m,
                       struct tsu_error *err);

/* No value that resampling gives on row j of the lattice is below this. Exact on the grid's own nodes. */
float tsu_grid_lowest(const struct tsu_grid *grid, const struct tsu_lattice *lattice, int j);
