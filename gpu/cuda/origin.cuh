/* Where a thread of the step kernel lies in a tile of the list. */
#pragma once
#include "gpu/cuda/quad.cuh"

/* K is a Shape of step.cu. Rows and columns are those of the thread's first cell. */
template <class K>
struct Origin {
    using real = typename K::real;
    int warp, tile_x, tile_y;
    int inner_row;                 /* counting from the tile's first outside the halo */
    int row, first_column, column; /* in the strip's arrays; the second is that of the warp's first lane */
    bool inner_column;

    __device__ __forceinline__ Origin(uint32_t entry, int warp)
        : warp(warp), tile_x(entry & (TILE_FLAGS - 1)), tile_y(entry >> 16), inner_row(warp * K::ROWS - K::STEPS),
          row(K::HALO_Y + tile_y * K::NY + inner_row), first_column(TSU_PAD + tile_x * K::NX - K::HALO_X),
          column(first_column + threadIdx.x * COLUMNS),
          inner_column(unsigned(threadIdx.x * COLUMNS - K::HALO_X) < K::NX) {}

    __device__ __forceinline__ bool is_inner_row(int y) const { return unsigned(inner_row + y) < K::NY; }
    /* A bit for each of the thread's rows that lies outside the halo. */
    __device__ __forceinline__ uint32_t inner_rows() const {
        auto first = [](int rows) { return (1u << tsu_min(tsu_max(rows, 0), K::ROWS)) - 1; };
        return first(K::NY - inner_row) & ~first(-inner_row);
    }
    __device__ __forceinline__ bool has_inner_rows() const { return inner_row > -K::ROWS && inner_row < K::NY; }

    /* The masks of the warp's first lane, which those of the others follow. */
    __device__ __forceinline__ tsu_cuda_masks *masks(const Strip &s) const {
        return s.masks + (size_t(tile_y * s.tiling.across + tile_x) * K::TILE_WARPS + warp) * 32;
    }
    __device__ __forceinline__ const RowFactors<real> *factors(const Strip &s) const {
        return static_cast<const RowFactors<real> *>(s.row_factors) + row;
    }
    __device__ __forceinline__ real *max_m(const Strip &s, int y) const {
        return static_cast<real *>(s.max_m) + cell_at(s, row, column) + y * s.tiling.pitch;
    }
};
