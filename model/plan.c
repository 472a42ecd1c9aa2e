#include "model/plan.h"

#include "model/geo/coarsening.h"
#include "model/geo/connectivity.h"
#include "model/scheme.h"
#include "model/source/motion.h"

static const double DEFAULT_LATITUDE_DEG = 75, HIGHEST_LATITUDE_DEG = 85;
static const double SHARE_OF_STABLE_STEP = 0.9, SHARE_WITH_DISPERSION = 0.8;
static const double MOST_STEPS = 1e9, MOST_SNAPSHOTS = 1e5;
static const double SNAPSHOT_INDEX_BYTES = 256; /* what a file spends on each, however small the mesh */

static const double SHORELINE_BYTES_PER_NODE = 1; /* generous, since few nodes are by the shore */

const struct tsu_limits tsu_default_limits = {
    .faults = 100000,
    .points = 100000,
    .model_hours = 72,
    .cell_steps = 2e14,
    .fault_node_pairs = 5e9,
    .series_samples = 1e9,
    .output_bytes = 32e9,
    .members = 10000,
    .member_points = 5e7,
    .bank_members = 1000000,
    .bank_member_points = 1e9,
};

const struct tsu_fault *tsu_plan_faults(const struct tsu_plan *plan, const struct tsu_scenario *scenario, int *count) {
    bool derived = scenario->source.kind == TSU_EARTHQUAKE;
    *count = derived ? 1 : scenario->source.n_faults;
    return derived ? &plan->earthquake_fault : scenario->source.faults;
}

/* Uplift is about half of the slip, and the greatest that has been measured was some 10 m. */
static double uplift_of_faults_m(const struct tsu_fault *faults, int count) {
    double slip_m = 0;
    for (int k = 0; k < count; k++) slip_m = fmax(slip_m, faults[k].slip_m);
    return fmin(slip_m / 2, 10);
}

static bool plan_source(const struct tsu_scenario *scenario, const struct tsu_grid *grid,
                        const struct tsu_grid *surface, struct tsu_plan *plan, struct tsu_warnings *warnings,
                        struct tsu_error *err) {
    if (scenario->source.kind == TSU_BANK)
        return tsu_fail(err, TSU_INVALID, "/source/bank", "only the daemon, which stores banks, can forecast from one");
    if (surface || scenario->source.kind == TSU_BOUNDARY) { /* a driven edge gets its own box once there is a mesh */
        plan->mw = NAN;
        plan->source_box = tsu_lattice_box(surface ? &surface->lattice : &grid->lattice);
        plan->source_wave_m =
            surface ? fmax(-surface->min_m, surface->max_m) : tsu_boundary_largest_m(&scenario->source.boundary);
        return true;
    }
    const struct tsu_source *source = &scenario->source;
    if (source->kind == TSU_LANDSLIDE) {
        plan->mw = NAN;
        plan->source_box = tsu_landslide_box(&source->landslide, 0, 1e3 * source->landslide.distance_km);
        return true;
    }
    if (source->kind == TSU_EARTHQUAKE && source->resolved) {
        plan->earthquake_fault = source->earthquake_fault;
        plan->mechanism_assumed = source->mechanism_assumed;
    } else if (source->kind == TSU_EARTHQUAKE &&
               !tsu_earthquake_fault(&source->earthquake, scenario->physics.size_by_mechanism, grid,
                                     &plan->earthquake_fault, &plan->mechanism_assumed, warnings, err)) {
        return false;
    }
    int count;
    const struct tsu_fault *faults = tsu_plan_faults(plan, scenario, &count);
    plan->mw = tsu_faults_mw(faults, count);
    plan->source_box = tsu_faults_box(faults, count);
    plan->source_wave_m = uplift_of_faults_m(faults, count);
    return true;
}

static struct tsu_box with_nests(struct tsu_box box, const struct tsu_flooding *flooding) {
    for (const struct tsu_nest *nest = flooding->nests; nest < flooding->nests + flooding->n_nests; nest++) {
        struct tsu_box own = nest->region;
        double turns_deg = 360 * round((box.west_deg + box.east_deg - own.west_deg - own.east_deg) / 720);
        box =
            (struct tsu_box){fmin(box.west_deg, own.west_deg + turns_deg), fmax(box.east_deg, own.east_deg + turns_deg),
                             fmin(box.south_deg, own.south_deg), fmax(box.north_deg, own.north_deg)};
    }
    return box;
}

/* All that a wave could reach if the whole grid were as deep as its deepest node, rounded out to whole degrees. */
static struct tsu_box reachable_region(const struct tsu_scenario *scenario, const struct tsu_grid *grid,
                                       const struct tsu_plan *plan) {
    int count;
    const struct tsu_fault *faults = tsu_plan_faults(plan, scenario, &count);
    double speed_m_s = sqrt(TSU_GRAVITY_M_S2 * fmax(-grid->min_m, scenario->physics.min_depth_m));
    struct tsu_box box =
        isnan(scenario->ensemble.box.west_deg)
            ? tsu_box_grow(plan->source_box, speed_m_s * plan->duration_s + 3 * tsu_faults_size_m(faults, count))
            : tsu_box_grow(scenario->ensemble.box, speed_m_s * plan->duration_s);
    box = with_nests(box, &scenario->flooding);
    box = (struct tsu_box){floor(box.west_deg) - 1, ceil(box.east_deg) + 1,
                           fmax(floor(box.south_deg) - 1, -DEFAULT_LATITUDE_DEG),
                           fmin(ceil(box.north_deg) + 1, DEFAULT_LATITUDE_DEG)};
    return tsu_box_is_ring(box) ? (struct tsu_box){-180, 180, box.south_deg, box.north_deg} : box;
}

static double round_down(double value, double origin, double step) {
    double over = value - origin - step * floor((value - origin) / step + 1e-6);
    return over > 1e-6 ? value - over : value;
}

/* Moves the south-west corner out to a corner of the blocks of the widest default region. Every duration then has the
 * same nodes and blocks, and so the same travel times. */
static struct tsu_box align_region(const struct tsu_grid *grid, double resolution_arcmin, struct tsu_box box) {
    struct tsu_box widest = {-180, 180, -DEFAULT_LATITUDE_DEG, DEFAULT_LATITUDE_DEG};
    struct tsu_mesh all;
    if (!tsu_mesh_cut(grid, widest, resolution_arcmin, &all, &(bool){false}, &(struct tsu_error){0})) return box;
    int block = tsu_connectivity_block(grid, &all.lattice);
    double origin_deg = all.lattice.west_deg + 360 * floor((box.west_deg - all.lattice.west_deg) / 360);
    if (!tsu_box_is_ring(box))
        box.west_deg = fmax(round_down(box.west_deg, origin_deg, block * all.lattice.dlon_deg), box.east_deg - 360);
    if (box.south_deg > all.lattice.south_deg)
        box.south_deg = round_down(box.south_deg, all.lattice.south_deg, block * all.lattice.dlat_deg);
    return box;
}

static bool plan_mesh(const struct tsu_scenario *scenario, const struct tsu_grid *grid, struct tsu_plan *plan,
                      struct tsu_warnings *warnings, struct tsu_error *err) {
    bool given = !isnan(scenario->region.west_deg), clipped;
    struct tsu_box region =
        given ? scenario->region
              : align_region(grid, scenario->resolution_arcmin, reachable_region(scenario, grid, plan));
    if (given && (region.north_deg > HIGHEST_LATITUDE_DEG || region.south_deg < -HIGHEST_LATITUDE_DEG))
        return tsu_fail(err, TSU_INVALID, region.north_deg > HIGHEST_LATITUDE_DEG ? "/region/north" : "/region/south",
                        "expected a region within %g degrees of the equator, got %g to %g: nearer the poles the stable "
                        "step shrinks to nothing",
                        HIGHEST_LATITUDE_DEG, region.south_deg, region.north_deg);
    if (!tsu_mesh_cut(grid, region, scenario->resolution_arcmin, &plan->mesh, &clipped, err))
        return given ? false : tsu_fail_within(err, "too little of the grid is within the source's reach: ");
    plan->mesh.averaged = scenario->physics.coarsening == TSU_AVERAGE && tsu_is_coarser(&plan->mesh.lattice, grid);
    if (given && clipped) {
        struct tsu_box box = tsu_mesh_region(&plan->mesh);
        tsu_warn(warnings, "region_clipped", "/region",
                 "the grid ends inside the region, so the run covers only %g to %g east and %g to %g north",
                 box.west_deg, box.east_deg, box.south_deg, box.north_deg);
    }
    if (scenario->source.kind != TSU_BOUNDARY) return true;
    const struct tsu_lattice *lattice = &plan->mesh.lattice;
    struct tsu_lattice edge = tsu_lattice_part(lattice, tsu_edge_window(lattice, scenario->source.boundary.edge));
    plan->source_box = tsu_lattice_box(&edge);
    return !plan->mesh.wraps || scenario->source.boundary.edge >= TSU_SOUTH ||
           tsu_fail(err, TSU_INVALID, "/source/boundary/edge",
                    "the region goes round the Earth, so it has no such edge");
}

/* How long the region's fastest wave takes from corner to corner. */
static double crossing_s(const struct tsu_scenario *scenario, const struct tsu_grid *grid,
                         const struct tsu_mesh *mesh) {
    struct tsu_box box = tsu_lattice_box(&mesh->lattice);
    double depth_m = 0, across = cos((box.south_deg + box.north_deg) / 2 * TSU_RAD_PER_DEG);
    double diagonal_deg = hypot(across * (box.east_deg - box.west_deg), box.north_deg - box.south_deg);
    for (int j = 0; j < mesh->lattice.ny; j++)
        depth_m = fmax(depth_m, tsu_outer_sea_level_m(scenario) - tsu_bathymetry_lowest_m(grid, mesh, j));
    return depth_m > 0 ? diagonal_deg * TSU_RAD_PER_DEG * TSU_EARTH_RADIUS_M / sqrt(TSU_GRAVITY_M_S2 * depth_m) : 0;
}

/* An open duration completes the places that the front reaches within three crossings. A plane beach takes two. */
static void plan_driven_edge(const struct tsu_scenario *scenario, const struct tsu_grid *grid, struct tsu_plan *plan) {
    const struct tsu_boundary *boundary = &scenario->source.boundary;
    double end_s = boundary->time_s[boundary->count - 1], across_s = crossing_s(scenario, grid, &plan->mesh);
    plan->driven_s = end_s + fmin(2 * across_s, TSU_COMPLETE_AFTER_S);
    if (isnan(scenario->duration_min))
        plan->duration_s = fmin(ceil(plan->driven_s + 3 * across_s), fmax(end_s, plan->duration_s));
}

struct steps {
    double stable_s, usual_s;
};

/* Dispersion's oscillator is weak in water that is near the limit. That matters where the cells are too small to
 * disperse much themselves. */
static double usual_share(const struct tsu_scheme *scheme, double depth_m, double dx_m, double dy_m) {
    bool fine = sqrt((dx_m * dx_m + dy_m * dy_m) / 2) < 1.25 * depth_m;
    return scheme->dispersive && fine ? SHARE_WITH_DISPERSION : SHARE_OF_STABLE_STEP;
}

/* The least of the steps at the deepest node of each row; infinite if there is no water. */
static struct steps steps_of(const struct tsu_scenario *scenario, const struct tsu_grid *grid,
                             const struct tsu_plan *plan) {
    const struct tsu_lattice *lattice = &plan->mesh.lattice;
    const struct tsu_physics *physics = &scenario->physics;
    const struct tsu_scheme *scheme = tsu_scheme_of(physics);
    double per_deg_m = physics->earth_radius_km * 1e3 * TSU_RAD_PER_DEG, dy = per_deg_m * lattice->dlat_deg;
    double wave_m = scheme->linear ? 0 : tsu_plan_wave_m(plan, scenario, lattice);
    struct steps steps = {INFINITY, INFINITY};
    for (int j = 0; j < lattice->ny; j++) {
        double depth_m = tsu_outer_sea_level_m(scenario) - tsu_bathymetry_lowest_m(grid, &plan->mesh, j);
        if (!(depth_m > 0)) continue;
        double dx = per_deg_m * lattice->dlon_deg * cos(tsu_lat_at(lattice, j) * TSU_RAD_PER_DEG);
        double stable_s = scheme->stable_step_s(fmax(depth_m, physics->min_depth_m), dx, dy);
        steps.stable_s = fmin(steps.stable_s, stable_s);
        steps.usual_s = fmin(steps.usual_s, scheme->linear ? usual_share(scheme, depth_m, dx, dy) * stable_s
                                                           : tsu_flood_step_s(depth_m, wave_m, dx, dy));
    }
    return steps;
}

static bool plan_time(const struct tsu_scenario *scenario, const struct tsu_grid *grid, struct tsu_plan *plan,
                      struct tsu_error *err) {
    struct steps limits = steps_of(scenario, grid, plan);
    double stable_s = limits.stable_s, asked_s = scenario->physics.time_step_s;
    if (asked_s > stable_s)
        return tsu_fail(err, TSU_INVALID, "/physics/time_step_s",
                        "expected a step of at most %.3f s, the stable limit of this region and grid, got %g",
                        floor(stable_s * 1e3) / 1e3, asked_s);
    /* A region with no water has no limit; its run fails when the source is found to move none. */
    plan->time_step_s = isnan(asked_s) ? fmin(limits.usual_s, 3600) : asked_s;
    double steps = fmax(ceil(plan->duration_s / plan->time_step_s - 1e-9), 1);
    if (steps > MOST_STEPS)
        return tsu_fail(err, TSU_INVALID, "/physics/time_step_s", "expected at most %g steps, got %g of %g s",
                        MOST_STEPS, steps, plan->time_step_s);
    plan->steps = (int)steps;
    plan->samples = (int)floor(plan->duration_s / scenario->output.series_interval_s + 1e-9) + 1;
    return true;
}

static bool plan_snapshots(double interval_min, struct tsu_plan *plan, struct tsu_warnings *warnings,
                           struct tsu_error *err) {
    if (interval_min == 0) return true;
    double interval_s = fmax(60 * interval_min, plan->time_step_s);
    double count = floor(plan->duration_s / interval_s + 1e-9) + 1;
    if (count > MOST_SNAPSHOTS)
        return tsu_fail(err, TSU_INVALID, "/output/snapshot_interval_min",
                        "expected at most %.0f snapshots, got %.0f: use a longer interval", MOST_SNAPSHOTS, count);
    if (interval_s > 60 * interval_min + 1e-9)
        tsu_warn(warnings, "snapshots_every_step", "/output/snapshot_interval_min",
                 "the time step of %.3g s is longer than the snapshots' interval, so there is one at every step",
                 plan->time_step_s);
    plan->snapshots = (int)count;
    plan->steps_per_snapshot = interval_s / plan->time_step_s;
    return true;
}

static void plan_terms(const struct tsu_scenario *scenario, const struct tsu_grid *surface, struct tsu_plan *plan,
                       struct tsu_warnings *warnings) {
    const struct tsu_physics *physics = &scenario->physics;
    int count;
    const struct tsu_fault *faults = tsu_plan_faults(plan, scenario, &count);
    struct tsu_rupture_span timing = tsu_rupture_span_of(faults, count, &plan->mesh.lattice);
    struct tsu_motion motion = tsu_motion_of(scenario, surface);
    if (tsu_moves(motion)) timing = tsu_motion_span(motion, &plan->mesh.lattice, warnings);
    if (tsu_moves(motion) || (timing.most_stages && physics->rupture_timing)) {
        double samples = ceil((timing.end_s + plan->time_step_s) / scenario->output.series_interval_s) + 1;
        plan->timing = timing;
        plan->ground_samples = (int)fmin(samples, plan->samples);
        if (timing.end_s > plan->duration_s)
            tsu_warn(warnings, "source_outlasts_run", "/duration_min",
                     "the floor moves until %.4g min after the origin time, but the run ends at %.4g min, so some or "
                     "all of the wave is missing and no point is complete: use a longer duration",
                     timing.end_s / 60, plan->duration_s / 60);
    } else if (timing.most_stages) {
        tsu_warn(warnings, "rupture_timing_ignored", "/physics/rupture_timing",
                 "rupture and rise times are not used: all slip is instant");
    } else if (surface && surface->n_earlier) {
        tsu_warn(warnings, "rupture_timing_ignored", "/physics/rupture_timing",
                 "the grid's times are not used: its last uplift is instant");
    }
    if (physics->dispersion && physics->equations == TSU_NONLINEAR)
        tsu_warn(warnings, "dispersion_ignored", "/physics/dispersion", "the nonlinear equations have no dispersion");
    if (physics->damping_per_s > 0 && physics->damping_from == TSU_FROM_ORIGIN)
        tsu_warn(
            warnings, "first_wave_damped", "/physics/damping_from",
            "damping from the origin time halves the first wave every %.3g hours, so distant heights may be too low",
            2 * M_LN2 / physics->damping_per_s / 3600);
}

/* Okada is evaluated at the nodes over and beside a fault, and at a few hundred places per doubling of distance. */
double tsu_fault_node_pairs(const struct tsu_fault *faults, int count, const struct tsu_lattice *lattice,
                            const struct tsu_rupture_span *timing) {
    double per_deg_km = TSU_EARTH_RADIUS_M / 1e3 * TSU_RAD_PER_DEG, pairs = 0;
    for (int i = 0; i < count; i++) {
        double cell_km2 = per_deg_km * per_deg_km * lattice->dlon_deg * lattice->dlat_deg *
                          fmax(cos(faults[i].lat * TSU_RAD_PER_DEG), 0.05);
        pairs += 12000 + fmin(faults[i].length_km * faults[i].width_km / cell_km2, (double)tsu_nodes(lattice));
    }
    return pairs * (timing->most_stages > 2 ? 2 : 1);
}

/* Two cells. A mesh that is finer than its grid knows the shore no better than the grid does. */
static double usual_snap_km(const struct tsu_physics *physics, double cell_km, const struct tsu_grid *grid) {
    double stored_km =
        fmax(grid->lattice.dlon_deg, grid->lattice.dlat_deg) * TSU_RAD_PER_DEG * physics->earth_radius_km;
    if (physics->coastal_height == TSU_FROM_STRETCH) cell_km = fmax(cell_km, stored_km);
    return tsu_default_snap_km(cell_km);
}

bool tsu_plan_make(const struct tsu_scenario *scenario, const struct tsu_grid *grid, const struct tsu_grid *surface,
                   int n_pois, struct tsu_plan *plan, struct tsu_warnings *warnings, struct tsu_error *err) {
    *plan = (struct tsu_plan){.floods = tsu_scenario_floods(scenario)};
    plan->duration_s = 60 * (isnan(scenario->duration_min) ? tsu_longest_open_min(scenario) : scenario->duration_min);
    if (!plan_source(scenario, grid, surface, plan, warnings, err) || !plan_mesh(scenario, grid, plan, warnings, err))
        return false;
    if (scenario->source.kind == TSU_BOUNDARY) plan_driven_edge(scenario, grid, plan);
    if (!plan_time(scenario, grid, plan, err) ||
        !plan_snapshots(scenario->output.snapshot_interval_min, plan, warnings, err))
        return false;
    plan_terms(scenario, surface, plan, warnings);
    const struct tsu_lattice *lattice = &plan->mesh.lattice;
    double cell_km = fmax(lattice->dlon_deg, lattice->dlat_deg) * TSU_RAD_PER_DEG * scenario->physics.earth_radius_km;
    plan->snap_km = isnan(scenario->snap_km) ? usual_snap_km(&scenario->physics, cell_km, grid) : scenario->snap_km;

    int n_faults;
    const struct tsu_fault *faults = tsu_plan_faults(plan, scenario, &n_faults);
    double size_km = tsu_faults_size_m(faults, n_faults) / 1e3;
    if (scenario->source.kind == TSU_LANDSLIDE)
        size_km = fmin(scenario->source.landslide.length_km, scenario->source.landslide.width_km);
    plan->source_unresolved = size_km > 0 && size_km < 3 * cell_km;
    if (plan->source_unresolved)
        tsu_warn(
            warnings, "source_unresolved", "/resolution_arcmin",
            "the source is about %.3g km across and a cell %.3g km, so heights may be far too low: use a finer grid",
            size_km, cell_km);
    double nodes = (double)tsu_nodes(lattice), series_bytes = 4.0 * plan->samples * n_pois;
    plan->cell_steps = nodes * plan->steps;
    plan->fault_node_pairs = tsu_fault_node_pairs(faults, n_faults, lattice, &plan->timing);
    plan->memory_bytes =
        tsu_scheme_bytes(tsu_scheme_of(&scenario->physics), lattice, scenario->resources.precision, n_pois) +
        plan->timing.bytes;
    plan->output_bytes = 2 * series_bytes + 4.0 * plan->ground_samples * n_pois +
                         (scenario->output.fields ? 16 * nodes : 0) +
                         (scenario->output.shoreline ? SHORELINE_BYTES_PER_NODE * nodes : 0) +
                         plan->snapshots * (4 * nodes + SNAPSHOT_INDEX_BYTES);
    return true;
}

bool tsu_plan_check(const struct tsu_plan *plan, int n_pois, const struct tsu_limits *limits, struct tsu_error *err) {
    const struct {
        double asked, allowed;
        const char *what, *pointer, *advice;
    } costs[] = {
        {plan->duration_s / 3600 - 1e-9, limits->model_hours, "model hours", "/duration_min", "shorten the run"},
        {plan->cell_steps, limits->cell_steps, "cell-steps", "",
         plan->members ? "use fewer members, a coarser grid, a smaller region or a shorter run"
                       : "use a coarser grid, a smaller region or a shorter run"},
        {(double)plan->members * n_pois, limits->member_points, "members times points", "/ensemble",
         "use fewer of either"},
        {plan->fault_node_pairs, limits->fault_node_pairs, "fault-node pairs", "/source",
         "use fewer or smaller faults, or a coarser grid"},
        /* A member's series are held in memory, and so are those of points that can flood. */
        {(double)plan->samples * n_pois, limits->series_samples / (plan->members || plan->floods ? 10 : 1),
         "series samples", "/output/series_interval_s", "use a longer interval or fewer points"},
        {plan->output_bytes, limits->output_bytes, "bytes of output", "/output",
         plan->members ? "use fewer members or a longer series interval, or turn fields off"
                       : "use fewer nodes or snapshots, or turn fields off"},
    };
    for (size_t i = 0; i < TSU_COUNT(costs); i++)
        if (costs[i].asked > costs[i].allowed)
            return tsu_fail(err, TSU_INVALID, costs[i].pointer, "the job needs %.6g %s and the limit is %.6g: %s",
                            costs[i].asked, costs[i].what, costs[i].allowed, costs[i].advice);
    return true;
}

void tsu_plan_fill_defaults(const struct tsu_plan *plan, struct tsu_scenario *scenario) {
    scenario->snap_km = plan->snap_km;
    /* A slip model knows more than a matrix does, and the older presets keep their levels. */
    if (!scenario->rules.given && scenario->source.kind == TSU_EARTHQUAKE && !scenario->ensemble.listed &&
        scenario->physics.coastal_height == TSU_FROM_STRETCH)
        scenario->rules = tsu_default_rules(&scenario->levels);
    if (scenario->source.kind == TSU_LANDSLIDE && !scenario->physics.depth_filter_given)
        scenario->physics.depth_filter = true;
    if (scenario->source.kind == TSU_SURFACE && !scenario->physics.depth_filter_given)
        scenario->physics.depth_filter = false; /* a grid may be of the sea's surface already */
    if (scenario->source.kind == TSU_BOUNDARY && isnan(scenario->duration_min))
        scenario->duration_min = plan->duration_s / 60;
    if (isnan(scenario->region.west_deg)) {
        if (isnan(scenario->duration_min)) return;
        scenario->region = tsu_mesh_region(&plan->mesh);
    }
    scenario->physics.time_step_s = plan->time_step_s;
}
