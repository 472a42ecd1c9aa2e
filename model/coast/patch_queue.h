/* The patches that a front has yet to pass, to be taken in the order of their times and, where those are equal, of
 * their numbers. Time is cut into short slots. Only the present slot's patches are kept in order, in a heap, and those
 * of each later slot wait in a list. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct tsu_patch_queue {
    const float *time_s; /* of each patch */
    float slots_per_s;
    int slot, last_slot; /* the present one, and the latest that has a list */
    uint32_t *lists;     /* each slot's first place in `waiting`, or 0 */
    struct tsu_waiting_patch *waiting;
    uint32_t n_waiting;
    uint64_t *heap; /* from index 1 */
    size_t count;
};

/* False if memory runs out. Close it even then. Any length of slot gives the same order. */
bool tsu_patch_queue_open(struct tsu_patch_queue *queue, const float *time_s, size_t most_puts, float slot_s);
void tsu_patch_queue_close(struct tsu_patch_queue *queue); /* accepts a zeroed one */

/* Whenever a patch's time has been set, or has fallen. It is finite, and not negative. */
void tsu_patch_queue_put(struct tsu_patch_queue *queue, int patch);

/* -1 once it is empty. */
int tsu_patch_queue_take(struct tsu_patch_queue *queue);
