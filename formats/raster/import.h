/* Converts a grid as people have it into the raw form of grid_file.h. */
#pragma once
#include "formats/grid_file.h"
#include "formats/json.h"

/* Returns the grid's description, with its warnings. The new file is not synced. `from` must be an absolute path. */
json_t *tsu_grid_import(const char *from, const char *to, struct tsu_error *err);

/* One reader for each format. */
struct tsu_grid_input {
    const char *path;
    struct tsu_span bytes;
};

bool tsu_surfer_text_read(struct tsu_grid_input input, struct tsu_grid_writer *writer, struct tsu_error *err);
bool tsu_surfer_6_read(struct tsu_grid_input input, struct tsu_grid_writer *writer, struct tsu_error *err);
bool tsu_surfer_7_read(struct tsu_grid_input input, struct tsu_grid_writer *writer, struct tsu_error *err);
bool tsu_netcdf_classic_read(struct tsu_grid_input input, struct tsu_grid_writer *writer, struct tsu_error *err);
bool tsu_netcdf_4_read(struct tsu_grid_input input, struct tsu_grid_writer *writer, struct tsu_error *err);

/* Fails for an HDF5 file that takes any of its data from another file, or that is damaged. */
bool tsu_hdf5_check_self_contained(const char *path, struct tsu_error *err);
