/* The small kernels around a pass: which tiles to run, the seam of a mesh that wraps, and reading results back. */
#include "gpu/cuda/strip.cuh"

namespace {

constexpr int LIST_THREADS = 1024;

/* Lists the tiles with water that move or have a neighbour that does. Each block's tiles stay in order, so that tiles
 * which share a halo run at about the same time and read it from the cache. */
__global__ __launch_bounds__(LIST_THREADS) void list_awake(const __grid_constant__ Strip s, int list) {
    __shared__ int before_warp[32];
    int across = s.tiling.across, tile = blockIdx.x * LIST_THREADS + threadIdx.x, x = tile % across, y = tile / across;
    bool awake = false, wraps = s.world.wrapped;
    uint32_t entry = 0;
    if (y < s.strip.tile_rows) {
        const uint8_t *own = s.moving + y * across, *below = y ? own - across : s.moving_below;
        const uint8_t *above = y < s.strip.tile_rows - 1 ? own + across : s.moving_above;
        awake = s.wet[tile] & (tsu_any_beside(below, x, across, wraps) | tsu_any_beside(own, x, across, wraps) |
                               tsu_any_beside(above, x, across, wraps));
        entry = uint32_t(y) << 16 | uint32_t(own[x]) << 15 | x;
    }
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    unsigned votes = __ballot_sync(ALL_LANES, awake);
    if (lane == 0) before_warp[warp] = __popc(votes);
    __syncthreads();
    if (warp == 0) {
        int own = before_warp[lane], upto = own;
        for (int reach = 1; reach < 32; reach *= 2) {
            int earlier = __shfl_up_sync(ALL_LANES, upto, reach);
            if (lane >= reach) upto += earlier;
        }
        int first = lane == 31 ? atomicAdd(&s.n_awake[list], upto) : 0;
        before_warp[lane] = __shfl_sync(ALL_LANES, first, 31) + upto - own;
    }
    __syncthreads();
    if (awake) s.awake[before_warp[warp] + __popc(votes & ((1u << lane) - 1))] = entry;
    if (tile == 0) s.n_awake[1 - list] = 0;
}

template <typename real>
__global__ void wrap(const __grid_constant__ Strip s, int state) {
    int row = blockIdx.x * blockDim.z + threadIdx.z, wrapped = s.world.wrapped, k = threadIdx.x;
    if (row >= s.strip.rows) return;
    real *plane = state_row<real>(s, s.states[state], row) + threadIdx.y * s.tiling.pitch + TSU_PAD;
    int i = k < wrapped ? k - wrapped : s.world.nx + k - wrapped;
    plane[i] = plane[tsu_mod(i, s.world.nx)];
}

template <typename real>
__global__ void check_finite(const __grid_constant__ Strip s, int state) {
    const real *heights = state_row<real>(s, s.states[state], s.tiling.halo_y + blockIdx.x) + TSU_PAD;
    for (int i = threadIdx.x; i < s.world.nx; i += blockDim.x)
        if (!isfinite(float(heights[i]))) s.tally->not_finite = 1;
}

template <typename real>
__global__ void gather(const __grid_constant__ Strip s, tsu_cuda_field field, int state, const int *tiles,
                       int32_t *out) {
    const tsu_tiling &t = s.tiling;
    int tile = tiles[blockIdx.x], cells = t.tile_nx * t.tile_ny;
    for (int k = threadIdx.x; k < cells; k += blockDim.x) {
        int row = tile / t.across * t.tile_ny + t.halo_y + k / t.tile_nx;
        int column = TSU_PAD + tile % t.across * t.tile_nx + k % t.tile_nx;
        const real *value = field == TSU_CUDA_HEIGHT ? state_row<real>(s, s.states[state], row) + column
                                                     : static_cast<real *>(s.max_m) + cell_at(s, row, column);
        out[size_t(blockIdx.x) * cells + k] =
            field == TSU_CUDA_ARRIVAL ? s.arrival[cell_at(s, row, column)] : __float_as_int(float(*value));
    }
}

} // namespace

cudaError_t tsu_cuda_list_awake(const Strip *s, int list, cudaStream_t stream) {
    list_awake<<<tsu_div_up(s->tiling.across * s->strip.tile_rows, LIST_THREADS), LIST_THREADS, 0, stream>>>(*s, list);
    return cudaGetLastError();
}

cudaError_t tsu_cuda_wrap(const Strip *s, int state, cudaStream_t stream) {
    auto kernel = s->doubles ? wrap<double> : wrap<float>;
    dim3 threads(2 * s->world.wrapped, TSU_STATE_PLANES, 4);
    kernel<<<tsu_div_up(s->strip.rows, threads.z), threads, 0, stream>>>(*s, state);
    return cudaGetLastError();
}

cudaError_t tsu_cuda_check_finite(const Strip *s, int state, cudaStream_t stream) {
    auto kernel = s->doubles ? check_finite<double> : check_finite<float>;
    kernel<<<s->strip.tile_rows * s->tiling.tile_ny, 256, 0, stream>>>(*s, state);
    return cudaGetLastError();
}

cudaError_t tsu_cuda_gather(const Strip *s, tsu_cuda_field field, int state, const int *tiles, int n_tiles, void *out,
                            cudaStream_t stream) {
    auto kernel = s->doubles ? gather<double> : gather<float>;
    kernel<<<n_tiles, 256, 0, stream>>>(*s, field, state, tiles, static_cast<int32_t *>(out));
    return cudaGetLastError();
}
