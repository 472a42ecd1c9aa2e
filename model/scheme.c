#include "model/scheme.h"

#include "model/flood/hierarchy.h"

/* The Courant limit of the leapfrog scheme on a staggered grid: 1 / (c sqrt(1/dx^2 + 1/dy^2)), with c^2 = g d. */
static double leapfrog_step_s(double depth_m, double dx_m, double dy_m) {
    return 1 / sqrt(TSU_GRAVITY_M_S2 * depth_m * (1 / (dx_m * dx_m) + 1 / (dy_m * dy_m)));
}

const struct tsu_scheme tsu_schemes[TSU_SCHEMES] = {
    {
        .id = TSU_LINEAR_SCHEME,
        .name = "linear",
        .linear = true,
        .state_planes = 3,
        .floor_planes = 1,
        .halo_per_step = 1,
        .stable_step_s = leapfrog_step_s,
    },
    {
        .id = TSU_LINEAR_CORIOLIS_SCHEME,
        .name = "linear_coriolis",
        .linear = true,
        .coriolis = true,
        .state_planes = 3,
        .floor_planes = 2,
        .halo_per_step = 1,
        .extra_halo_rows = 1, /* Coriolis on an east face reads the north faces of the row below */
        .stable_step_s = leapfrog_step_s,
    },
    {
        .id = TSU_DISPERSIVE_SCHEME,
        .name = "dispersive",
        .linear = true,
        .dispersive = true,
        .state_planes = 5,
        .floor_planes = 2,
        .halo_per_step = 1,
        .stable_step_s = leapfrog_step_s,
    },
    {
        .id = TSU_DISPERSIVE_CORIOLIS_SCHEME,
        .name = "dispersive_coriolis",
        .linear = true,
        .coriolis = true,
        .dispersive = true,
        .state_planes = 5,
        .floor_planes = 3,
        .halo_per_step = 1,
        .extra_halo_rows = 1,
        .stable_step_s = leapfrog_step_s,
    },
};

/* Its limit is that of still water. A wave needs a shorter step, which tsu_flood_step_s gives. */
const struct tsu_scheme tsu_nonlinear_scheme = {
    .id = TSU_NONLINEAR_SCHEME, .name = "nonlinear", .stable_step_s = leapfrog_step_s};

const struct tsu_scheme *tsu_scheme_of(const struct tsu_physics *physics) {
    if (physics->equations == TSU_NONLINEAR) return &tsu_nonlinear_scheme;
    if (physics->dispersion)
        return &tsu_schemes[physics->coriolis ? TSU_DISPERSIVE_CORIOLIS_SCHEME : TSU_DISPERSIVE_SCHEME];
    return &tsu_schemes[physics->coriolis ? TSU_LINEAR_CORIOLIS_SCHEME : TSU_LINEAR_SCHEME];
}

/* The CPU's arrays hold whole tiles of 192 columns, with 64 more of padding. A tile with its halos is 64 rows tall. */
static double cpu_bytes(const struct tsu_lattice *lattice, double per_node, double real_bytes) {
    double row_bytes = per_node * (192 * ceil(lattice->nx / 192.0) + 64) + 80; /* with the row's coefficients */
    double scratch_bytes = 32 * 98e3 * real_bytes;                             /* of 32 threads */
    return row_bytes * (lattice->ny + 64.0) + scratch_bytes;
}

/* A card's tiles differ from kernel to kernel, so this allows for the worst fit. The last tile and a halo reach up to
 * 129 columns beyond the mesh, a row begins with 32 of padding, and its length is a multiple of 32. A tile with its
 * halos is up to 130 rows tall, or 160 with dispersion alone. */
static double card_bytes(const struct tsu_scheme *scheme, const struct tsu_lattice *lattice, double per_node) {
    double bookkeeping = 1.03; /* of tiles and rows */
    double tile_rows = scheme->dispersive && !scheme->coriolis ? 160 : 130;
    return bookkeeping * per_node * 32 * ceil((32 + lattice->nx + 129.0) / 32) * (lattice->ny + tile_rows);
}

double tsu_scheme_bytes(const struct tsu_scheme *scheme, const struct tsu_lattice *lattice,
                        enum tsu_precision precision, int n_pois) {
    if (scheme == &tsu_nonlinear_scheme) return tsu_flood_level_bytes(lattice, 2 * n_pois);
    int planes = 2 * scheme->state_planes + scheme->floor_planes + 1; /* two states, the floor and the maximum */
    double real_bytes = precision == TSU_DOUBLE ? 8 : 4, arrival_bytes = 4;
    double per_node = planes * real_bytes + arrival_bytes;
    double gauge_bytes = fmin(n_pois * 2880.0, fmax(n_pois * 208.0, 24e6)); /* heights on their way to the host */
    return fmax(cpu_bytes(lattice, per_node, real_bytes), card_bytes(scheme, lattice, per_node)) + gauge_bytes;
}

int tsu_nonlinear_settings(struct tsu_physics *physics, struct tsu_nonlinear_setting out[TSU_MOST_NONLINEAR_SETTINGS]) {
    int count = 0;
    out[count++] = (struct tsu_nonlinear_setting){"source_cutoff", &physics->source_cutoff};
    out[count++] = (struct tsu_nonlinear_setting){"source_cutoff_m", &physics->source_cutoff_m};
    out[count++] = (struct tsu_nonlinear_setting){"arrival_share", &physics->arrival_share};
    if (physics->damping_from == TSU_FROM_COMPLETE) /* it then follows the front of the whole source */
        out[count++] = (struct tsu_nonlinear_setting){"damping_per_s", &physics->damping_per_s};
    return count;
}
