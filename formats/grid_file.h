/* The raw form that every grid is converted to once, and that any process can then map: a header of 4096 bytes, the
 * values as little-endian floats from the south-west corner eastwards, then the grid's lowest_m. */
#pragma once
#include "formats/file.h"
#include "model/grid.h"

#include <stdio.h>

struct tsu_grid_file {
    struct tsu_grid grid;
    struct tsu_span bytes;
};

bool tsu_grid_file_open(const char *path, struct tsu_grid_file *file, struct tsu_error *err);
void tsu_grid_file_close(struct tsu_grid_file *file); /* accepts a zeroed one */

/* Zero it and set `path`; begin, put each row from the south, finish. Always free. */
struct tsu_grid_writer {
    const char *path;
    FILE *out;
    struct tsu_grid grid; /* without its arrays */
    float *row_m;         /* for the reader to fill before each put; NaN for no data */
    float *lowest_m;
    int rows;
    size_t gaps;
};

/* Takes the outermost nodes, and refuses what is not a grid of longitude and latitude. */
bool tsu_grid_writer_begin(struct tsu_grid_writer *writer, double nx, double ny, struct tsu_box box,
                           struct tsu_error *err);
bool tsu_grid_writer_put(struct tsu_grid_writer *writer, struct tsu_error *err);
bool tsu_grid_writer_finish(struct tsu_grid_writer *writer, struct tsu_error *err);
void tsu_grid_writer_free(struct tsu_grid_writer *writer);
