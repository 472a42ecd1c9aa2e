/* Quickselect, for several shares at once. */
#include "model/ensemble/percentile.h"

#include <stdint.h>
#include <string.h>

/* So that five equal weights in a hundred reach a share of 0.05, however their sum was rounded. */
static const double SLACK = 1e-11;

struct search {
    const double *shares;
    double total;
    struct tsu_weighted *found;
};

static float median_of_three(float a, float b, float c) {
    float low = a < b ? a : b, high = a < b ? b : a;
    return c < low ? low : c > high ? high : c;
}

/* Moves the items below the limit, or also those at it, to the front. Returns their count and adds their weight to
 * *weight. No branch depends on a value, since such a branch could not be predicted. */
static inline int move_to_front(struct tsu_weighted *items, int count, float limit, bool also_at, double *weight) {
    int moved = 0;
    double sum = 0;
    for (int k = 0; k < count; k++) {
        struct tsu_weighted item = items[k];
        int below = also_at ? item.value <= limit : item.value < limit;
        items[k] = items[moved], items[moved] = item;
        moved += below, sum += below * item.weight;
    }
    *weight += sum;
    return moved;
}

bool tsu_weight_reaches(double weight, double share, double total) {
    return share < 1 && weight >= (share - SLACK) * total;
}

static bool reaches(const struct search *s, int k, double weight) {
    return tsu_weight_reaches(weight, s->shares[k], s->total);
}

/* Finds shares [first, end), which lie among these items. `below` is the weight of all items with lower values. */
/* NOLINTNEXTLINE(misc-no-recursion): each call takes fewer shares than its caller has */
static void find(const struct search *s, struct tsu_weighted *items, int count, double below, int first, int end) {
    while (first < end) {
        float pivot = median_of_three(items[0].value, items[count / 2].value, items[count - 1].value);
        double weight = below;
        int lower = move_to_front(items, count, pivot, false, &weight), k = first;
        while (k < end && lower && reaches(s, k, weight)) k++;
        if (k == end) {
            count = lower;
            continue;
        }
        find(s, items, lower, below, first, k);
        int passed = lower + move_to_front(items + lower, count - lower, pivot, true, &weight);
        for (; k < end && (passed == count || reaches(s, k, weight)); k++) s->found[k] = items[lower];
        items += passed, count -= passed, below = weight, first = k;
    }
}

/* It rises with the value, and is the same for both zeros. */
static inline uint32_t key_of(float value) {
    uint32_t bits;
    value += 0.0f;
    memcpy(&bits, &value, sizeof bits);
    return bits >> 31 ? ~bits : bits | 1U << 31;
}

enum { BINS = 2048, FEWEST_TO_BIN = 4 * BINS };

struct bins {
    uint32_t least_key;
    int shift, last;
    double weights[BINS], below[BINS]; /* of its items, and of all lower ones */
    bool wanted[BINS];
};

static inline int bin_of(const struct bins *bins, float value) {
    return (int)((key_of(value) - bins->least_key) >> bins->shift);
}

static void weigh_bins(const struct tsu_weighted *items, int count, struct bins *bins) {
    uint32_t least = UINT32_MAX, most = 0;
    for (int k = 0; k < count; k++) {
        uint32_t key = key_of(items[k].value);
        least = key < least ? key : least, most = key > most ? key : most;
    }
    bins->least_key = least;
    while ((most - least) >> bins->shift >= BINS) bins->shift++;
    bins->last = (int)((most - least) >> bins->shift);
    for (int k = 0; k < count; k++) bins->weights[bin_of(bins, items[k].value)] += items[k].weight;
}

/* Moves the items of that bin, or if it is -1 of all that are wanted, to the front. Returns their count. */
static int take_bin(const struct bins *bins, int bin, struct tsu_weighted *items, int count) {
    int taken = 0;
    for (int k = 0; k < count; k++) {
        struct tsu_weighted item = items[k];
        int own = bin_of(bins, item.value);
        if (bin < 0 ? bins->wanted[own] : own == bin) items[k] = items[taken], items[taken++] = item;
    }
    return taken;
}

/* The end of the shares, from `first` on, that lie in a bin. Neither the first bin nor the last is empty. */
static int shares_in(const struct search *s, const struct bins *bins, int bin, int first, int n_shares) {
    bool has_items = bin == 0 || bins->weights[bin] > 0;
    while (first < n_shares &&
           (bin == bins->last || (has_items && reaches(s, first, bins->below[bin] + bins->weights[bin]))))
        first++;
    return first;
}

/* Among many items, a histogram first narrows each share down to a few. */
static void find_by_bins(struct search *s, struct tsu_weighted *items, int count, int n_shares) {
    struct bins bins = {0};
    weigh_bins(items, count, &bins);
    for (int bin = 0; bin <= bins.last; bin++) bins.below[bin] = s->total, s->total += bins.weights[bin];
    for (int bin = 0, first = 0; bin <= bins.last; bin++) {
        int end = shares_in(s, &bins, bin, first, n_shares);
        bins.wanted[bin] = end > first, first = end;
    }
    count = take_bin(&bins, -1, items, count);
    for (int bin = 0, first = 0; bin <= bins.last; bin++) {
        if (!bins.wanted[bin]) continue;
        int end = shares_in(s, &bins, bin, first, n_shares), taken = take_bin(&bins, bin, items, count);
        find(s, items, taken, bins.below[bin], first, end);
        items += taken, count -= taken, first = end;
    }
}

void tsu_percentiles(struct tsu_weighted *items, int count, const double *shares, int n_shares,
                     struct tsu_weighted *found) {
    struct search s = {shares, 0, found};
    if (count >= FEWEST_TO_BIN) {
        find_by_bins(&s, items, count, n_shares);
        return;
    }
    for (int k = 0; k < count; k++) s.total += items[k].weight;
    find(&s, items, count, 0, 0, n_shares);
}

enum { EVEN_BINS = 128 };

static inline uint8_t even_bin_of(float value, float least, float per_value) {
    float place = (value - least) * per_value; /* not a number if all values are equal */
    return (uint8_t)(place < EVEN_BINS - 1 ? place : EVEN_BINS - 1);
}

/* Cuts the span of the values into even bins, and sets the bin of each, and those of the least and the greatest. */
static void bin_evenly(const float *restrict values, int count, uint8_t *restrict bins, int *first, int *last) {
    float least = values[0], most = values[0];
#pragma omp simd reduction(min : least) reduction(max : most)
    for (int k = 0; k < count; k++)
        least = values[k] < least ? values[k] : least, most = values[k] > most ? values[k] : most;
    float per_value = (EVEN_BINS - 1) / (most - least);
#pragma omp simd
    for (int k = 0; k < count; k++) bins[k] = even_bin_of(values[k], least, per_value);
    *first = even_bin_of(least, least, per_value), *last = even_bin_of(most, least, per_value);
}

void tsu_percentile_values(const float *values, const double *weights, int count, const double *shares, int n_shares,
                           struct tsu_weighted *room, struct tsu_weighted *found) {
    if (count >= FEWEST_TO_BIN) {
        for (int k = 0; k < count; k++) room[k] = (struct tsu_weighted){values[k], 0, weights[k]};
        tsu_percentiles(room, count, shares, n_shares, found);
        return;
    }
    uint8_t bins[FEWEST_TO_BIN];
    double below[EVEN_BINS + 1] = {0};
    int bin, last;
    bin_evenly(values, count, bins, &bin, &last);
    for (int k = 0; k < count; k++) below[bins[k] + 1] += weights[k];
    for (int b = bin; b <= last; b++) below[b + 1] += below[b];
    struct search s = {shares, below[last + 1], found};
    for (int first = 0, end = 0; first < n_shares; first = end, bin++) {
        while (bin < last && !reaches(&s, first, below[bin + 1])) bin++;
        while (end < n_shares && (bin == last || reaches(&s, end, below[bin + 1]))) end++;
        int taken = 0;
        for (const uint8_t *at = bins; (at = memchr(at, bin, (size_t)(bins + count - at))); at++)
            room[taken++] = (struct tsu_weighted){values[at - bins], 0, weights[at - bins]};
        find(&s, room, taken, below[bin], first, end);
    }
}
