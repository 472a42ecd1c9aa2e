#include "gpu/cuda/fill.h"

#include "gpu/cuda/addresses.cuh"

namespace {

template <typename real>
__device__ void fill_boundaries(const Strip &s, int row, int column) {
    int i = column - TSU_PAD, j = s.strip.first_row + row;
    auto set = [&](uint32_t place, bool open) {
        tsu_open_boundary boundary = open ? tsu_open_boundary_at(&s.mesh, &s.rows[row], i, j) : tsu_open_boundary{1, 1};
        real *keep =
            static_cast<real *>(s.boundaries) + 2 * TSU_CUDA_COLUMNS * size_t(place) + column % TSU_CUDA_COLUMNS;
        keep[0] = real(boundary.keep), keep[TSU_CUDA_COLUMNS] = real(boundary.gain);
    };
    if (j == 0 || j == s.mesh.ny - 1) set(end_boundary(s, j > 0, column), true);
    const int first_columns[] = {0, (s.mesh.nx - 1) / TSU_CUDA_COLUMNS * TSU_CUDA_COLUMNS, 0};
    for (int side = 0; side < TSU_CUDA_SIDES; side++)
        if (unsigned(i - first_columns[side]) < TSU_CUDA_COLUMNS)
            set(side_boundary(s, row, side), side != TSU_CUDA_NO_SIDE);
}

/* Takes one row more than the strip has: the step kernel reads its floor and factors, though only into the halo. */
template <typename real>
__global__ void fill_cells(const __grid_constant__ Strip s) {
    int row = blockIdx.x, column = blockIdx.y * blockDim.x + threadIdx.x, pitch = s.tiling.pitch;
    if (column >= pitch) return;
    const tsu_mesh_view *w = &s.mesh;
    const tsu_row &its = s.rows[row];
    if (column == 0) {
        real *factors = static_cast<real *>(s.row_factors) + 4 * row;
        factors[0] = real(its.east_per_m), factors[1] = real(its.north_per_m);
        factors[2] = real(its.secant), factors[3] = real(its.coriolis_factor);
        for (int k = -4; row == 0 && k < 0; k++) factors[k] = 0;
    }
    int i = column - TSU_PAD, j = s.strip.first_row + row;
    if (row == s.strip.rows) {
        floor_row<real>(s, row)[column] = tsu_floor_m(w, i, j);
        return;
    }
    real faces[2], h = tsu_initial_at_m(w, i, j);
    tsu_fill_floor(w, &its, i, j, floor_row<real>(s, row) + column, pitch, faces);
    for (int plane = 0; w->coriolis && plane < 2; plane++) /* the step kernel knows a closed face by its sign */
        if (faces[plane] == 0) floor_row<real>(s, row)[plane * pitch + column] = -real(0);
    real *first = state_row<real>(s, s.states[0], row) + column,
         *second = state_row<real>(s, s.states[1], row) + column;
    first[0] = h;
    first[pitch] = tsu_flux_at_start<real>(faces[0], tsu_initial_at_m(w, i + 1, j), h);
    first[2 * pitch] = tsu_flux_at_start<real>(faces[1], tsu_initial_at_m(w, i, j + 1), h);
    if (w->dispersive) first[TSU_HEAD_PLANE * pitch] = h, first[TSU_SWING_PLANE * pitch] = 0;
    if (row < s.tiling.halo_y || row >= s.strip.rows - s.tiling.halo_y)
        for (int plane = 0; plane < s.tiling.state_planes; plane++) second[plane * pitch] = 0;
    static_cast<real *>(s.max_m)[cell_at(s, row, column)] = h;
    s.arrival[cell_at(s, row, column)] = fabs(h) > real(s.threshold_m);
    fill_boundaries<real>(s, row, column);
}

/* A block for each tile, with the step kernel's threads. */
template <typename real>
__global__ __launch_bounds__(32 * TSU_CUDA_MOST_WARPS) void fill_tiles(const __grid_constant__ Strip s) {
    const tsu_tiling &t = s.tiling;
    int x = blockIdx.x % t.across, y = blockIdx.x / t.across;
    uint32_t pending = 0;
    bool any_wet = false, wet = false, moving = false;
    for (int bit = 0; bit < s.kernel.rows * TSU_CUDA_COLUMNS; bit++) {
        auto [i, row, inner] = tile_cell(s, bit);
        any_wet |= tsu_depth_at_m(&s.mesh, i, s.strip.first_row + row) > 0;
        if (!inner) continue;
        if (!(tsu_depth_at_m(&s.mesh, i, s.strip.first_row + row) > 0)) continue;
        const real *state = state_row<real>(s, s.states[0], row) + TSU_PAD + i;
        wet = true;
        moving |= state[0] != 0 || state[t.pitch] != 0 || state[2 * t.pitch] != 0;
        if (!s.arrival[cell_at(s, row, TSU_PAD + i)]) pending |= 1u << bit;
    }
    own_masks(s) = {pending, 0, 0, any_wet};
    wet = __syncthreads_or(wet);
    moving = __syncthreads_or(moving);
    if (threadIdx.x || threadIdx.y) return;
    s.wet[blockIdx.x] = wet;
    tsu_window own = {x * t.tile_nx, (s.strip.first_tile_row + y) * t.tile_ny, t.tile_nx, t.tile_ny};
    moving |= wet && tsu_windows_meet(s.mesh.lifted, own);
    s.fringes[blockIdx.x] = moving * ALL_FRINGES;
    if (moving) mark_moving(s, x, y);
}

__global__ void fill_gauges(tsu_cuda_masks *masks, const tsu_cuda_gauge_mask *gauges, int count) {
    int k = blockIdx.x * blockDim.x + threadIdx.x;
    if (k >= count) return;
    masks[gauges[k].thread].gauges = gauges[k].gauges;
    masks[gauges[k].thread].first_column = gauges[k].first_column;
}

} // namespace

cudaError_t tsu_cuda_fill(const Strip *s, const tsu_cuda_gauge_mask *gauges, int n_gauges, cudaStream_t stream) {
    auto cells = s->doubles ? fill_cells<double> : fill_cells<float>;
    auto tiles = s->doubles ? fill_tiles<double> : fill_tiles<float>;
    cells<<<dim3(s->strip.rows + 1, tsu_div_up(s->tiling.pitch, 256)), 256, 0, stream>>>(*s);
    tiles<<<s->tiling.across * s->strip.tile_rows, dim3(32, s->kernel.warps), 0, stream>>>(*s);
    if (n_gauges) fill_gauges<<<tsu_div_up(n_gauges, 256), 256, 0, stream>>>(s->masks, gauges, n_gauges);
    cudaError_t status = cudaGetLastError();
    size_t cells_of_state = size_t(s->strip.tile_rows) * s->tiling.tile_ny * s->tiling.state_planes * s->tiling.pitch;
    return status ? status : cudaMemsetAsync(s->states[1].own, 0, cells_of_state * (s->doubles ? 8 : 4), stream);
}
