/* The table of numerical schemes. It holds what the plan, banks and both backends must agree on, so that none of them
 * works it out from the physics' flags. The schemes' arithmetic is in gpu/schemes/. */
#pragma once
#include "model/scenario.h"

enum tsu_scheme_id {
    TSU_LINEAR_SCHEME,
    TSU_LINEAR_CORIOLIS_SCHEME,
    TSU_DISPERSIVE_SCHEME,
    TSU_DISPERSIVE_CORIOLIS_SCHEME,
    TSU_SCHEMES,
    TSU_NONLINEAR_SCHEME = TSU_SCHEMES
};

/* A plane is an array with one value for each node. */
struct tsu_scheme {
    enum tsu_scheme_id id;
    const char *name;
    bool linear; /* the wave of a sum of sources is the sum of their waves, so a bank may use it */
    bool coriolis, dispersive;
    int state_planes; /* which change at each step: the height, the fluxes east and north, and dispersion's two */
    int floor_planes; /* which never change: the depth, or coefficients made from it */

    /* A tile that takes n steps alone needs n halo_per_step nodes of its neighbours on each side, and extra_halo_rows
     * more to the south and the north. */
    int halo_per_step, extra_halo_rows;

    /* The longest time step that is stable in a cell of this depth and size. */
    double (*stable_step_s)(double depth_m, double dx_m, double dy_m);
};

/* The nonlinear scheme has domains and kernels of its own, in gpu/flood/, so it stands apart from the table. */
extern const struct tsu_scheme tsu_schemes[TSU_SCHEMES], tsu_nonlinear_scheme;

const struct tsu_scheme *tsu_scheme_of(const struct tsu_physics *physics);

/* The most memory that a solver takes for a mesh on either backend, but for the halos between partitions. Each
 * backend's tests hold it to this. */
double tsu_scheme_bytes(const struct tsu_scheme *scheme, const struct tsu_lattice *lattice,
                        enum tsu_precision precision, int n_pois);

/* A setting that depends on the source as a whole. Unless it is 0, the waves of unit sources do not add up to the wave
 * of their sum, even in a linear scheme. */
struct tsu_nonlinear_setting {
    const char *key; /* in a scenario's `physics` */
    double *value;
};

enum { TSU_MOST_NONLINEAR_SETTINGS = 4 };

/* Points into `physics`, and returns the count. */
int tsu_nonlinear_settings(struct tsu_physics *physics, struct tsu_nonlinear_setting out[TSU_MOST_NONLINEAR_SETTINGS]);
