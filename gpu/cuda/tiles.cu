#include "gpu/cuda/tiles.h"

#include "gpu/cuda/addresses.cuh"
#include "gpu/cuda/launch.cuh"

namespace {

constexpr int LIST_THREADS = 1024;

/* Whether a tile moves, or a neighbour does in the fringe that faces it. A neighbour's fringes do not matter if it lies
 * in another strip, where they are unknown, or beside the place where the mesh wraps, where the last tile is cut short.
 */
__device__ bool may_be_reached(const Strip &s, int x, int y) {
    int across = s.tiling.across, last = across - 1, top = s.strip.tile_rows - 1;
    bool wraps = s.mesh.wrapped, by_wrap = wraps && (x == 0 || x >= last - 1), reached = false;
    for (int dy = -1; dy <= 1; dy++) {
        int row = y + dy;
        const uint8_t *moving = row < 0 ? s.moving_below : row > top ? s.moving_above : s.moving + row * across;
        if (row < 0 || row > top || by_wrap) {
            reached |= tsu_any_beside(moving, x, across, wraps);
            continue;
        }
        for (int dx = -1; dx <= 1; dx++) {
            if (x + dx < 0 || x + dx > last) continue;
            uint32_t facing = (dx ? 1u << 8 * (dx < 0 ? EAST_FRINGE : WEST_FRINGE) : 0) |
                              (dy ? 1u << 8 * (dy < 0 ? NORTH_FRINGE : SOUTH_FRINGE) : 0);
            reached |= moving[x + dx] & ((s.fringes[row * across + x + dx] & facing) == facing);
        }
    }
    return reached;
}

__device__ bool is_outermost(const Strip &s, int x, int y) {
    const tsu_tiling &t = s.tiling;
    return x == 0 || (x + 1) * t.tile_nx + t.halo_x >= s.mesh.nx || y == 0 || y == s.strip.tile_rows - 1 ||
           (s.strip.first_tile_row + y + 1) * t.tile_ny + t.halo_y >= s.mesh.ny;
}

/* Lists the tiles with water that a wave may reach. Each block's tiles stay in order, so that tiles which share a halo
 * run at about the same time and read it from the cache. */
__global__ __launch_bounds__(LIST_THREADS) void list_awake(const __grid_constant__ Strip s, int list) {
    __shared__ int before_warp[32];
    follow_earlier_kernel();
    int across = s.tiling.across, tile = blockIdx.x * LIST_THREADS + threadIdx.x, x = tile % across, y = tile / across;
    bool awake = y < s.strip.tile_rows && s.wet[tile] & may_be_reached(s, x, y);
    uint32_t entry = uint32_t(y) << 16 | x | is_outermost(s, x, y) * IS_OUTERMOST;
    if (awake && s.fringes[tile] == ALL_FRINGES) entry |= MOVES_WHOLLY;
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
    int row = blockIdx.x * blockDim.z + threadIdx.z, wrapped = s.mesh.wrapped, k = threadIdx.x;
    if (row >= s.strip.rows) return;
    real *plane = state_row<real>(s, s.states[state], row) + threadIdx.y * s.tiling.pitch + TSU_PAD;
    int i = k < wrapped ? k - wrapped : s.mesh.nx + k - wrapped;
    plane[i] = plane[tsu_mod(i, s.mesh.nx)];
}

template <typename real>
__global__ void check_finite(const __grid_constant__ Strip s, int state) {
    const real *heights = state_row<real>(s, s.states[state], s.tiling.halo_y + blockIdx.x) + TSU_PAD;
    for (int i = threadIdx.x; i < s.mesh.nx; i += blockDim.x)
        if (!isfinite(float(heights[i]))) s.counters->not_finite = 1;
}

__global__ __launch_bounds__(32 * TSU_CUDA_MOST_WARPS) void accept_state(const __grid_constant__ Strip s) {
    if (threadIdx.x + threadIdx.y == 0) s.fringes[blockIdx.x] = s.moving[blockIdx.x] * ALL_FRINGES;
    uint32_t &pending = own_masks(s).pending;
    for (int bit = 0; bit < s.kernel.rows * TSU_CUDA_COLUMNS; bit++) {
        TileCell cell = tile_cell(s, bit);
        if (pending >> bit & 1 && s.arrival[cell_at(s, cell.row, TSU_PAD + cell.i)]) pending ^= 1u << bit;
    }
}

} // namespace

cudaError_t tsu_cuda_list_awake(const Strip *s, int list, cudaStream_t stream) {
    Launch launch(tsu_div_up(s->tiling.across * s->strip.tile_rows, LIST_THREADS), LIST_THREADS, stream);
    if (s->kernel.staged) launch.start_early();
    return cudaLaunchKernelEx(&launch.config, list_awake, *s, list);
}

cudaError_t tsu_cuda_wrap(const Strip *s, int state, cudaStream_t stream) {
    auto kernel = s->doubles ? wrap<double> : wrap<float>;
    dim3 threads(2 * s->mesh.wrapped, s->tiling.state_planes, 4);
    kernel<<<tsu_div_up(s->strip.rows, threads.z), threads, 0, stream>>>(*s, state);
    return cudaGetLastError();
}

cudaError_t tsu_cuda_check_finite(const Strip *s, int state, cudaStream_t stream) {
    auto kernel = s->doubles ? check_finite<double> : check_finite<float>;
    kernel<<<s->strip.tile_rows * s->tiling.tile_ny, 256, 0, stream>>>(*s, state);
    return cudaGetLastError();
}

cudaError_t tsu_cuda_accept_state(const Strip *s, cudaStream_t stream) {
    accept_state<<<s->tiling.across * s->strip.tile_rows, dim3(32, s->kernel.warps), 0, stream>>>(*s);
    return cudaGetLastError();
}
