/* A case: all that a simulation starts from, worked out from a scenario. It has the plan, the bathymetry, the initial
 * wave, the rupture's stages and the points' nodes. Making one changes none of its inputs, and nothing changes it
 * afterwards, so any number of threads may read it. */
#pragma once
#include "gpu/domain_spec.h"
#include "model/coast/travel.h"
#include "model/coast/verdict.h"
#include "model/source/initial_wave.h"
#include "simulation/bathymetry_cache.h"
#include "simulation/flood_case.h"

/* All are borrowed until the case is freed. */
struct tsu_case_inputs {
    const struct tsu_scenario *scenario; /* with its points */
    const struct tsu_grid *grid;
    const char *grid_path;
    const struct tsu_grid *uplift;             /* the grid of a source of the kind `surface` */
    const struct tsu_flood_grids *flood_grids; /* needed only if the scenario floods */
    struct tsu_bathymetry_cache *cache;
    struct tsu_uplift_engine engine;
    const struct tsu_calibration *calibration; /* NULL for none */

    /* For one of many runs on the same mesh, such as an ensemble's member. */
    const struct tsu_cached_bathymetry *bathymetry; /* of that mesh; NULL to ask the cache, which only one thread may */
    const struct tsu_site *sites;                   /* where the points have been placed already; NULL to place them */
    const struct tsu_stretch *stretches;            /* of those sites; NULL to find them */
    bool may_be_calm;                               /* a source that moves no water is no failure; see `calm` */
    const struct tsu_earthquake *stands_for;        /* whose hypocentre and magnitude judge the faults; or NULL */
    bool wants_travel;                              /* the travel times, even if the case can start without them */
    bool wants_completion;                          /* the completion map, even if no damping needs it */
};

struct tsu_case {
    /* As it is run: the duration, region, time step and arrival threshold are settled. It owns nothing, and shares the
     * strings, faults and points of the input. */
    struct tsu_scenario scenario;
    struct tsu_plan plan;
    const struct tsu_bathymetry *bathymetry;
    const struct tsu_connectivity *connectivity;
    uint64_t bathymetry_stamp;

    bool calm;                    /* the source moves no water, and the case cannot be run */
    struct tsu_initial_wave wave; /* its floor is kept unless the inputs had sites and nothing floods */
    struct tsu_rupture rupture;   /* the wave's surface in stages, unless all slip is instant */
    struct tsu_term terms[TSU_MOST_TERMS];
    int n_terms;

    struct tsu_site *sites;        /* of each point */
    struct tsu_stretch *stretches; /* likewise: its own node, unless heights come from stretches of coast */
    struct tsu_judge judge;
    bool inland; /* the whole source lies on land, and moves next to no water. The sea may then be flat */

    struct tsu_flood_case *flood; /* NULL unless the scenario floods */

    struct tsu_travel_map travel; /* empty unless the case needed it; see tsu_case_travel_times */
    struct tsu_completion_map completion;
    struct tsu_warnings warnings; /* those that planning at submission could not give */
};

const struct tsu_case *tsu_case_make(const struct tsu_case_inputs *inputs, struct tsu_error *err);

/* Sets the stretch of each of the scenario's points, for cases that are to share them. */
bool tsu_find_stretches(const struct tsu_scenario *scenario, const struct tsu_bathymetry *bathymetry,
                        const struct tsu_site *sites, struct tsu_stretch *stretches, struct tsu_error *err);

/* Goes only as far as placing the points, for a job whose runs will share those places. The case cannot be run, its
 * scenario is not settled, and its warnings are of the points alone. */
const struct tsu_case *tsu_case_place_pois(const struct tsu_case_inputs *inputs, struct tsu_error *err);

void tsu_case_free(const struct tsu_case *c); /* accepts NULL */

/* Copies the sites, with their travel times, and returns the map of those, or NULL on failure. A case that did not need
 * the map to start leaves it to be made here, in `spare`, which another thread can do while the simulation runs. The
 * caller frees `spare`, which starts zeroed. */
const struct tsu_travel_map *tsu_case_travel_times(const struct tsu_case *c, struct tsu_travel_map *spare,
                                                   struct tsu_site *sites, struct tsu_warnings *warnings,
                                                   struct tsu_error *err);

struct tsu_front tsu_front_of(const struct tsu_physics *physics, const struct tsu_displacement *surface,
                              double start_s);

/* The front of the case's source, or of another surface in its sea. */
struct tsu_front tsu_case_front(const struct tsu_case *c, const struct tsu_displacement *surface);

/* The sea's surface at time 0. It is flat if the rupture takes time. */
const struct tsu_displacement *tsu_case_surface_at_start(const struct tsu_case *c);
