/* Every backend against the plain stepper, bit for bit, on seeded random coasts and sizes; and a domain's state. */
#include "gpu/domain_state.h"
#include "gpu/tiling.h"
#include "tests/unit/random_sea.h"
#include "tests/unit/support.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t count_seeds(void) {
    const char *asked = getenv("TSUNAMID_TEST_SEEDS");
    return asked ? strtoul(asked, NULL, 10) : 24;
}

static struct tsu_domain *open_domain(struct tsu_device *device, const struct random_sea *sea) {
    struct tsu_domain *domain = tsu_domain_open(device, &sea->spec, &err);
    check_ok(domain);
    return domain;
}

/* Runs in two parts, to show that a run can go on from any step. */
static bool solve(struct tsu_device *device, const struct random_sea *sea, struct results *results) {
    struct tsu_domain *domain = open_domain(device, sea);
    int first = random_int(0, 2) ? 0 : random_int(0, sea->steps);
    bool ok = advance_to(domain, first, results) && advance_to(domain, sea->steps, results) &&
              read_grids(sea, domain, results);
    tsu_domain_close(domain);
    return ok;
}

static void matches_the_plain_stepper(void **kind) {
    struct tsu_device *device = open_device(kind);
    for (uint64_t seed = 0; seed < count_seeds(); seed++) {
        struct random_sea sea;
        make_sea(&sea, seed);
        if ((seed + seed / 6) % 2) add_dispersion(&sea);
        if (seed / 6 % 4 < 3) add_terms(&sea);
        struct results wanted = new_results(&sea);
        check_ok(tsu_reference_run(&sea.spec, sea.steps, wanted.arrays, &err));
        sea.spec.bathymetry_stamp = seed % 3 ? seed : 0;
        for (int variant = 0; variant < 4; variant++) { /* the last finds the depths that the one before has left */
            if (variant < 3) sea.spec.n_partitions = variant ? random_int(2, 7) : 1;
            sea.spec.through_host = variant == 2;
            sea.spec.kernel_rank = (int)(seed + variant) % (device->backend->kind == TSU_CPU ? 3 : 2);
            omp_set_num_threads(1 + variant);
            struct results got = new_results(&sea);
            check_ok(solve(device, &sea, &got));
            compare(&sea, &got, &wanted, seed);
            free_results(&got);
        }
        free_results(&wanted);
        free_sea(&sea);
    }
    tsu_device_close(device);
}

/* A card's clusters draw many tiles each only on a mesh that is too large for the plain stepper. The first passes have
 * one step, in which warps can get whole tiles ahead of each other. */
static void agrees_with_the_cpu_on_a_large_mesh(void **kind) {
    struct tsu_device *card = open_device(kind), *cpu = open_device(&(void *){&cpu_kind});
    struct random_sea sea;
    make_large_sea(&sea);
    omp_set_num_threads(omp_get_num_procs());
    sea.steps = 37;
    for (int k = 0; k < 2 * TSU_SCHEMES; k++) {
        sea.spec.precision = k % 2 ? TSU_DOUBLE : TSU_SINGLE;
        sea.spec.scheme = &tsu_schemes[k / 2];
        sea.spec.n_partitions = 1 + (k % 3 == 2);
        sea.spec.kernel_rank = 0;
        struct results wanted = new_results(&sea);
        check_ok(solve(cpu, &sea, &wanted));
        for (; sea.spec.kernel_rank < 2; sea.spec.kernel_rank++) {
            struct results got = new_results(&sea);
            struct tsu_domain *domain = open_domain(card, &sea);
            for (int step = 1; step <= 3; step++) check_ok(advance_to(domain, step, &got));
            check_ok(advance_to(domain, sea.steps, &got) && read_grids(&sea, domain, &got));
            compare(&sea, &got, &wanted, (uint64_t)k);
            tsu_domain_close(domain);
            free_results(&got);
        }
        free_results(&wanted);
    }
    free_sea(&sea);
    tsu_device_close(cpu);
    tsu_device_close(card);
}

static void no_strip_outgrows_what_was_reserved_for_it(void **unused) {
    (void)unused;
    for (uint64_t seed = 0; seed < count_seeds(); seed++) {
        struct random_sea sea;
        make_sea(&sea, seed);
        const struct tsu_lattice *lattice = &sea.spec.bathymetry->mesh.lattice;
        for (int k = 0; k < lattice->nx * (lattice->ny * 3 / 4); k++) sea.spec.bathymetry->depth_m[k] = 0;
        struct tsu_tiling tiling = {.tile_ny = 1, .up = lattice->ny};
        struct tsu_strip strips[TSU_MOST_PARTITIONS];
        sea.spec.most_imbalance = random_between(1, 2);
        int count = tsu_strips_cut(&sea.spec, &tiling, random_int(2, 7), strips, &err), next = 0;
        for (int k = 0; k < count; next += strips[k++].tile_rows)
            check(strips[k].first_tile_row == next && strips[k].tile_rows > 0 &&
                  strips[k].tile_rows <= ceil(sea.spec.most_imbalance * tiling.up / count));
        check(next == tiling.up);
        free_sea(&sea);
    }
}

static bool write_bytes(void *file, void *bytes, size_t size, struct tsu_error *unused) {
    (void)unused;
    return fwrite(bytes, size, 1, file) == 1;
}

static bool read_bytes(void *file, void *bytes, size_t size, struct tsu_error *unused) {
    (void)unused;
    return fread(bytes, size, 1, file) == 1;
}

/* Saves a domain, and restores it into a new one with other partitions while the old one is still open. */
static struct tsu_domain *move_state(struct tsu_device *device, struct random_sea *sea, struct tsu_domain *old) {
    FILE *file = tmpfile();
    check(file);
    check_ok(tsu_domain_transfer_state(old, (struct tsu_stream){write_bytes, file, false}, &err));
    check((double)ftell(file) <= tsu_domain_state_bytes(old));
    rewind(file);
    sea->spec.n_partitions = random_int(1, 5);
    sea->spec.through_host = random_int(0, 1);
    struct tsu_domain *restored = open_domain(device, sea);
    check_ok(tsu_domain_transfer_state(restored, (struct tsu_stream){read_bytes, file, true}, &err));
    check(fgetc(file) == EOF && tsu_domain_status(restored).steps == tsu_domain_status(old).steps);
    fclose(file);
    tsu_domain_close(old);
    return restored;
}

static void a_restored_state_goes_on_to_the_same_bits(void **kind) {
    struct tsu_device *device = open_device(kind);
    omp_set_num_threads(2);
    for (uint64_t seed = 0; seed < count_seeds(); seed++) {
        struct random_sea sea;
        make_sea(&sea, seed);
        if ((seed + seed / 6) % 2) add_dispersion(&sea);
        if (seed % 4) add_terms(&sea);
        struct results wanted = new_results(&sea), got = new_results(&sea);
        check_ok(solve(device, &sea, &wanted));
        struct tsu_domain *domain = open_domain(device, &sea);
        for (int step = 0, k = 0; k < 3; k++) {
            step = random_int(step, sea.steps);
            check_ok(advance_to(domain, step, &got));
            domain = move_state(device, &sea, domain);
        }
        check_ok(advance_to(domain, sea.steps, &got) && read_grids(&sea, domain, &got));
        compare(&sea, &got, &wanted, seed);
        tsu_domain_close(domain);
        free_results(&wanted);
        free_results(&got);
        free_sea(&sea);
    }
    tsu_device_close(device);
}

static const double *read_doubles(struct tsu_domain *domain, enum tsu_quantity quantity,
                                  const struct tsu_lattice *lattice, struct tsu_field *field) {
    struct tsu_view view;
    *field = tsu_field_make(NULL, 0, lattice->nx, lattice->ny, TSU_FLOAT64);
    check_ok(tsu_domain_read(domain, quantity, field, &err) && tsu_field_view(field, TSU_HOST, TSU_READ, &view, &err));
    return view.values;
}

/* In physical units, each step must obey continuity on the sphere: dh/dt = -(dM/dlon + d(N cos lat)/dlat) / (R cos
 * lat). */
static void fluxes_are_read_in_square_metres_a_second(void **kind) {
    struct tsu_device *device = open_device(kind);
    for (uint64_t seed = 2; seed < 6; seed++) {
        struct random_sea sea;
        make_sea(&sea, seed);
        sea.spec.scheme = &tsu_schemes[seed % 2];
        sea.spec.n_partitions = 3;
        sea.steps = 31;
        const struct tsu_lattice *l = &sea.bathymetry.mesh.lattice;
        struct results results = new_results(&sea);
        struct tsu_field fields[4];
        struct tsu_domain *domain = open_domain(device, &sea);
        check_ok(advance_to(domain, 30, &results));
        const double *before = read_doubles(domain, TSU_HEIGHT_M, l, &fields[0]);
        check_ok(advance_to(domain, 31, &results));
        const double *after = read_doubles(domain, TSU_HEIGHT_M, l, &fields[1]);
        const double *m = read_doubles(domain, TSU_EAST_FLUX_M2_S, l, &fields[2]);
        const double *n = read_doubles(domain, TSU_NORTH_FLUX_M2_S, l, &fields[3]);
        double largest_m = 0;
        for (int j = 1; j < l->ny - 1; j++) {
            double cosines[3];
            for (int k = 0; k < 3; k++) cosines[k] = cos(tsu_lat_at(l, j + 0.5 * (k - 1)) * TSU_RAD_PER_DEG);
            for (int at = j * l->nx + 1; at < (j + 1) * l->nx - 1; at++) {
                double outflow =
                    (m[at] - m[at - 1]) / l->dlon_deg + (n[at] * cosines[2] - n[at - l->nx] * cosines[0]) / l->dlat_deg;
                double change_m = -sea.spec.time_step_s * outflow / (6371e3 * TSU_RAD_PER_DEG * cosines[1]);
                check_near(after[at] - before[at], change_m, 1e-5);
                largest_m = fmax(largest_m, fabs(change_m));
            }
        }
        check(largest_m > 1e-3);
        for (int k = 0; k < 4; k++) tsu_field_free(&fields[k]);
        tsu_domain_close(domain);
        free_results(&results);
        free_sea(&sea);
    }
    tsu_device_close(device);
}

/* Writes a whole field in two windows, side by side. */
static void write_in_halves(struct tsu_domain *domain, enum tsu_quantity quantity, const double *values,
                            const struct tsu_lattice *l) {
    for (int k = 0; k < 2; k++) {
        int first = k * (l->nx / 2), nx = k ? l->nx - first : l->nx / 2;
        struct tsu_field half = tsu_field_borrow(
            NULL, 0, nx, l->ny, (struct tsu_view){(double *)values + first, l->nx, TSU_FLOAT64, false});
        check_ok(tsu_domain_write(domain, quantity, &half, (struct tsu_node){first, 0}, &err));
    }
}

/* A domain of still water, with other partitions and no passes or some behind it, takes over another's wave. */
static void a_state_that_is_written_carries_on_as_the_original(void **kind) {
    struct tsu_device *device = open_device(kind);
    for (uint64_t seed = 0; seed < 8; seed++) {
        struct random_sea sea;
        make_sea(&sea, seed);
        sea.spec.n_gauges = 0;
        const struct tsu_lattice *l = &sea.bathymetry.mesh.lattice;
        struct results results = new_results(&sea);
        struct tsu_field fields[3];
        struct tsu_domain *original = open_domain(device, &sea);
        sea.spec.surface = &(struct tsu_displacement){0};
        sea.spec.n_partitions = random_int(2, 5);
        struct tsu_domain *copy = open_domain(device, &sea);
        int idle = (int)seed * 7;
        check_ok(advance_to(original, 20, &results) && advance_to(copy, idle, &results));
        for (enum tsu_quantity q = TSU_HEIGHT_M; q <= TSU_NORTH_FLUX_M2_S; q++)
            write_in_halves(copy, q, read_doubles(original, q, l, &fields[q]), l);
        const double *written = fields[0].sides[TSU_HOST].view.values;
        tsu_field_free(&fields[1]);
        const double *maximum = read_doubles(copy, TSU_MAX_HEIGHT_M, l, &fields[1]);
        for (size_t at = 0; at < tsu_nodes(l); at++) check(maximum[at] == fmax(written[at], 0));
        for (int k = 0; k < 3; k++) tsu_field_free(&fields[k]);

        check_ok(advance_to(original, 170, &results) && advance_to(copy, idle + 150, &results));
        const double *wanted = read_doubles(original, TSU_HEIGHT_M, l, &fields[0]);
        const double *got = read_doubles(copy, TSU_HEIGHT_M, l, &fields[1]);
        for (size_t at = 0; at < tsu_nodes(l); at++) check_near(got[at], wanted[at], 1e-5);
        check_refused(tsu_domain_write(copy, TSU_HEIGHT_M, &fields[0], (struct tsu_node){1, 0}, &err), "",
                      "within the mesh");
        for (int k = 0; k < 2; k++) tsu_field_free(&fields[k]);
        tsu_domain_close(original);
        tsu_domain_close(copy);
        free_results(&results);
        free_sea(&sea);
    }
    tsu_device_close(device);
}

static void fails_when_the_state_is_not_finite(void **kind) {
    struct tsu_device *device = open_device(kind);
    struct random_sea sea;
    make_sea(&sea, 2);
    sea.spec.time_step_s *= 50;
    sea.steps = 100;
    struct results got = new_results(&sea);
    check_refused(solve(device, &sea, &got), "", "no longer finite");
    free_results(&got);
    free_sea(&sea);
    tsu_device_close(device);
}

static void uses_the_memory_that_the_plan_says(void **kind) {
    struct tsu_device *device = open_device(kind);
    struct random_sea sea;
    make_sea(&sea, 2);
    free(sea.bathymetry.depth_m);
    sea.bathymetry.mesh = (struct tsu_mesh){{2701, 1951, 110, -65, 1 / 15.0, 1 / 15.0}, false, false};
    const struct tsu_lattice *lattice = &sea.bathymetry.mesh.lattice;
    sea.bathymetry.depth_m = must_allocate(tsu_nodes(lattice), sizeof(float));
    for (int k = 0; k < 2 * TSU_SCHEMES; k++) {
        enum tsu_precision precision = sea.spec.precision = k % 2 ? TSU_DOUBLE : TSU_SINGLE;
        sea.spec.scheme = &tsu_schemes[k / 2];
        struct tsu_domain *domain = open_domain(device, &sea);
        double bytes = tsu_domain_status(domain).memory_bytes;
        check_near(tsu_scheme_bytes(sea.spec.scheme, lattice, precision, sea.spec.n_gauges) / bytes, 1, 0.1);
        if (device->backend->kind == TSU_CUDA && precision == TSU_SINGLE && !sea.spec.scheme->dispersive)
            check(bytes <= 48.0 * (double)tsu_nodes(lattice));
        tsu_domain_close(domain);
    }
    free_sea(&sea);
    tsu_device_close(device);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        ON_BOTH(matches_the_plain_stepper),
        {"cuda agrees_with_the_cpu_on_a_large_mesh", agrees_with_the_cpu_on_a_large_mesh, NULL, NULL, &cuda_kind},
        ON_BOTH(a_restored_state_goes_on_to_the_same_bits),
        ON_BOTH(fluxes_are_read_in_square_metres_a_second),
        ON_BOTH(a_state_that_is_written_carries_on_as_the_original),
        ON_BOTH(fails_when_the_state_is_not_finite),
        ON_BOTH(uses_the_memory_that_the_plan_says),
        cmocka_unit_test(no_strip_outgrows_what_was_reserved_for_it),
    };
    if (argc > 1) cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
