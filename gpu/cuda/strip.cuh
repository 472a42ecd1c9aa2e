/* Addresses within a strip's arrays. Rows count from the first of the lower halo. */
#pragma once
#include "gpu/cell.h"
#include "gpu/cuda/launch.h"

using Strip = tsu_cuda_strip;

constexpr unsigned ALL_LANES = ~0u;

template <typename real>
constexpr int ROWS_PER_THREAD = sizeof(real) == 4 ? int(TSU_CUDA_SINGLE_ROWS) : int(TSU_CUDA_DOUBLE_ROWS);

/* The row's heights; its east and north fluxes follow, a pitch apart. */
template <typename real>
__device__ __forceinline__ real *state_row(const Strip &s, const tsu_cuda_state &state, int row) {
    int halo = s.tiling.halo_y, end = s.strip.rows - halo;
    void *part = row < halo ? state.below : row < end ? state.own : state.above;
    row -= row < halo ? 0 : row < end ? halo : end;
    return static_cast<real *>(part) + size_t(row) * (TSU_STATE_PLANES * s.tiling.pitch);
}

template <typename real>
__device__ __forceinline__ real *floor_row(const Strip &s, int row) {
    return static_cast<real *>(s.floor) + size_t(row) * (s.tiling.floor_planes * s.tiling.pitch);
}

__device__ __forceinline__ size_t cell_at(const Strip &s, int row, int column) {
    return size_t(row) * s.tiling.pitch + column;
}

__device__ __forceinline__ void mark_moving(const Strip &s, int x, int y) {
    s.moving[y * s.tiling.across + x] = 1;
    if (y == 0 && s.to_below.moving) s.to_below.moving[x] = 1;
    if (y == s.strip.tile_rows - 1 && s.to_above.moving) s.to_above.moving[x] = 1;
}
