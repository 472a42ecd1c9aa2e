#include "simulation/case.h"

#include "base/heartbeat.h"
#include "model/flood/planner.h"
#include "model/source/inland.h"
#include <stdlib.h>
#include <string.h>

/* The daemon gave the plan's warnings when the job was submitted. */
static bool plan(struct tsu_case *c, const struct tsu_case_inputs *in, struct tsu_error *err) {
    const struct tsu_grid *uplift = c->scenario.source.kind == TSU_SURFACE ? in->uplift : NULL;
    struct tsu_warnings given = {0};
    return tsu_plan_make(&c->scenario, in->grid, uplift, c->scenario.pois.count, &c->plan, &given, err) &&
           tsu_plan_flooding(&c->scenario, in->flood_grids, c->scenario.pois.count, &c->plan, &given, err);
}

static void forget_travel_times(struct tsu_case *c) {
    free(c->completion.complete_s);
    c->completion = (struct tsu_completion_map){0};
    tsu_travel_map_free(&c->travel);
}

/* Lays the bathymetry and the source on the plan's mesh, in place of any earlier ones. */
static bool lay_source(struct tsu_case *c, const struct tsu_case_inputs *in, struct tsu_error *err) {
    const struct tsu_cached_bathymetry *cached =
        in->bathymetry
            ? in->bathymetry
            : tsu_bathymetry_cache_get(in->cache, in->grid_path, in->grid, &c->plan.mesh,
                                       c->scenario.physics.min_depth_m, tsu_outer_sea_level_m(&c->scenario), err);
    if (!cached) return false;
    c->bathymetry = &cached->bathymetry;
    c->connectivity = &cached->connectivity;
    c->bathymetry_stamp = cached->stamp;
    c->warnings.count = 0;
    forget_travel_times(c);
    tsu_initial_wave_free(&c->wave);
    tsu_rupture_free(&c->rupture);
    struct tsu_uplift_context context = {&c->scenario.physics, c->bathymetry, in->engine};
    const struct tsu_grid *uplift = c->scenario.source.kind == TSU_SURFACE ? in->uplift : NULL;
    struct tsu_motion motion = tsu_motion_of(&c->scenario, uplift);
    bool moves = tsu_moves(motion) ? tsu_moving_wave_make(motion, &c->plan, &context, &c->wave, &c->rupture, err)
                                   : tsu_initial_wave_make(&c->scenario, &c->plan, uplift, &context,
                                                           !in->sites || c->plan.floods, &c->wave, err);
    if (!moves && err->code != TSU_INVALID) return false;
    if (!moves && c->scenario.flooding.n_nests)
        tsu_error_prefix(err->message, sizeof err->message,
                         "the outer grid must be fine enough to hold a source that lies in a nest; on that grid ");
    c->inland = !tsu_source_is_box(&c->scenario.source) &&
                tsu_source_is_inland(&c->scenario, &c->plan, c->bathymetry, &c->wave.surface);
    c->calm = !moves && in->may_be_calm;
    return moves || c->calm || c->inland;
}

bool tsu_find_stretches(const struct tsu_scenario *scenario, const struct tsu_bathymetry *bathymetry,
                        const struct tsu_site *sites, struct tsu_stretch *stretches, struct tsu_error *err) {
    bool around = scenario->physics.coastal_height == TSU_FROM_STRETCH;
    const struct tsu_pois *pois = &scenario->pois;
#pragma omp parallel for schedule(dynamic, 16) if (around && pois->count > 64)
    for (int p = 0; p < pois->count; p++) {
        const struct tsu_site *site = &sites[p];
        stretches[p].count = 0;
        if (site->status == TSU_SITE_OK && tsu_heartbeat())
            stretches[p] = (around && pois->items[p].coastal ? tsu_stretch_around
                                                             : tsu_stretch_of_node)(bathymetry, site->i, site->j);
    }
    return tsu_check_cancelled(err);
}

static bool place_pois(struct tsu_case *c, const struct tsu_case_inputs *in, struct tsu_error *err) {
    if (in->sites) {
        memcpy(c->sites, in->sites, (size_t)c->scenario.pois.count * sizeof *c->sites);
        if (in->stretches) memcpy(c->stretches, in->stretches, (size_t)c->scenario.pois.count * sizeof *c->stretches);
        return in->stretches || tsu_find_stretches(&c->scenario, c->bathymetry, c->sites, c->stretches, err);
    }
    struct tsu_areas areas = tsu_areas_of(&c->scenario, &c->plan);
    bool *floods = tsu_points_in_areas(&areas, &c->scenario.pois, err);
    if (!floods) return false;
    struct tsu_snap snap = {c->plan.snap_km, c->scenario.snap_min_depth_m, c->scenario.snap_max_depth_m, floods};
    bool ok = tsu_place_pois(&c->scenario.pois, c->bathymetry, c->connectivity, tsu_wave_origin(&c->wave), snap,
                             c->sites, &c->warnings, err) &&
              tsu_find_stretches(&c->scenario, c->bathymetry, c->sites, c->stretches, err);
    free(floods);
    return ok;
}

static bool lay_out(struct tsu_case *c, const struct tsu_case_inputs *in, struct tsu_error *err) {
    if (!lay_source(c, in, err)) return false;
    if (c->inland) tsu_warn_inland(&c->scenario, &c->plan, &c->warnings);
    if (c->wave.clipped && !c->inland)
        tsu_warn(&c->warnings, "source_clipped", "/region",
                 "part of the source lies outside the region and is left out, so heights may be too low");
    return place_pois(c, in, err);
}

static bool damping_follows_front(const struct tsu_physics *physics) {
    return physics->damping_per_s > 0 && physics->damping_from == TSU_FROM_COMPLETE;
}

struct tsu_front tsu_front_of(const struct tsu_physics *physics, const struct tsu_displacement *surface,
                              double start_s) {
    return (struct tsu_front){surface, start_s, physics->earth_radius_km * 1e3,
                              tsu_slowing_of(physics->compressibility, physics->elastic_loading)};
}

struct tsu_front tsu_case_front(const struct tsu_case *c, const struct tsu_displacement *surface) {
    return tsu_front_of(&c->scenario.physics, surface, c->plan.timing.start_s);
}

static bool march(const struct tsu_case *c, struct tsu_travel_map *map, struct tsu_site *sites,
                  struct tsu_warnings *warnings, struct tsu_error *err) {
    if (!tsu_travel_map_make(c->connectivity, tsu_case_front(c, tsu_wave_origin(&c->wave)), map, err)) return false;
    tsu_time_sites(map, &c->scenario.pois, c->stretches, sites, warnings);
    return true;
}

static bool find_travel_times(struct tsu_case *c, const struct tsu_case_inputs *in, struct tsu_error *err) {
    bool mapped = in->wants_completion || damping_follows_front(&c->scenario.physics);
    return c->travel.time_s ||
           (march(c, &c->travel, c->sites, &c->warnings, err) &&
            (!mapped || tsu_completion_map_make(&c->travel, tsu_plan_complete_after_s(&c->plan), &c->completion, err)));
}

/* The front's time across the region settles an open duration, whatever the points. In an enclosed sea the shorter run
 * may then need a smaller region, on which all is laid out again. */
static bool settle_duration(struct tsu_case *c, const struct tsu_case_inputs *in, struct tsu_error *err) {
    struct tsu_scenario *scenario = &c->scenario;
    for (bool again = true; again && !c->calm;) {
        if (!find_travel_times(c, in, err)) return false;
        scenario->duration_min = tsu_default_duration_min(scenario, &c->plan, tsu_travel_to_last_s(&c->travel));
        if (!plan(c, in, err)) return false;
        again = !tsu_mesh_equal(&c->plan.mesh, &c->bathymetry->mesh) && isnan(scenario->region.west_deg);
        if (isnan(scenario->region.west_deg)) scenario->region = tsu_mesh_region(&c->plan.mesh);
        if (again && !lay_out(c, in, err)) return false;
    }
    return true;
}

static bool add_lifts(struct tsu_case *c, const struct tsu_case_inputs *in, struct tsu_error *err) {
    if (!c->plan.timing.most_stages || tsu_wave_origin(&c->wave)->largest_m == 0) return true;
    int count;
    const struct tsu_fault *faults = tsu_plan_faults(&c->plan, &c->scenario, &count);
    struct tsu_uplift_context context = {&c->scenario.physics, c->bathymetry, in->engine};
    if (count && !tsu_rupture_make(faults, count, &c->wave.surface, &context, &c->rupture, &c->warnings, err))
        return false;
    for (const struct tsu_rupture_stage *stage = c->rupture.stages; stage < c->rupture.stages + c->rupture.n_stages;
         stage++)
        c->terms[c->n_terms++] = (struct tsu_term){.kind = TSU_LIFT_TERM,
                                                   .map = {stage->surface.window, 1, stage->surface.height_m},
                                                   .start_s = stage->start_s,
                                                   .end_s = stage->end_s};
    return true;
}

static bool add_damping(struct tsu_case *c, const struct tsu_case_inputs *in, struct tsu_error *err) {
    const struct tsu_physics *physics = &c->scenario.physics;
    const struct tsu_lattice *lattice = &c->plan.mesh.lattice;
    if (!(physics->damping_per_s > 0)) return true;
    struct tsu_term_map from_s = {.side = tsu_max(lattice->nx, lattice->ny)}; /* empty, and so 0 everywhere */
    if (damping_follows_front(physics)) {
        if (c->plan.duration_s <= tsu_plan_complete_after_s(&c->plan)) return true; /* it would never start */
        if (!find_travel_times(c, in, err)) return false;
        const struct tsu_completion_map *map = &c->completion;
        from_s = (struct tsu_term_map){{0, 0, map->across, map->up}, map->block, map->complete_s};
    }
    c->terms[c->n_terms++] =
        (struct tsu_term){.kind = TSU_DAMPING_TERM, .map = from_s, .per_s = physics->damping_per_s};
    return true;
}

static bool add_flood(struct tsu_case *c, const struct tsu_case_inputs *in, struct tsu_error *err) {
    const struct tsu_grid *uplift = c->scenario.source.kind == TSU_SURFACE ? in->uplift : NULL;
    struct tsu_level_source source = {&c->scenario, &c->plan, uplift, &c->wave, &c->rupture, in->engine};
    return !c->plan.floods ||
           (c->flood = tsu_flood_case_make(&source, in->flood_grids, c->bathymetry, c->sites, &c->plan, err));
}

static void appoint_judge(struct tsu_case *c, const struct tsu_case_inputs *in) {
    bool of_earthquake = c->scenario.source.kind != TSU_BOUNDARY && c->scenario.source.kind != TSU_LANDSLIDE;
    c->judge = tsu_judge_of(&c->scenario, &c->plan, tsu_wave_origin(&c->wave), of_earthquake ? in->calibration : NULL);
    if (in->stands_for) c->judge.at = in->stands_for->at, c->judge.mw = in->stands_for->mw;
    c->judge.by_rules = !c->inland && !(c->calm && isnan(c->plan.mw));
    tsu_warn_of_calibration(c->judge.calibration, &c->plan.mesh.lattice, &c->warnings);
}

static bool complete(struct tsu_case *c, const struct tsu_case_inputs *in, struct tsu_error *err) {
    if (isnan(c->scenario.duration_min) && !settle_duration(c, in, err)) return false;
    tsu_plan_fill_defaults(&c->plan, &c->scenario);
    appoint_judge(c, in);
    if (c->calm) return true;
    struct tsu_physics *physics = &c->scenario.physics;
    if (physics->arrival_share > 0) /* within the key's range, since another attempt reads it back */
        physics->arrival_threshold_m =
            fmin(fmax(physics->arrival_share * tsu_wave_origin(&c->wave)->largest_m, 1e-9), 100);
    return add_lifts(c, in, err) && add_flood(c, in, err) && add_damping(c, in, err) &&
           (!(in->wants_travel || in->wants_completion) || find_travel_times(c, in, err));
}

static bool only_place(struct tsu_case *c, const struct tsu_case_inputs *in, struct tsu_error *err) {
    return lay_source(c, in, err) && place_pois(c, in, err);
}

typedef bool making_step(struct tsu_case *c, const struct tsu_case_inputs *in, struct tsu_error *err);

/* Takes a case that is being made through one more step, and frees it if that fails. Accepts NULL. */
static const struct tsu_case *take_through(const struct tsu_case *c, making_step *next,
                                           const struct tsu_case_inputs *in, struct tsu_error *err) {
    if (!c || next((struct tsu_case *)c, in, err)) return c;
    tsu_case_free(c);
    return NULL;
}

static const struct tsu_case *planned(const struct tsu_case_inputs *in, struct tsu_error *err) {
    struct tsu_case *c = calloc(1, sizeof *c);
    if (c) {
        c->scenario = *in->scenario;
        c->sites = calloc((size_t)c->scenario.pois.count + 1, sizeof *c->sites);
        c->stretches = calloc((size_t)c->scenario.pois.count + 1, sizeof *c->stretches);
    }
    if (((c && c->sites && c->stretches) || tsu_no_memory(err, "the points")) && plan(c, in, err)) return c;
    tsu_case_free(c);
    return NULL;
}

const struct tsu_case *tsu_case_make(const struct tsu_case_inputs *inputs, struct tsu_error *err) {
    return take_through(take_through(planned(inputs, err), lay_out, inputs, err), complete, inputs, err);
}

const struct tsu_case *tsu_case_place_pois(const struct tsu_case_inputs *inputs, struct tsu_error *err) {
    return take_through(planned(inputs, err), only_place, inputs, err);
}

void tsu_case_free(const struct tsu_case *c) {
    struct tsu_case *own = (struct tsu_case *)c;
    if (!own) return;
    forget_travel_times(own);
    tsu_initial_wave_free(&own->wave);
    tsu_rupture_free(&own->rupture);
    tsu_flood_case_free(own->flood);
    free(own->sites);
    free(own->stretches);
    free(own);
}

const struct tsu_travel_map *tsu_case_travel_times(const struct tsu_case *c, struct tsu_travel_map *spare,
                                                   struct tsu_site *sites, struct tsu_warnings *warnings,
                                                   struct tsu_error *err) {
    memcpy(sites, c->sites, (size_t)c->scenario.pois.count * sizeof *sites);
    if (c->travel.time_s) return &c->travel;
    return march(c, spare, sites, warnings, err) ? spare : NULL;
}

const struct tsu_displacement *tsu_case_surface_at_start(const struct tsu_case *c) {
    static const struct tsu_displacement flat;
    return c->rupture.n_stages ? &flat : &c->wave.surface;
}
