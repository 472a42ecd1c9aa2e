/* Addresses within a strip's arrays. Rows count from the first of the lower halo. */
#pragma once
#include "gpu/cuda/strip.h"
#include "gpu/schemes/linear_cell.h"

using Strip = tsu_cuda_strip;

constexpr unsigned ALL_LANES = ~0u;

/* An entry in the list of awake tiles is row << 16 | flags | column. */
constexpr uint32_t NO_TILE = ~0u, TILE_FLAGS = TSU_CUDA_MOST_ACROSS;
constexpr uint32_t IS_OUTERMOST = TILE_FLAGS;     /* it may meet an edge of the mesh, or of its strip */
constexpr uint32_t MOVES_WHOLLY = TILE_FLAGS * 2; /* all four of its fringes count as moving */

/* The row's heights; its other planes follow, a pitch apart. */
template <typename real>
__device__ __forceinline__ real *state_row(const Strip &s, const tsu_cuda_state &state, int row) {
    return static_cast<real *>(state.below) + size_t(row) * (s.tiling.state_planes * s.tiling.pitch);
}

template <typename real>
__device__ __forceinline__ real *floor_row(const Strip &s, int row) {
    return static_cast<real *>(s.floor) + size_t(row) * (s.tiling.floor_planes * s.tiling.pitch);
}

__device__ __forceinline__ size_t cell_at(const Strip &s, int row, int column) {
    return size_t(row) * s.tiling.pitch + column;
}

/* Places in the strip's boundaries. The mesh's first row and its last come first, and then the sides of every row. */
__device__ __forceinline__ uint32_t end_boundary(const Strip &s, int end, int column) {
    return uint32_t(end * s.tiling.pitch + column) / TSU_CUDA_COLUMNS;
}

__device__ __forceinline__ uint32_t side_boundary(const Strip &s, int row, int side) {
    return end_boundary(s, 2, 0) + row * TSU_CUDA_SIDES + side;
}

__device__ __forceinline__ void mark_moving(const Strip &s, int x, int y) {
    s.moving[y * s.tiling.across + x] = 1;
    if (y == 0 && s.to_below.moving) s.to_below.moving[x] = 1;
    if (y == s.strip.tile_rows - 1 && s.to_above.moving) s.to_above.moving[x] = 1;
}

/* A tile's fringe on one side is the part from which a wave could leave that way before the tiles are next listed. */
enum Fringe { WEST_FRINGE, EAST_FRINGE, SOUTH_FRINGE, NORTH_FRINGE };
constexpr uint32_t ALL_FRINGES = 0x01010101;

__device__ __forceinline__ uint8_t *fringes_of(const Strip &s, int x, int y) {
    return reinterpret_cast<uint8_t *>(&s.fringes[y * s.tiling.across + x]);
}

/* For a kernel with a block for each tile and the step kernel's threads: this thread's masks, and its cell for a bit of
 * them. A cell is `inner` unless it lies in the halo or beyond the mesh's last column. */
__device__ __forceinline__ tsu_cuda_masks &own_masks(const Strip &s) {
    return s.masks[(size_t(blockIdx.x) * s.kernel.warps + threadIdx.y) * 32 + threadIdx.x];
}

struct TileCell {
    int i, row;
    bool inner;
};

__device__ __forceinline__ TileCell tile_cell(const Strip &s, int bit) {
    const tsu_tiling &t = s.tiling;
    int across = threadIdx.x * TSU_CUDA_COLUMNS + bit % TSU_CUDA_COLUMNS - t.halo_x;
    int up = threadIdx.y * s.kernel.rows + bit / TSU_CUDA_COLUMNS - s.kernel.steps;
    int i = int(blockIdx.x) % t.across * t.tile_nx + across,
        row = int(blockIdx.x) / t.across * t.tile_ny + up + t.halo_y;
    return {i, row, across >= 0 && across < t.tile_nx && up >= 0 && up < t.tile_ny && i < s.mesh.nx};
}
