#include "model/source/initial_wave.h"

#include "model/source/depth_filter.h"

#include <float.h>

static const double NEGLIGIBLE_SHARE = 0.001; /* of the largest uplift */
static const double CLIPPED_SHARE = 0.05;
static const double FURTHEST_UPLIFT_M = 4000e3; /* a half-space says nothing of the sphere beyond this */

static bool moves_no_water(struct tsu_error *err, const char *why) {
    return tsu_fail(err, TSU_INVALID, "/source", "the source moves no water: %s", why);
}

static bool open_window(struct tsu_displacement *surface, const struct tsu_bathymetry *bathymetry, struct tsu_box box,
                        struct tsu_error *err) {
    struct tsu_window window = tsu_window_of(&bathymetry->mesh.lattice, box);
    if (!window.nx) return moves_no_water(err, "it lies outside the region, or between its nodes");
    return tsu_displacement_open(surface, window, err);
}

bool tsu_source_check_inside(struct tsu_box source_box, const struct tsu_lattice *lattice, struct tsu_error *err) {
    return tsu_window_of(lattice, tsu_box_grow(source_box, tsu_largest_cell_m(lattice))).nx ||
           moves_no_water(err, "it lies outside the region");
}

bool tsu_faults_overhang(const struct tsu_fault *faults, int count, struct tsu_box region) {
    for (int f = 0; f < count; f++) {
        struct tsu_place corners[4];
        tsu_fault_corners(&faults[f], corners);
        for (int k = 0; k < 4 && faults[f].slip_m > 0; k++)
            if (!tsu_box_holds(region, corners[k].lon_deg, corners[k].lat_deg)) return true;
    }
    return false;
}

static bool from_faults(const struct tsu_scenario *scenario, const struct tsu_plan *plan,
                        const struct tsu_uplift_context *context, struct tsu_displacement *surface, bool *clipped,
                        struct tsu_error *err) {
    const struct tsu_physics *physics = context->physics;
    const struct tsu_bathymetry *bathymetry = context->bathymetry;
    int count;
    const struct tsu_fault *faults = tsu_plan_faults(plan, scenario, &count);
    double size_m = tsu_faults_size_m(faults, count);
    if (size_m == 0) return moves_no_water(err, "no fault slips");
    if (!tsu_source_check_inside(plan->source_box, &bathymetry->mesh.lattice, err)) return false;
    *clipped = tsu_faults_overhang(faults, count, tsu_mesh_region(&bathymetry->mesh));

    double least_share = physics->source_cutoff_m > 0 ? 0 : physics->source_cutoff; /* the peak is not known yet */
    double reach_m = fmin(size_m / sqrt(fmax(least_share, NEGLIGIBLE_SHARE)), FURTHEST_UPLIFT_M);
    if (physics->depth_filter) reach_m = fmax(reach_m, TSU_DEPTH_FILTER_REACH_M);
    if (physics->far_uplift) reach_m = M_PI * TSU_EARTH_RADIUS_M;
    return open_window(surface, bathymetry,
                       tsu_box_grow(plan->source_box, fmax(reach_m, tsu_largest_cell_m(&bathymetry->mesh.lattice))),
                       err) &&
           tsu_displacement_lift(surface, faults, count, context, err);
}

/* Whether the grid has a sizeable value on a node outside the region. */
static bool grid_overhangs(const struct tsu_grid *uplift, const struct tsu_mesh *mesh) {
    const struct tsu_lattice *own = &uplift->lattice;
    struct tsu_box region = tsu_box_grow(tsu_mesh_region(mesh), 1);
    double sizeable_m = CLIPPED_SHARE * fmax(-uplift->min_m, uplift->max_m);
    for (int j = 0; j < own->ny; j++)
        for (int i = 0; i < own->nx; i++)
            if (fabsf(uplift->values_m[(size_t)j * own->nx + i]) > sizeable_m &&
                !tsu_box_holds(region, tsu_lon_at(own, i), tsu_lat_at(own, j)))
                return true;
    return false;
}

/* A floor that ends where it began makes a wave only by taking its time. `timed_s` is for how long it moves in the
 * run, or NaN if its times are not used. */
static bool check_history(const struct tsu_grid *uplift, double timed_s, struct tsu_error *err) {
    if (!uplift || !uplift->n_earlier || uplift->min_m != 0 || uplift->max_m != 0) return true;
    for (size_t n = 0; n < uplift->n_earlier * tsu_nodes(&uplift->lattice); n++) {
        if (!(fabsf(uplift->earlier_m[n]) > 0)) continue;
        if (isnan(timed_s))
            return moves_no_water(err, "it ends where it began, and its earlier times need physics.rupture_timing");
        return timed_s >= 1 || moves_no_water(err, "it is back where it began within a second: check its times");
    }
    return moves_no_water(err, "it is zero everywhere, at all of its times");
}

static bool from_grid(const struct tsu_grid *uplift, bool filtered, const struct tsu_bathymetry *bathymetry,
                      struct tsu_displacement *surface, bool *clipped, struct tsu_error *err) {
    struct tsu_box box =
        tsu_grid_period(uplift) ? (struct tsu_box){-180, 180, -90, 90} : tsu_lattice_box(&uplift->lattice);
    if (filtered && tsu_window_of(&bathymetry->mesh.lattice, box).nx) box = tsu_box_grow(box, TSU_DEPTH_FILTER_REACH_M);
    *clipped = grid_overhangs(uplift, &bathymetry->mesh);
    if (!open_window(surface, bathymetry, box, err)) return false;
    struct tsu_lattice nodes = tsu_lattice_part(&bathymetry->mesh.lattice, surface->window);
    return tsu_grid_resample(uplift, &nodes, surface->height_m, err);
}

static float cutoff_of(const struct tsu_physics *physics, double peak_m) {
    double relative_m = physics->source_cutoff * peak_m, absolute_m = physics->source_cutoff_m;
    bool both = relative_m > 0 && absolute_m > 0;
    return fmaxf((float)(both ? fmin(relative_m, absolute_m) : relative_m + absolute_m), FLT_MIN);
}

/* From the floor's uplift to the sea's surface. peak_m is the largest uplift, wherever it is. */
static bool finish(struct tsu_displacement *surface, const struct tsu_physics *physics,
                   const struct tsu_bathymetry *bathymetry, double peak_m, struct tsu_error *err) {
    if (physics->depth_filter && !tsu_depth_filter(bathymetry, surface->window, surface->height_m, err)) return false;
    float cutoff_m = cutoff_of(physics, peak_m);
    tsu_displacement_trim(surface, bathymetry, cutoff_m);
    if (peak_m > 0 && peak_m < cutoff_m) return moves_no_water(err, "all of its uplift is below the cutoff");
    if (surface->largest_m > NEGLIGIBLE_SHARE * peak_m) return true;
    if (peak_m == 0) return moves_no_water(err, "it is zero everywhere");
    return moves_no_water(err,
                          physics->depth_filter
                              ? "all of its uplift is on land, outside the region, or too narrow to reach the surface"
                              : "all of its uplift is on land, or outside the region");
}

static bool reaches_edge(const struct tsu_displacement *surface, const struct tsu_mesh *mesh) {
    int nx = mesh->lattice.nx, ny = mesh->lattice.ny;
    float edge_m = 0;
    for (int i = 0; i < nx; i++)
        edge_m = fmaxf(
            edge_m, fmaxf(fabsf(tsu_displacement_at(surface, i, 0)), fabsf(tsu_displacement_at(surface, i, ny - 1))));
    for (int j = 0; j < ny && !mesh->wraps; j++)
        edge_m = fmaxf(
            edge_m, fmaxf(fabsf(tsu_displacement_at(surface, 0, j)), fabsf(tsu_displacement_at(surface, nx - 1, j))));
    return edge_m > CLIPPED_SHARE * surface->largest_m;
}

static bool copy_floor(struct tsu_initial_wave *wave, struct tsu_error *err) {
    struct tsu_window window = wave->surface.window;
    if (!tsu_displacement_open(&wave->floor, window, err)) return false;
#pragma omp parallel for
    for (int j = 0; j < window.ny; j++) {
        const float *from = wave->surface.height_m + (size_t)j * window.nx;
        float *to = wave->floor.height_m + (size_t)j * window.nx;
        for (int i = 0; i < window.nx; i++) to[i] = isnan(from[i]) ? 0 : from[i];
    }
    return true;
}

/* A driven edge starts from a flat sea. A trace of a wave along it tells travel times where the front starts. */
static bool mark_edge(enum tsu_edge edge, const struct tsu_bathymetry *bathymetry, struct tsu_displacement *surface,
                      struct tsu_error *err) {
    static const float TRACE_M = 1e-12f;
    struct tsu_window window = tsu_edge_window(&bathymetry->mesh.lattice, edge);
    if (!tsu_displacement_open(surface, window, err)) return false;
    for (int n = 0; n < window.nx * window.ny; n++) surface->height_m[n] = TRACE_M;
    tsu_displacement_trim(surface, bathymetry, TRACE_M);
    if (surface->largest_m > 0) return true;
    tsu_displacement_free(surface);
    return moves_no_water(err, "all of the edge that it drives is land");
}

bool tsu_initial_wave_make(const struct tsu_scenario *scenario, const struct tsu_plan *plan,
                           const struct tsu_grid *uplift, const struct tsu_uplift_context *context, bool keep_floor,
                           struct tsu_initial_wave *wave, struct tsu_error *err) {
    const struct tsu_bathymetry *bathymetry = context->bathymetry;
    struct tsu_displacement *surface = &wave->surface;
    *wave = (struct tsu_initial_wave){0};
    if (scenario->source.kind == TSU_BOUNDARY)
        return mark_edge(scenario->source.boundary.edge, bathymetry, surface, err);
    if (!check_history(uplift, NAN, err)) return false;
    bool ok = uplift ? from_grid(uplift, context->physics->depth_filter, bathymetry, surface, &wave->clipped, err)
                     : from_faults(scenario, plan, context, surface, &wave->clipped, err);
    double peak_m = !ok ? 0 : uplift ? fmax(-uplift->min_m, uplift->max_m) : tsu_displacement_largest_m(surface);
    if (!ok || (keep_floor && !copy_floor(wave, err)) || !finish(surface, context->physics, bathymetry, peak_m, err)) {
        tsu_initial_wave_free(wave);
        return false;
    }
    if (keep_floor) wave->floor.largest_m = (float)peak_m;
    wave->clipped = wave->clipped || reaches_edge(surface, &bathymetry->mesh);
    return true;
}

static bool motion_overhangs(struct tsu_motion motion, struct tsu_box box, const struct tsu_mesh *mesh) {
    struct tsu_box region = tsu_mesh_region(mesh);
    if (motion.grid) return grid_overhangs(motion.grid, mesh);
    return !tsu_box_holds(region, box.west_deg, box.south_deg) || !tsu_box_holds(region, box.east_deg, box.north_deg);
}

bool tsu_moving_wave_make(struct tsu_motion motion, const struct tsu_plan *plan,
                          const struct tsu_uplift_context *context, struct tsu_initial_wave *wave,
                          struct tsu_rupture *rupture, struct tsu_error *err) {
    const struct tsu_mesh *mesh = &context->bathymetry->mesh;
    struct tsu_motion_target target = {context->bathymetry, context->physics->depth_filter, false};
    *wave = (struct tsu_initial_wave){0};
    bool ok =
        check_history(motion.grid, plan->timing.end_s - plan->timing.start_s, err) &&
        tsu_source_check_inside(plan->source_box, &mesh->lattice, err) &&
        tsu_motion_stages(motion, plan->timing.most_stages, target, rupture, err) &&
        tsu_rupture_sum(rupture, &wave->surface, &wave->swept, err) &&
        tsu_motion_final_floor(motion, mesh, &wave->floor, err) &&
        (wave->swept.largest_m > NEGLIGIBLE_SHARE * wave->floor.largest_m ||
         moves_no_water(err, "all of its movement is on land, outside the region, or too narrow to reach the surface"));
    if (ok) wave->clipped = motion_overhangs(motion, plan->source_box, mesh) || reaches_edge(&wave->swept, mesh);
    if (!ok) tsu_initial_wave_free(wave), tsu_rupture_free(rupture);
    return ok;
}

void tsu_initial_wave_free(struct tsu_initial_wave *wave) {
    tsu_displacement_free(&wave->swept);
    tsu_displacement_free(&wave->surface);
    tsu_displacement_free(&wave->floor);
    wave->clipped = false;
}
