/* A grid in NetCDF: one two-dimensional variable over evenly spaced longitudes and latitudes, in any order. */
#include "formats/raster/import.h"

#include <netcdf.h>
#include <netcdf_mem.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum role { NO_ROLE, LONGITUDE, LATITUDE };

struct axis {
    size_t count;
    double low, high;
    bool reversed;
};

struct variable {
    int file, id;
    char name[NC_MAX_NAME + 1];
    int coordinates[2]; /* of its first and second dimension */
    bool lon_first;
    struct axis lon, lat;
    double scale, offset, fill, missing;
};

static bool nc_ok(int status, struct tsu_error *err) {
    return status == NC_NOERR ||
           tsu_fail(err, TSU_INVALID, "", "the NetCDF file is truncated or damaged (%s)", nc_strerror(status));
}

static bool is_among(const char *text, const char *const *words) {
    for (; *words; words++)
        if (strcasecmp(text, *words) == 0) return true;
    return false;
}

#define IS_AMONG(text, ...) is_among(text, (const char *const[]){__VA_ARGS__, NULL})

struct text {
    char at[64];
};

/* Empty if there is none. */
static struct text text_attribute(int file, int id, const char *name) {
    struct text text = {{0}};
    nc_type type;
    size_t length;
    char *string = NULL;
    if (nc_inq_att(file, id, name, &type, &length) != NC_NOERR) return text;
    if (type == NC_CHAR && length < sizeof text.at) nc_get_att_text(file, id, name, text.at);
    if (type == NC_STRING && length == 1 && nc_get_att_string(file, id, name, &string) == NC_NOERR) {
        snprintf(text.at, sizeof text.at, "%s", string ? string : "");
        nc_free_string(1, &string);
    }
    return text;
}

static double number_attribute(int file, int id, const char *name, double otherwise) {
    size_t length;
    double value;
    return nc_inq_attlen(file, id, name, &length) == NC_NOERR && length == 1 &&
                   nc_get_att_double(file, id, name, &value) == NC_NOERR
               ? value
               : otherwise;
}

static enum role role_of(int file, int id) {
    char name[NC_MAX_NAME + 1] = "";
    nc_inq_varname(file, id, name);
    struct text units = text_attribute(file, id, "units");
    if (IS_AMONG(units.at, "degrees_east", "degree_east", "degrees_E", "degree_E")) return LONGITUDE;
    if (IS_AMONG(units.at, "degrees_north", "degree_north", "degrees_N", "degree_N")) return LATITUDE;
    return IS_AMONG(name, "lon", "long", "longitude", "x") ? LONGITUDE
           : IS_AMONG(name, "lat", "latitude", "y")        ? LATITUDE
                                                           : NO_ROLE;
}

/* The variable of longitudes or latitudes along a dimension, or -1. */
static int coordinate_of(int file, int n_variables, int dimension) {
    for (int id = 0; id < n_variables; id++) {
        int rank, its;
        if (nc_inq_varndims(file, id, &rank) == NC_NOERR && rank == 1 && nc_inq_vardimid(file, id, &its) == NC_NOERR &&
            its == dimension && role_of(file, id) != NO_ROLE)
            return id;
    }
    return -1;
}

static bool is_grid(int n_variables, struct variable *v) {
    int rank, dimensions[2];
    if (nc_inq_varndims(v->file, v->id, &rank) != NC_NOERR || rank != 2 ||
        nc_inq_var(v->file, v->id, v->name, NULL, NULL, dimensions, NULL) != NC_NOERR)
        return false;
    for (int k = 0; k < 2; k++) v->coordinates[k] = coordinate_of(v->file, n_variables, dimensions[k]);
    if (v->coordinates[0] < 0 || v->coordinates[1] < 0) return false;
    v->lon_first = role_of(v->file, v->coordinates[0]) == LONGITUDE;
    return role_of(v->file, v->coordinates[0]) != role_of(v->file, v->coordinates[1]);
}

/* The only grid in the file or, among several, the only one with a name that elevations go by. */
static bool choose_variable(int file, struct variable *chosen, struct tsu_error *err) {
    int n_variables, grids = 0, likely = 0;
    if (!nc_ok(nc_inq_nvars(file, &n_variables), err)) return false;
    for (int id = 0; id < n_variables; id++) {
        struct variable v = {.file = file, .id = id};
        if (!is_grid(n_variables, &v)) continue;
        bool named = IS_AMONG(v.name, "elevation", "z", "altitude", "topo", "topography", "bathymetry", "depth",
                              "Band1", "rose");
        if (named || !likely) *chosen = v;
        grids++, likely += named;
    }
    if (grids == 1 || likely == 1) return true;
    return tsu_fail(err, TSU_INVALID, "",
                    "expected one two-dimensional variable over longitude and latitude, or one named elevation among "
                    "several, got %d",
                    grids);
}

/* Axes are often stored rounded. If the spacing is all but a whole number of arc seconds, it is taken to be that. */
static void undo_rounding(struct axis *axis) {
    double gaps = (double)axis->count - 1, step = round((axis->high - axis->low) / gaps * 3600) / 3600;
    if (!(fabs(axis->high - axis->low - gaps * step) < 0.1 * step)) return;
    double low = round(axis->low / step * 2) * step / 2;
    if (fabs(low - axis->low) < 0.01 * step) axis->low = low;
    axis->high = axis->low + gaps * step;
}

static bool read_axis(int file, int id, struct axis *axis, struct tsu_error *err) {
    int dimension;
    if (!nc_ok(nc_inq_vardimid(file, id, &dimension), err) || !nc_ok(nc_inq_dimlen(file, dimension, &axis->count), err))
        return false;
    size_t n = axis->count;
    if (n < 2 || n > 1000000)
        return tsu_fail(err, TSU_INVALID, "", "expected 2 to 1000000 nodes along each axis, got %zu", n);
    struct text units = text_attribute(file, id, "units");
    if (IS_AMONG(units.at, "m", "km", "meter", "meters", "metre", "metres"))
        return tsu_fail(err, TSU_INVALID, "",
                        "expected axes in degrees, got %s: a projected grid must be converted first", units.at);
    double *at = malloc(n * sizeof *at);
    if (!at) return tsu_no_memory(err, "the grid's axes");
    bool ok = nc_ok(nc_get_var_double(file, id, at), err), is_lon = role_of(file, id) == LONGITUDE;
    for (size_t k = 1; ok && is_lon && k < n; k++) /* 179, 180, -179 runs on */
        if (fabs(at[k] - at[k - 1]) > 180 && fabs(at[k]) <= 360) at[k] = at[k - 1] + tsu_wrap_deg(at[k] - at[k - 1]);
    double step = ok ? (at[n - 1] - at[0]) / (double)(n - 1) : 0;
    for (size_t k = 0; ok && k < n; k++)
        if (!(fabs(at[k] - at[0] - (double)k * step) <= 0.1 * fabs(step)))
            ok = tsu_fail(err, TSU_INVALID, "", "expected evenly spaced %s, got %g where %g should be",
                          is_lon ? "longitudes" : "latitudes", at[k], at[0] + (double)k * step);
    if (ok) {
        *axis = (struct axis){n, fmin(at[0], at[n - 1]), fmax(at[0], at[n - 1]), step < 0};
        undo_rounding(axis);
    }
    free(at);
    return ok;
}

static bool read_packing(struct variable *v, struct tsu_error *err) {
    struct text units = text_attribute(v->file, v->id, "units"), positive = text_attribute(v->file, v->id, "positive");
    double factor = IS_AMONG(units.at, "km", "kilometer", "kilometers", "kilometre", "kilometres") ? 1000 : 1;
    if (IS_AMONG(units.at, "cm", "mm", "ft", "feet", "foot", "fathom", "fathoms"))
        return tsu_fail(err, TSU_INVALID, "", "expected %s in metres or kilometres, got %s", v->name, units.at);
    if (IS_AMONG(positive.at, "down")) factor = -factor;
    v->scale = factor * number_attribute(v->file, v->id, "scale_factor", 1);
    v->offset = factor * number_attribute(v->file, v->id, "add_offset", 0);
    v->fill = number_attribute(v->file, v->id, "_FillValue", NAN);
    v->missing = number_attribute(v->file, v->id, "missing_value", NAN);
    return true;
}

static float unpack(const struct variable *v, double raw) {
    if (raw == v->fill || raw == v->missing) return NAN;
    double value = raw * v->scale + v->offset;
    return fabs(value) > 1e38 ? INFINITY : (float)value;
}

/* Reads bands of rows, each as high as the file's chunks if memory allows, so that no chunk is inflated often. */
static bool read_rows(const struct variable *v, struct tsu_grid_writer *writer, struct tsu_error *err) {
    size_t nx = v->lon.count, ny = v->lat.count, chunks[2] = {1, 1};
    int storage = NC_CONTIGUOUS;
    nc_inq_var_chunking(v->file, v->id, &storage, chunks);
    size_t chunk = storage == NC_CHUNKED && chunks[v->lon_first] ? chunks[v->lon_first] : 1;
    size_t band = chunk < 64 ? 64 / chunk * chunk : chunk, most = ((size_t)32 << 20) / nx;
    if (band > most) band = most;
    if (band < 1) band = 1;
    double *raw = malloc(band * nx * sizeof *raw);
    if (!raw) return tsu_no_memory(err, "the grid's rows");
    bool ok = true;
    for (size_t done = 0; ok && done < ny;) {
        size_t rows = v->lat.reversed ? (ny - done - 1) % band + 1 : ny - done < band ? ny - done : band;
        size_t start[2] = {0, 0}, count[2] = {nx, nx};
        start[v->lon_first] = v->lat.reversed ? ny - done - rows : done;
        count[v->lon_first] = rows;
        ok = nc_ok(nc_get_vara_double(v->file, v->id, start, count, raw), err);
        for (size_t k = 0; ok && k < rows; k++) {
            size_t j = v->lat.reversed ? rows - 1 - k : k;
            for (size_t i = 0; i < nx; i++)
                writer->row_m[v->lon.reversed ? nx - 1 - i : i] =
                    unpack(v, raw[v->lon_first ? i * rows + j : j * nx + i]);
            ok = tsu_grid_writer_put(writer, err);
        }
        done += rows;
    }
    free(raw);
    return ok;
}

static bool read_and_close(int file, struct tsu_grid_writer *writer, struct tsu_error *err) {
    struct variable v = {0};
    bool ok = choose_variable(file, &v, err) && read_axis(file, v.coordinates[!v.lon_first], &v.lon, err) &&
              read_axis(file, v.coordinates[v.lon_first], &v.lat, err) && read_packing(&v, err) &&
              tsu_grid_writer_begin(writer, (double)v.lon.count, (double)v.lat.count,
                                    (struct tsu_box){v.lon.low, v.lon.high, v.lat.low, v.lat.high}, err) &&
              read_rows(&v, writer, err);
    nc_close(file);
    return ok;
}

/* Opened by its path, a truncated classic file reads as zeros, which look like sea level. In memory the read fails. */
bool tsu_netcdf_classic_read(struct tsu_grid_input input, struct tsu_grid_writer *writer, struct tsu_error *err) {
    int file;
    return nc_ok(nc_open_mem("grid", NC_NOWRITE, input.bytes.size, (void *)input.bytes.at, &file), err) &&
           read_and_close(file, writer, err);
}

bool tsu_netcdf_4_read(struct tsu_grid_input input, struct tsu_grid_writer *writer, struct tsu_error *err) {
    int file;
    return tsu_hdf5_check_self_contained(input.path, err) && nc_ok(nc_open(input.path, NC_NOWRITE, &file), err) &&
           read_and_close(file, writer, err);
}
