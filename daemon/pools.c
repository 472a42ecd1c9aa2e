#include "daemon/pools.h"

#include <stdlib.h>
#include <string.h>

static const double CONTEXT_BYTES = 0.6e9; /* that each worker costs on its card before any job */
static const double HOST_SHARE = 0.7;      /* of the machine's memory, for CPU solvers */
static const double KEPT_SHARE = 1 / 9.0;

bool tsu_pool_deal(struct tsu_pool *pool, const struct tsu_card *cards, int n_cards, int slots_each,
                   struct tsu_error *err) {
    pool->n_slots = n_cards * slots_each;
    pool->slots = calloc((size_t)pool->n_slots, sizeof *pool->slots);
    if (!pool->slots) return tsu_no_memory(err, "a pool");
    for (int k = 0; k < pool->n_slots; k++) {
        const struct tsu_card *card = &cards[k % n_cards];
        double share = card->memory_bytes / slots_each;
        share = pool->backend == TSU_CUDA ? fmax(share - CONTEXT_BYTES, share / 2) : HOST_SHARE * share;
        pool->slots[k] = (struct tsu_slot){.device = card->index,
                                           .budget_bytes = floor((1 - KEPT_SHARE) * share),
                                           .keep_bytes = floor(KEPT_SHARE * share)};
    }
    return true;
}

static bool fit_pool(const struct tsu_pool *pool, const struct tsu_needs *needs, int *partitions,
                     struct tsu_error *err) {
    double budget = INFINITY;
    for (int k = 0; k < pool->n_slots; k++) budget = fmin(budget, pool->slots[k].budget_bytes);
    int most = tsu_min(pool->n_slots, TSU_MOST_PARTITIONS);
    const char *slots = pool->backend == TSU_CUDA ? "virtual GPUs" : "CPU slots";
    if (needs->partitions > most)
        return tsu_fail(err, TSU_INVALID, "/resources/partitions",
                        "expected at most %d partitions, the %s of pool \"%s\", got %d", most, slots, pool->name,
                        needs->partitions);
    if (needs->partitions) most = needs->partitions;
    if (needs->memory_bytes > most * budget)
        return tsu_fail(err, TSU_INVALID, needs->partitions ? "/resources/partitions" : "",
                        "the job needs %.3g GB of memory, and %d %s of pool \"%s\" have %.3g GB",
                        needs->memory_bytes / 1e9, most, slots, pool->name, most * budget / 1e9);
    *partitions = needs->partitions ? needs->partitions : tsu_max((int)ceil(needs->memory_bytes / budget), 1);
    return true;
}

bool tsu_pools_fit(const struct tsu_pool *pools, int n_pools, const struct tsu_needs *needs, int *pool, int *partitions,
                   struct tsu_error *err) {
    bool named = false, tried = false;
    for (enum tsu_backend_kind backend = TSU_CUDA; backend <= TSU_CPU; backend++) { /* cards first */
        for (*pool = 0; *pool < n_pools; ++*pool) {
            const struct tsu_pool *p = &pools[*pool];
            if (p->backend != backend || (needs->pool[0] && strcmp(needs->pool, p->name) != 0)) continue;
            named = true;
            if (needs->backend != TSU_AUTO && needs->backend != backend) continue;
            if (fit_pool(p, needs, partitions, err)) return true;
            tried = true;
        }
    }
    if (tried) return false;
    if (!named)
        return tsu_fail(err, TSU_INVALID, "/resources/pool", "there is no pool \"%s\"; /v1/pools lists them",
                        needs->pool);
    return tsu_fail(err, TSU_INVALID, "/resources/backend",
                    "the job requires the %s backend, and no pool that it may use has it",
                    tsu_backend_names[needs->backend]);
}

/* The lowest free slots, so that one job after another finds the same warm worker, and partitions spread over cards. */
static bool take_slots(const struct tsu_pool *pool, struct tsu_choice *choice) {
    int lead = 0, count = 1;
    while (lead < pool->n_slots && (pool->slots[lead].holder || !pool->slots[lead].ready)) lead++;
    if (lead == pool->n_slots) return false;
    choice->slots[0] = lead;
    for (int k = 0; k < pool->n_slots && count < choice->partitions; k++)
        if (k != lead && !pool->slots[k].holder) choice->slots[count++] = k;
    return count == choice->partitions;
}

static bool is_waited_for(const struct tsu_pool *pools, int n_pools, const struct tsu_needs *queue,
                          const struct tsu_choice *choice) {
    struct tsu_choice earlier;
    for (int job = 0; job < choice->job; job++)
        if (tsu_pools_fit(pools, n_pools, &queue[job], &earlier.pool, &earlier.partitions, &earlier.why) &&
            earlier.pool == choice->pool)
            return true;
    return false;
}

bool tsu_pools_choose(const struct tsu_pool *pools, int n_pools, const struct tsu_needs *queue, int n_queued,
                      struct tsu_choice *choice) {
    for (choice->job = 0; choice->job < n_queued; choice->job++) {
        choice->impossible =
            !tsu_pools_fit(pools, n_pools, &queue[choice->job], &choice->pool, &choice->partitions, &choice->why);
        if (choice->impossible) return true;
        if (take_slots(&pools[choice->pool], choice) && !is_waited_for(pools, n_pools, queue, choice)) return true;
    }
    return false;
}
