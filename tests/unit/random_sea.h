/* Seeded random coasts, sources and terms for the tests of the solver, and the results of running them. */
#pragma once
#include "gpu/domain.h"
#include "gpu/reference/stepper.h"

enum { MOST_GAUGES = 60 };

/* The spec points into it, so it must not be moved. */
struct random_sea {
    struct tsu_bathymetry bathymetry;
    struct tsu_displacement surface;
    struct tsu_term terms[4];
    struct tsu_node gauges[MOST_GAUGES];
    int cards[TSU_MOST_PARTITIONS], steps;
    struct tsu_domain_spec spec;
};

void make_sea(struct random_sea *sea, uint64_t seed);
void make_large_sea(struct random_sea *sea); /* of thousands of tiles, all in motion */
void add_dispersion(struct random_sea *sea); /* before any terms */
void add_terms(struct random_sea *sea);
void free_sea(struct random_sea *sea);

struct results {
    struct tsu_reference_results arrays;
    float *next_row; /* of the gauges' heights */
    int n_gauges;
    struct tsu_domain_status status; /* of the domain that is running */
};

struct results new_results(const struct random_sea *sea);
void free_results(struct results *results);

/* Runs a domain on to a step, and adds its gauges' heights to the results. */
bool advance_to(struct tsu_domain *domain, int step, struct results *results);

/* Sets the results' grids to the domain's. */
bool read_grids(const struct random_sea *sea, struct tsu_domain *domain, struct results *results);

/* Equality of floats is equality of bits, but that it fails on NaN and takes -0 for 0. */
void compare(const struct random_sea *sea, const struct results *got, const struct results *wanted, uint64_t seed);
