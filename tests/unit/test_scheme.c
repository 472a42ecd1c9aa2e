/* The plan's estimate of memory, against what each backend takes. */
#include "gpu/domain.h"
#include "tests/unit/support.h"

#include <omp.h>
#include <stdlib.h>

/* Each size is just past a whole number of some backend's tiles, or far short of one. */
static void narrow_and_low_meshes_fit_in_the_estimate(void **kind) {
    static const int sizes[][2] = {{3, 3}, {3, 5000}, {105, 3000}, {193, 3000}, {9000, 3}, {5000, 33}, {3000, 97}};
    static const int card = 0;
    struct tsu_device *device = open_device(kind);
    omp_set_num_threads(2);
    for (size_t k = 0; k < 2 * TSU_COUNT(sizes); k++) {
        struct tsu_bathymetry land = {.mesh.lattice = {sizes[k / 2][0], sizes[k / 2][1], 0, 0, 0.01, 0.01}};
        const struct tsu_lattice *lattice = &land.mesh.lattice;
        land.depth_m = must_allocate(tsu_nodes(lattice), sizeof(float));
        struct tsu_domain_spec spec = {.scheme = &tsu_schemes[k % 2 ? k / 2 % TSU_SCHEMES : TSU_LINEAR_SCHEME],
                                       .precision = k % 2 ? TSU_DOUBLE : TSU_SINGLE,
                                       .bathymetry = &land,
                                       .surface = &(struct tsu_displacement){.height_m = NULL},
                                       .radius_m = 6371e3,
                                       .time_step_s = 1,
                                       .n_partitions = 1,
                                       .cards = &card};
        struct tsu_domain *domain = tsu_domain_open(device, &spec, &err);
        check_ok(domain);
        double used = tsu_domain_status(domain).memory_bytes;
        double planned = tsu_scheme_bytes(spec.scheme, lattice, spec.precision, 0);
        check_that(used <= planned, "%d x %d nodes take %.0f bytes, not %.0f", lattice->nx, lattice->ny, used, planned);
        tsu_domain_close(domain);
        tsu_bathymetry_free(&land);
    }
    tsu_device_close(device);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {ON_BOTH(narrow_and_low_meshes_fit_in_the_estimate)};
    if (argc > 1) cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
