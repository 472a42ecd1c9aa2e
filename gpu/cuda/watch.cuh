/* What is noted of a thread's cells after every step: where the wave arrives, and the heights at the gauges. */
#pragma once
#include "gpu/cuda/origin.cuh"
#include "gpu/cuda/shared_memory.cuh"

/* A mask has bit 4 y + column for each cell. */
template <typename real, int ROWS>
__device__ __forceinline__ uint32_t mask_beyond(const Quad<real> (&h)[ROWS], real threshold_m) {
    uint32_t columns[COLUMNS] = {}, mask = 0;
    UNROLLED(int y = ROWS - 1; y >= 0; y--) /* shifts each margin's sign in, with three bits that are then dropped */
    EACH_COLUMN(c) columns[c] = __funnelshift_l(high_bits(margin(threshold_m, h[y][c])), columns[c], COLUMNS);
    EACH_COLUMN(c) mask |= (columns[c] & 0x88888888u) >> (COLUMNS - 1 - c);
    return mask;
}

/* `step` counts from the start of the run. */
template <class K>
__device__ __forceinline__ void note_arrivals(const Strip &s, Origin<K> at, uint32_t arrived, uint32_t &pending,
                                              int step) {
    if (arrived) at.masks(s)[threadIdx.x].pending = pending ^= arrived;
    int32_t *arrival = s.arrival + cell_at(s, at.row, at.column);
    for (; arrived; arrived &= arrived - 1) {
        unsigned bit = __ffs(arrived) - 1;
        arrival[bit / COLUMNS * s.tiling.pitch + bit % COLUMNS] = 1 + step;
    }
}

/* Registers cannot be indexed, so a gauge's row goes through the thread's scratch in shared memory. The whole warp goes
 * round together, since lanes that part and meet again would take longer. */
template <typename real, int ROWS>
__device__ __forceinline__ void sample_gauges(const Quad<real> (&h)[ROWS], Quad<real> &scratch, uint32_t gauges,
                                              float *gauge_m, uint32_t sample) {
#pragma unroll 1
    do {
        unsigned bit = __ffs(gauges) - 1;
        UNROLLED(int y = 0; y < ROWS; y++) store_shared(bit / COLUMNS == y, shared_address(&scratch), h[y]);
        if (gauges) gauge_m[sample] = float(scratch[bit % COLUMNS]);
        sample++, gauges &= gauges - 1;
    } while (__any_sync(ALL_LANES, gauges));
}
