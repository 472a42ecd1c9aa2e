/* The quick ways of putting things in order, against the plain ones. */
#include "model/coast/patch_queue.h"
#include "model/ensemble/percentile.h"
#include "tests/unit/support.h"

#include <stdlib.h>

enum { PATCHES = 300, MOST_VALUES = 700 };

static int soonest_of(const float *time_s, const bool *taken) {
    int soonest = -1;
    for (int p = 0; p < PATCHES; p++)
        if (!taken[p] && isfinite(time_s[p]) && (soonest < 0 || time_s[p] < time_s[soonest])) soonest = p;
    return soonest;
}

static void patches_come_in_order_whatever_the_slots(void **state) {
    (void)state;
    seed_random(1);
    static const float slots_s[] = {1e-6f, 0.3f, 7, 1e6f};
    for (size_t n = 0; n < TSU_COUNT(slots_s); n++) {
        float time_s[PATCHES], now_s = 0;
        bool taken[PATCHES] = {0};
        for (int p = 0; p < PATCHES; p++) time_s[p] = INFINITY;
        struct tsu_patch_queue queue;
        check(tsu_patch_queue_open(&queue, time_s, (size_t)8 * (PATCHES + 1), slots_s[n]));
        for (int next = 0; next >= 0;) {
            for (int k = 0; k < 8; k++) { /* some times are equal, and some lie before the present */
                int p = random_int(0, PATCHES - 1);
                float new_s = fmaxf(now_s + (float)random_int(-2, 60), 0);
                if (!taken[p] && new_s < time_s[p]) time_s[p] = new_s, tsu_patch_queue_put(&queue, p);
            }
            next = tsu_patch_queue_take(&queue);
            check(next == soonest_of(time_s, taken));
            if (next >= 0) taken[next] = true, now_s = time_s[next];
        }
        tsu_patch_queue_close(&queue);
    }
}

static void the_values_of_percentiles_are_those_of_their_items(void **state) {
    (void)state;
    static const double shares[] = {0.05, 0.5, 0.95};
    static const float scales[] = {0, 1e-42f, 1, 3e38f};
    seed_random(2);
    for (int trial = 0; trial < 2000; trial++) {
        int count = random_int(1, trial % 2 ? 20 : MOST_VALUES);
        double zeros = random_between(-1, 1), spread = trial % 3 ? 0 : 30, weights[MOST_VALUES];
        float values[MOST_VALUES], scale = scales[random_int(0, 3)];
        struct tsu_weighted items[MOST_VALUES], wanted[3], found[3];
        for (int k = 0; k < count; k++) {
            values[k] = random_between(0, 1) < zeros ? 0 : scale * (float)pow(random_between(-1, 1), 5);
            weights[k] = pow(10, -random_between(0, spread)) / count;
            items[k] = (struct tsu_weighted){values[k], k, weights[k]};
        }
        tsu_percentiles(items, count, shares, 3, wanted);
        tsu_percentile_values(values, weights, count, shares, 3, items, found);
        for (int k = 0; k < 3; k++) check_that(found[k].value == wanted[k].value, "trial %d, share %d", trial, k);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(patches_come_in_order_whatever_the_slots),
        cmocka_unit_test(the_values_of_percentiles_are_those_of_their_items),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
