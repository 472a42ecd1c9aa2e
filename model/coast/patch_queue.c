#include "model/coast/patch_queue.h"

#include <stdlib.h>
#include <string.h>

enum { SLOTS = 1 << 18 }; /* the last has all later times too */

/* An entry has a time in its upper 32 bits, and a patch's number in the lower. The bits of floats that are not negative
 * sort as the floats do. */
typedef uint64_t entry;

struct __attribute__((packed)) tsu_waiting_patch {
    entry entry;
    uint32_t next;
};

bool tsu_patch_queue_open(struct tsu_patch_queue *q, const float *time_s, size_t most_puts, float slot_s) {
    *q = (struct tsu_patch_queue){.time_s = time_s,
                                  .slots_per_s = 1 / slot_s,
                                  .lists = calloc(SLOTS, sizeof *q->lists),
                                  .waiting = malloc((most_puts + 1) * sizeof *q->waiting),
                                  .heap = malloc((most_puts + 1) * sizeof *q->heap)};
    if (q->heap) q->heap[0] = 0;
    return q->lists && q->waiting && q->heap;
}

void tsu_patch_queue_close(struct tsu_patch_queue *q) {
    free(q->lists);
    free(q->waiting);
    free(q->heap);
}

static entry entry_of(const struct tsu_patch_queue *q, int patch) {
    uint32_t bits;
    memcpy(&bits, &q->time_s[patch], sizeof bits);
    return (entry)bits << 32 | (uint32_t)patch;
}

/* False if the patch's time has fallen since. */
static bool holds(const struct tsu_patch_queue *q, entry e) { return e == entry_of(q, (int)(uint32_t)e); }

static void rise(entry *heap, size_t at, entry value) {
    for (; heap[at / 2] > value; at /= 2) heap[at] = heap[at / 2]; /* heap[0] is 0, which ends this */
    heap[at] = value;
}

/* The gap sinks to the bottom before the last entry fills it, since that takes no branch that is hard to predict. */
static entry pop(struct tsu_patch_queue *q) {
    entry *heap = q->heap, first = heap[1];
    size_t at = 1, last = q->count--;
    for (size_t child = 2; child < last; at = child, child *= 2) {
        child += heap[child + 1] < heap[child];
        heap[at] = heap[child];
    }
    rise(heap, at, heap[last]);
    return first;
}

void tsu_patch_queue_put(struct tsu_patch_queue *q, int patch) {
    float slots = q->time_s[patch] * q->slots_per_s;
    int slot = slots < SLOTS - 1 ? (int)slots : SLOTS - 1;
    if (slot <= q->slot) {
        rise(q->heap, ++q->count, entry_of(q, patch));
        return;
    }
    q->waiting[++q->n_waiting] = (struct tsu_waiting_patch){entry_of(q, patch), q->lists[slot]};
    q->lists[slot] = q->n_waiting;
    q->last_slot = slot > q->last_slot ? slot : q->last_slot;
}

int tsu_patch_queue_take(struct tsu_patch_queue *q) {
    for (;;) {
        while (!q->count && q->slot < q->last_slot)
            for (uint32_t k = q->lists[++q->slot]; k; k = q->waiting[k].next)
                if (holds(q, q->waiting[k].entry)) rise(q->heap, ++q->count, q->waiting[k].entry);
        if (!q->count) return -1;
        entry first = pop(q);
        if (holds(q, first)) return (int)(uint32_t)first;
    }
}
