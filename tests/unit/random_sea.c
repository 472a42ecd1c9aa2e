#include "tests/unit/random_sea.h"

#include "tests/unit/support.h"

#include <stdlib.h>

/* Deep rough water, with round islands, a wall with a gap, and specks of land. */
static void make_coasts(struct tsu_bathymetry *bathymetry) {
    int nx = bathymetry->mesh.lattice.nx, ny = bathymetry->mesh.lattice.ny, wall = random_int(0, 2 * nx),
        gap = random_int(0, ny);
    double speckle = random_int(0, 1) ? 0.03 : 0, islands[4][3];
    for (int k = 0; k < 4; k++)
        islands[k][0] = random_between(0, nx), islands[k][1] = random_between(0, ny),
        islands[k][2] = random_between(0, 0.3 * tsu_min(nx, ny));
    bathymetry->depth_m = must_allocate(tsu_nodes(&bathymetry->mesh.lattice), sizeof(float));
    for (int j = 0; j < ny; j++) {
        for (int i = 0; i < nx; i++) {
            bool land = random_between(0, 1) < speckle || (i == wall && abs(j - gap) > 1);
            for (int k = 0; k < 4; k++) land |= hypot(i - islands[k][0], j - islands[k][1]) < islands[k][2];
            bathymetry->depth_m[j * nx + i] = land ? 0 : (float)(random_int(0, 30) ? random_between(3000, 6000) : 10);
        }
    }
}

static struct tsu_displacement make_surface(struct tsu_bathymetry *bathymetry, int widest) {
    int nx = bathymetry->mesh.lattice.nx, ny = bathymetry->mesh.lattice.ny;
    struct tsu_window at = {.i0 = random_int(0, 3) ? random_int(0, nx - 1) : (nx - 1) * random_int(0, 1)};
    at.j0 = random_int(0, ny - 1);
    at.nx = random_int(1, tsu_min(nx - at.i0, widest)), at.ny = random_int(1, tsu_min(ny - at.j0, widest));
    struct tsu_displacement surface = {at, must_allocate((size_t)at.nx * at.ny, sizeof(float)), 2};
    bathymetry->depth_m[at.j0 * nx + at.i0] = 4000;
    for (int n = 0; n < at.nx * at.ny; n++)
        if (tsu_bathymetry_depth_m(bathymetry, at.i0 + n % at.nx, at.j0 + n / at.nx) > 0)
            surface.height_m[n] = (float)random_between(-1, 2);
    return surface;
}

/* Lifts that are sudden or slow, in water that is still asleep; damping at every step up to every 96th. */
void add_terms(struct random_sea *sea) {
    struct tsu_domain_spec *spec = &sea->spec;
    const struct tsu_lattice *lattice = &sea->bathymetry.mesh.lattice;
    double duration_s = sea->steps * spec->time_step_s;
    spec->slowing = tsu_slowing_of(random_int(0, 1), true);
    spec->terms = sea->terms;
    spec->n_terms = random_int(0, 3);
    for (struct tsu_term *lift = sea->terms; lift < sea->terms + spec->n_terms; lift++) {
        struct tsu_displacement surface = make_surface(&sea->bathymetry, random_int(0, 1) ? 5 : 150);
        *lift = (struct tsu_term){.kind = TSU_LIFT_TERM, .map = {surface.window, 1, surface.height_m}};
        lift->start_s = random_int(0, 3) ? random_between(0, duration_s) : 0;
        lift->end_s = lift->start_s + (random_int(0, 2) ? random_between(0, 0.2 * duration_s) : 0);
    }
    if (spec->n_terms && random_int(0, 1)) tsu_displacement_free(&sea->surface);
    if (!random_int(0, 3)) return;
    struct tsu_term *damping = &sea->terms[spec->n_terms++];
    *damping = (struct tsu_term){.kind = TSU_DAMPING_TERM,
                                 .map.side = lattice->nx + lattice->ny,
                                 .per_s = 0.01 / (exp(random_between(-0.5, 4.8)) * spec->time_step_s)};
    if (random_int(0, 2) == 0) return;
    int side = random_int(1, 9), across = tsu_div_up(lattice->nx, side), up = tsu_div_up(lattice->ny, side);
    float *from_s = must_allocate((size_t)across * up, sizeof(float));
    for (int b = 0; b < across * up; b++) from_s[b] = (float)random_between(0, duration_s);
    damping->map = (struct tsu_term_map){{0, 0, across, up}, side, from_s};
}

static void fill_sea(struct random_sea *sea, int nx, int ny, bool has_gauges) {
    bool wraps = random_int(0, 2) == 0;
    double dlon = wraps ? 360.0 / nx : random_between(0.03, 0.3),
           dlat = random_between(0.1, 0.25) * fmin(300.0 / ny, 1);
    *sea = (struct random_sea){
        .bathymetry.mesh = {{nx, ny, -180, random_between(-60, 60 - ny * dlat), dlon, dlat}, wraps, false},
        .steps = random_int(1, 170)};
    make_coasts(&sea->bathymetry);

    sea->surface = make_surface(&sea->bathymetry, 30);
    struct tsu_window at = sea->surface.window;

    int n_gauges = has_gauges ? (int)TSU_COUNT(sea->gauges) : 0;
    for (int g = 0; g < n_gauges; g++) /* half of them crowd round the source, so some share a node */
        sea->gauges[g] = g % 2 ? (struct tsu_node){random_int(0, nx - 1), random_int(0, ny - 1)}
                               : (struct tsu_node){tsu_min(at.i0 + random_int(0, 6), nx - 1),
                                                   tsu_min(at.j0 + random_int(0, 6), ny - 1)};
    double per_deg_m = 6371e3 * TSU_RAD_PER_DEG;
    double stable_s = 1 / (sqrt(9.81 * 6000) * hypot(2 / (dlon * per_deg_m), 1 / (dlat * per_deg_m)));
    sea->spec = (struct tsu_domain_spec){.bathymetry = &sea->bathymetry,
                                         .surface = &sea->surface,
                                         .radius_m = 6371e3,
                                         .time_step_s = 0.95 * stable_s,
                                         .arrival_threshold_m = 0.002,
                                         .scheme = &tsu_schemes[random_int(0, 1)],
                                         .precision = random_int(0, 3) ? TSU_SINGLE : TSU_DOUBLE,
                                         .gauges = sea->gauges,
                                         .n_gauges = n_gauges,
                                         .n_partitions = 1,
                                         .cards = sea->cards};
}

void make_sea(struct random_sea *sea, uint64_t seed) {
    seed_random(seed);
    /* Tiny meshes, sizes beside a multiple of some backend's tile, and any size. */
    static const int widths[] = {96, 104, 112, 120, 224}, heights[] = {96, 88, 68, 64, 48, 40};
    int kind = (int)(seed % 6), nx = random_int(100, 520), ny = random_int(60, 260);
    if (kind == 0) nx = random_int(3, 20), ny = random_int(3, 100);
    if (kind == 1)
        nx = widths[random_int(0, 4)] * 2 + random_int(-1, 2), ny = heights[random_int(0, 5)] * 2 + random_int(-1, 2);
    fill_sea(sea, nx, ny, seed % 5);
}

void make_large_sea(struct random_sea *sea) {
    const int nx = 3001, ny = 3203;
    seed_random(1);
    fill_sea(sea, nx, ny, true);
    tsu_displacement_free(&sea->surface);
    sea->surface = (struct tsu_displacement){{0, 0, nx, ny}, must_allocate((size_t)nx * ny, sizeof(float)), 2};
    for (int n = 0; n < nx * ny; n += random_int(1, 2000))
        if (sea->bathymetry.depth_m[n] > 0) sea->surface.height_m[n] = (float)random_between(-1, 2);
}

/* The grid disperses more than water does unless its cells are about as small as the depth, so the Earth shrinks. */
void add_dispersion(struct random_sea *sea) {
    double shrunk = exp(random_between(1, 4));
    sea->spec.scheme = tsu_scheme_of(&(struct tsu_physics){.coriolis = sea->spec.scheme->coriolis, .dispersion = true});
    sea->spec.radius_m /= shrunk;
    sea->spec.time_step_s /= shrunk;
}

void free_sea(struct random_sea *sea) {
    tsu_bathymetry_free(&sea->bathymetry);
    tsu_displacement_free(&sea->surface);
    for (int k = 0; k < sea->spec.n_terms; k++) free((void *)sea->terms[k].map.values);
}

struct results new_results(const struct random_sea *sea) {
    size_t nodes = tsu_nodes(&sea->bathymetry.mesh.lattice);
    float *gauge_m = must_allocate((size_t)sea->steps * sea->spec.n_gauges, sizeof(float));
    return (struct results){
        .arrays = {must_allocate(nodes, 4), must_allocate(nodes, 4), must_allocate(nodes, 4), gauge_m},
        .next_row = gauge_m,
        .n_gauges = sea->spec.n_gauges};
}

void free_results(struct results *r) {
    free(r->arrays.height_m);
    free(r->arrays.max_m);
    free(r->arrays.arrival);
    free(r->arrays.gauge_m);
}

static bool take_steps(void *context, const float *height_m, int n_steps, struct tsu_error *unused) {
    (void)unused;
    struct results *r = context;
    for (int step = 0; step < n_steps; step++)
        for (int g = 0; g < r->n_gauges; g++)
            *r->next_row++ = height_m[step * r->status.n_columns + r->status.columns[g]];
    return true;
}

bool advance_to(struct tsu_domain *domain, int step, struct results *r) {
    r->status = tsu_domain_status(domain);
    return tsu_domain_advance(domain, step, (struct tsu_step_sink){.take = take_steps, .context = r}, &err);
}

bool read_grids(const struct random_sea *sea, struct tsu_domain *domain, struct results *r) {
    int nx = sea->bathymetry.mesh.lattice.nx, ny = sea->bathymetry.mesh.lattice.ny;
    struct tsu_field height = tsu_field_of_array(r->arrays.height_m, nx, ny, TSU_FLOAT32);
    struct tsu_field maximum = tsu_field_of_array(r->arrays.max_m, nx, ny, TSU_FLOAT32);
    struct tsu_field arrival = tsu_field_of_array(r->arrays.arrival, nx, ny, TSU_INT32);
    return tsu_domain_read(domain, TSU_HEIGHT_M, &height, &err) &&
           tsu_domain_read(domain, TSU_MAX_HEIGHT_M, &maximum, &err) &&
           tsu_domain_read(domain, TSU_ARRIVAL_STEP, &arrival, &err);
}

void compare(const struct random_sea *sea, const struct results *got, const struct results *wanted, uint64_t seed) {
    const struct tsu_domain_spec *spec = &sea->spec;
    int nx = sea->bathymetry.mesh.lattice.nx;
    for (int n = 0; n < nx * sea->bathymetry.mesh.lattice.ny; n++)
        check_that(
            got->arrays.height_m[n] == wanted->arrays.height_m[n] && got->arrays.max_m[n] == wanted->arrays.max_m[n] &&
                (sea->bathymetry.depth_m[n] == 0 || got->arrays.arrival[n] == wanted->arrays.arrival[n]),
            "seed %d, %d partitions, kernel %d, node %d %d: height %a not %a, max %a not %a, or arrival %d not %d",
            (int)seed, spec->n_partitions, spec->kernel_rank, n % nx, n / nx, got->arrays.height_m[n],
            wanted->arrays.height_m[n], got->arrays.max_m[n], wanted->arrays.max_m[n], got->arrays.arrival[n],
            wanted->arrays.arrival[n]);
    for (int k = 0; k < sea->steps * spec->n_gauges; k++)
        check_that(got->arrays.gauge_m[k] == wanted->arrays.gauge_m[k], "seed %d: gauge %d differs at step %d",
                   (int)seed, k % spec->n_gauges, k / spec->n_gauges + 1);
}
