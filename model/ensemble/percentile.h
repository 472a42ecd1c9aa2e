/* Weighted percentiles of an ensemble's members. A percentile is the least value at which the cumulative weight reaches
 * a given share of the total. */
#pragma once
#include <stdbool.h>

struct tsu_weighted {
    float value; /* not NaN */
    int member;
    double weight;
};

/* Whether a cumulative weight is at a share of the total. No weight is at a share of 1, which is the greatest value's.
 */
bool tsu_weight_reaches(double weight, double share, double total);

/* Sets found[k] to the item at shares[k]. The shares must rise, there must be an item, and the items are reordered. A
 * share of 0 gives the least value and one of 1 the greatest, however little weight those have. */
void tsu_percentiles(struct tsu_weighted *items, int count, const double *shares, int n_shares,
                     struct tsu_weighted *found);

/* The same for a caller that wants only the values, which is several times faster. The room is for `count` items. */
void tsu_percentile_values(const float *values, const double *weights, int count, const double *shares, int n_shares,
                           struct tsu_weighted *room, struct tsu_weighted *found);
