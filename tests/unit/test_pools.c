/* The scheduler's choices, on pretend cards. */
#include "daemon/pools.h"
#include "tests/unit/support.h"

#include <stdlib.h>
#include <string.h>

static struct tsu_pool pretend_pool(int n_cards, int slots_each) {
    struct tsu_card cards[16];
    for (int k = 0; k < n_cards; k++) cards[k] = (struct tsu_card){k, 80e9};
    struct tsu_pool pool = {.name = "gpu", .backend = TSU_CUDA};
    check_ok(tsu_pool_deal(&pool, cards, n_cards, slots_each, &err));
    for (int k = 0; k < pool.n_slots; k++) pool.slots[k].ready = true;
    return pool;
}

static void a_job_takes_the_slots_that_its_memory_needs_on_different_cards(void **state) {
    (void)state;
    struct tsu_pool pool = pretend_pool(2, 2);
    struct tsu_needs needs = {.memory_bytes = 50e9};
    struct tsu_choice choice;
    check(tsu_pools_choose(&pool, 1, &needs, 1, &choice) && !choice.impossible && choice.partitions == 2);
    check(pool.slots[choice.slots[0]].device != pool.slots[choice.slots[1]].device);
    check(2 * (pool.slots[0].budget_bytes + pool.slots[0].keep_bytes) < 80e9);
    needs.partitions = 1;
    check_refused(tsu_pools_fit(&pool, 1, &needs, &choice.pool, &choice.partitions, &err), "/resources/partitions",
                  "50 GB");
    needs = (struct tsu_needs){.memory_bytes = 150e9};
    check(tsu_pools_choose(&pool, 1, &needs, 1, &choice) && choice.impossible);
    free(pool.slots);
}

static void jobs_start_in_order_and_never_share_a_slot(void **state) {
    (void)state;
    enum { JOBS = 60 };
    for (uint64_t seed = 0; seed < 50; seed++) {
        seed_random(seed);
        int n_cards = random_int(1, 16);
        struct tsu_pool pool = pretend_pool(n_cards, random_int(1, 4));
        struct tsu_needs queue[JOBS];
        for (int k = 0; k < JOBS; k++)
            queue[k] = (struct tsu_needs){.partitions = random_int(0, 3) ? 1 : random_int(1, pool.n_slots)};
        for (int next = 0; next < JOBS;) {
            struct tsu_choice choice;
            int free_slots = 0;
            for (int k = 0; k < pool.n_slots; k++) free_slots += !pool.slots[k].holder;
            bool chosen = tsu_pools_choose(&pool, 1, queue + next, JOBS - next, &choice);
            check(chosen == (free_slots >= queue[next].partitions));
            if (chosen) {
                check(choice.job == 0 && choice.partitions == queue[next].partitions);
                next++;
                for (int k = 0; k < choice.partitions; k++) {
                    check(!pool.slots[choice.slots[k]].holder);
                    pool.slots[choice.slots[k]].holder = next;
                }
                continue;
            }
            int64_t ending = pool.slots[random_int(0, pool.n_slots - 1)].holder;
            for (int k = 0; k < pool.n_slots; k++)
                if (pool.slots[k].holder == ending) pool.slots[k].holder = 0;
        }
        free(pool.slots);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_job_takes_the_slots_that_its_memory_needs_on_different_cards),
        cmocka_unit_test(jobs_start_in_order_and_never_share_a_slot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
