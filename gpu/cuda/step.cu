/* The step kernel. A block takes awake tiles in turn, and holds each in registers for all the steps of a pass.
 * Threads trade columns by shuffle and rows through shared memory. Where shared memory has room, the next tile is
 * copied into it meanwhile, so that the card's memory and its arithmetic are busy at the same time. */
#include "gpu/cuda/strip.cuh"

#include <cuda_pipeline.h>

namespace {

constexpr int COLUMNS = TSU_CUDA_COLUMNS, WARPS = TSU_CUDA_WARPS, THREADS = TSU_CUDA_THREADS;
constexpr int PLANES = TSU_STATE_PLANES + TSU_FACE_PLANES;
constexpr uint32_t NO_TILE = ~0u, IS_MOVING = 1u << 15;

template <typename real>
struct alignas(16) Quad {
    real v[COLUMNS];
    __device__ __forceinline__ real &operator[](int c) { return v[c]; }
    __device__ __forceinline__ real operator[](int c) const { return v[c]; }
};

template <typename T>
__device__ __forceinline__ void copy_async(T &to, const void *from) {
#pragma unroll
    for (int at = 0; at < int(sizeof(T)); at += 16)
        __pipeline_memcpy_async(reinterpret_cast<char *>(&to) + at, static_cast<const char *>(from) + at, 16);
}

template <typename real, bool CORIOLIS, bool STAGED>
struct Tile {
    using Row = Quad<real>;
    static constexpr int ROWS = ROWS_PER_THREAD<real>;
    static constexpr int HALO_X = sizeof(real) == 4 ? int(TSU_CUDA_SINGLE_STEPS) : int(TSU_CUDA_DOUBLE_STEPS);
    static constexpr int HALO_Y = HALO_X + CORIOLIS;
    static constexpr int NX = TSU_CUDA_WIDTH - 2 * HALO_X, NY = ROWS * WARPS - 2 * HALO_Y;

    struct Shared {
        /* Slot w + 1 is what warp w shows to the one above it; slot w, what it shows to the one below. */
        Row top_transport[WARPS + 1][32], top_pairs[WARPS + 1][32];
        Row bottom_height[WARPS + 1][32], bottom_pairs[WARPS + 1][32];
        /* A thread stages only its own cells, so these need no barrier. */
        Row next[STAGED ? ROWS : 1][PLANES][STAGED ? THREADS : 1], old_max[STAGED ? NY : 1][32];
        uint4 next_note[THREADS];
    };

    /* A thread's first cell in a tile of the list. */
    struct Origin {
        int x, y, row, column;
        __device__ __forceinline__ explicit Origin(uint32_t entry)
            : x(entry & (IS_MOVING - 1)), y(entry >> 16), row(y * NY + threadIdx.y * ROWS),
              column(TSU_PAD + x * NX - HALO_X + threadIdx.x * COLUMNS) {}
    };

    const Strip &s;
    const tsu_cuda_pass &pass;
    Shared &shared;
    const int lane = threadIdx.x, warp = threadIdx.y, thread = warp * 32 + lane;

    Row h[ROWS], u[ROWS], v[ROWS], east[ROWS], north[ROWS], top[ROWS];
    real secant[ROWS], turn[ROWS + 1];
    uint32_t pending, gauges, first_column;

    __device__ __forceinline__ Tile(const Strip &s, const tsu_cuda_pass &pass, Shared &shared)
        : s(s), pass(pass), shared(shared) {}

    __device__ __forceinline__ int inner_row(int y) const { return warp * ROWS + y - HALO_Y; }

    __device__ __forceinline__ bool is_inner(int y) const {
        return unsigned(lane * COLUMNS - HALO_X) < NX && unsigned(inner_row(y)) < NY;
    }

    __device__ __forceinline__ tsu_cuda_note &note_of(Origin at) const {
        return s.notes[size_t(at.y * s.tiling.across + at.x) * THREADS + thread];
    }

    __device__ __forceinline__ Row &max_of(Origin at, int y) const {
        return *reinterpret_cast<Row *>(static_cast<real *>(s.max_m) + cell_at(s, at.row + y, at.column));
    }

    __device__ __forceinline__ const Row *source(Origin at, int y, int plane) const {
        const real *row = plane < TSU_STATE_PLANES
                              ? state_row<real>(s, s.states[pass.from], at.row + y) + plane * s.tiling.pitch
                              : face_row<real>(s, at.row + y) + (plane - TSU_STATE_PLANES) * s.tiling.pitch;
        return reinterpret_cast<const Row *>(row + at.column);
    }

    /* Stages row y of a tile. One row a step keeps the copies from queueing up and stalling the warp. */
    __device__ __forceinline__ void prefetch(uint32_t entry, int y) {
        if constexpr (STAGED) {
            if (entry == NO_TILE || y >= ROWS) return;
            Origin at(entry);
#pragma unroll
            for (int plane = 0; plane < PLANES; plane++) copy_async(shared.next[y][plane][thread], source(at, y, plane));
            if (y == 0) copy_async(shared.next_note[thread], &note_of(at));
        }
    }

    __device__ __forceinline__ void finish_prefetch(uint32_t entry, int from_row) {
#pragma unroll 1
        for (int y = from_row; STAGED && y < ROWS; y++) prefetch(entry, y);
        if (STAGED) __pipeline_commit();
    }

    __device__ __forceinline__ void load(Origin at) {
        const real *factors = static_cast<const real *>(s.row_factors) + 2 * at.row;
#pragma unroll
        for (int y = 0; y <= ROWS; y++) {
            if (y < ROWS) secant[y] = __ldg(factors + 2 * y);
            if (CORIOLIS) turn[y] = __ldg(factors + 2 * y + 1);
        }
        if (STAGED) __pipeline_wait_prior(0);
        uint4 note = STAGED ? shared.next_note[thread] : reinterpret_cast<uint4 &>(note_of(at));
        pending = note.x, gauges = note.y, first_column = note.z;
#pragma unroll
        for (int y = 0; y < ROWS; y++) {
            Row *planes[PLANES] = {&h[y], &u[y], &v[y], &east[y], &north[y]};
#pragma unroll
            for (int plane = 0; plane < PLANES; plane++)
                *planes[plane] = STAGED ? shared.next[y][plane][thread] : *source(at, y, plane);
            top[y] = h[y];
            if (STAGED && is_inner(y)) copy_async(shared.old_max[inner_row(y)][lane], &max_of(at, y));
        }
        if (STAGED) __pipeline_commit();
    }

    static __device__ __forceinline__ Row east_of(Row r) {
        return {r[1], r[2], r[3], __shfl_down_sync(ALL_LANES, r[0], 1)};
    }

    static __device__ __forceinline__ Row west_of(Row r) { return {__shfl_up_sync(ALL_LANES, r[3], 1), r[0], r[1], r[2]}; }

    static __device__ __forceinline__ Row sum(Row a, Row b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3]}; }

    static __device__ __forceinline__ Row transport(Row flux, Row face) {
#pragma unroll
        for (int c = 0; c < COLUMNS; c++) flux[c] = tsu_transport(flux[c], face[c], CORIOLIS);
        return flux;
    }

    __device__ __forceinline__ Row north_pairs(int y) const { return sum(v[y], east_of(v[y])); }
    __device__ __forceinline__ Row east_pairs(int y) const { return sum(west_of(u[y]), u[y]); }

    __device__ __forceinline__ void update_east_faces() {
        shared.bottom_height[warp][lane] = h[0];
        Row below = CORIOLIS ? shared.top_pairs[warp][lane] : Row{};
#pragma unroll
        for (int y = 0; y < ROWS; y++) {
            Row ahead = east_of(h[y]), above = CORIOLIS ? north_pairs(y) : Row{};
#pragma unroll
            for (int c = 0; c < COLUMNS; c++) {
                u[y][c] = tsu_flux_pushed(u[y][c], east[y][c], ahead[c], h[y][c]);
                if (CORIOLIS) u[y][c] = tsu_east_turned(u[y][c], east[y][c], turn[y], below[c], above[c]);
            }
            below = above;
            if (CORIOLIS && y == 0) shared.bottom_pairs[warp][lane] = east_pairs(0);
        }
    }

    __device__ __forceinline__ void update_north_faces() {
        Row below = CORIOLIS ? east_pairs(0) : Row{};
#pragma unroll
        for (int y = 0; y < ROWS; y++) {
            bool last = y == ROWS - 1;
            Row ahead = last ? shared.bottom_height[warp + 1][lane] : h[(y + 1) % ROWS];
            Row above = !CORIOLIS ? Row{} : last ? shared.bottom_pairs[warp + 1][lane] : east_pairs((y + 1) % ROWS);
#pragma unroll
            for (int c = 0; c < COLUMNS; c++) {
                v[y][c] = tsu_flux_pushed(v[y][c], north[y][c], ahead[c], h[y][c]);
                if (CORIOLIS) v[y][c] = tsu_north_turned(v[y][c], north[y][c], turn[y], below[c], turn[y + 1], above[c]);
            }
            below = above;
        }
        shared.top_transport[warp + 1][lane] = transport(v[ROWS - 1], north[ROWS - 1]);
        if (CORIOLIS) shared.top_pairs[warp + 1][lane] = north_pairs(ROWS - 1);
    }

    /* Keep (0) or gain (1) of a row's four nodes; 1 but on an open edge. */
    __device__ __forceinline__ Row rim_of(Origin at, int y, int which) const {
        int j = s.strip.first_row + at.row + y, i = at.column - TSU_PAD;
        if (j == 0 || j == s.world.ny - 1)
            return *reinterpret_cast<const Row *>(static_cast<const real *>(s.end_rims) +
                                                  cell_at(s, (j ? 2 : 0) + which, at.column));
        const real *sides = static_cast<const real *>(s.side_rims) + 4 * (at.row + y) + which;
        real first = __ldg(sides), last = __ldg(sides + 2);
        Row rim;
#pragma unroll
        for (int c = 0; c < COLUMNS; c++) rim[c] = i + c == s.world.nx - 1 ? last : c == 0 && i == 0 ? first : real(1);
        return rim;
    }

    template <bool RIM>
    __device__ __forceinline__ void update_heights(Origin at) {
        Row above = transport(v[ROWS - 1], north[ROWS - 1]);
#pragma unroll
        for (int y = ROWS - 1; y >= 0; y--) { /* downwards, so that the row from shared memory is needed last */
            Row below = y ? transport(v[(y + ROWS - 1) % ROWS], north[(y + ROWS - 1) % ROWS]) : shared.top_transport[warp][lane];
            Row right = transport(u[y], east[y]), left = west_of(right);
            Row keep = RIM ? rim_of(at, y, 0) : Row{}, gain = RIM ? rim_of(at, y, 1) : Row{};
#pragma unroll
            for (int c = 0; c < COLUMNS; c++) {
                h[y][c] = RIM ? tsu_rim_height_m(h[y][c], keep[c], gain[c], secant[y], right[c], left[c], above[c], below[c])
                              : tsu_height_m(h[y][c], secant[y], right[c], left[c], above[c], below[c]);
                top[y][c] = fmax(top[y][c], h[y][c]);
            }
            above = below;
        }
    }

    __device__ __forceinline__ void note_arrivals(Origin at, int step) {
        uint32_t arrived = 0;
#pragma unroll
        for (int bit = 0; bit < ROWS * COLUMNS; bit++)
            if (fabs(h[bit / COLUMNS][bit % COLUMNS]) > real(s.threshold_m)) arrived |= 1u << bit;
        arrived &= pending;
        if (!arrived) return;
        pending ^= arrived;
        note_of(at).pending = pending;
        for (; arrived; arrived &= arrived - 1) {
            int bit = __ffs(arrived) - 1;
            s.arrival[cell_at(s, at.row + bit / COLUMNS, at.column + bit % COLUMNS)] = 1 + step;
        }
    }

    __device__ __forceinline__ void sample_gauges(int step_of_pass) const {
        float *out = pass.gauge_m + (step_of_pass * s.n_columns + first_column);
#pragma unroll
        for (int y = 0; y < ROWS; y++) {
            if (!(gauges >> (y * COLUMNS) & 15)) continue;
#pragma unroll
            for (int c = 0; c < COLUMNS; c++)
                if (gauges >> (y * COLUMNS + c) & 1) *out++ = float(h[y][c]);
        }
    }

    template <bool RIM>
    __device__ __forceinline__ void take_steps(Origin at, uint32_t next) {
        if (CORIOLIS) {
            shared.top_pairs[warp + 1][lane] = north_pairs(ROWS - 1);
            __syncthreads();
        }
#pragma unroll 1
        for (int step = 0; step < pass.steps; step++) {
            prefetch(next, step);
            update_east_faces();
            __syncthreads();
            update_north_faces();
            __syncthreads();
            update_heights<RIM>(at);
            if (pending) note_arrivals(at, pass.first_step + step + 1);
            if (gauges) sample_gauges(step);
        }
    }

    __device__ __forceinline__ void store_state(void *rows, int row, int column, int y) const {
        real *to = static_cast<real *>(rows) + cell_at(s, TSU_STATE_PLANES * row, column);
        *reinterpret_cast<Row *>(to) = h[y];
        *reinterpret_cast<Row *>(to + s.tiling.pitch) = u[y];
        *reinterpret_cast<Row *>(to + 2 * s.tiling.pitch) = v[y];
    }

    __device__ __forceinline__ void store(Origin at) {
        int to = 1 - pass.from;
        void *below = at.y == 0 ? s.to_below.rows[to] : nullptr;
        void *above = at.y == s.strip.tile_rows - 1 ? s.to_above.rows[to] : nullptr;
        if (STAGED) __pipeline_wait_prior(1);
#pragma unroll
        for (int y = 0; y < ROWS; y++) {
            if (!is_inner(y)) continue;
            int row = inner_row(y);
            store_state(s.states[to].own, at.y * NY + row, at.column, y);
            if (below && row < HALO_Y) store_state(below, row, at.column, y);
            if (above && row >= NY - HALO_Y) store_state(above, row - (NY - HALO_Y), at.column, y);
            Row highest = STAGED ? shared.old_max[row][lane] : max_of(at, y);
            bool raised = false;
#pragma unroll
            for (int c = 0; c < COLUMNS; c++) {
                raised |= top[y][c] > highest[c];
                highest[c] = fmax(highest[c], top[y][c]);
            }
            if (raised) max_of(at, y) = highest;
        }
    }

    __device__ __forceinline__ void note_moving(Origin at) const {
        bool moving = false;
#pragma unroll
        for (int y = 0; y < ROWS; y++) {
#pragma unroll
            for (int c = 0; c < COLUMNS; c++) /* a maximum counts, since only moving tiles are read back */
                moving |= is_inner(y) & (fabs(h[y][c]) + fabs(u[y][c]) + fabs(v[y][c]) + fabs(top[y][c]) != 0);
        }
        if (__syncthreads_or(moving) && thread == 0) mark_moving(s, at.x, at.y);
    }

    __device__ __forceinline__ bool touches_rim(Origin at) const {
        int j = s.strip.first_row + at.y * NY, i = at.x * NX - HALO_X;
        return j <= 0 || j + ROWS * WARPS >= s.world.ny || (!s.world.wrapped && (i <= 0 || i + TSU_CUDA_WIDTH >= s.world.nx));
    }

    /* Passes go through the list in opposite directions, so each begins with what the last left in the cache. */
    __device__ __forceinline__ uint32_t listed(int k, int count) const {
        return k < count ? s.awake[pass.from ? count - 1 - k : k] : NO_TILE;
    }

    __device__ __forceinline__ void run() {
        if (warp == 0) {
            shared.top_transport[0][lane] = shared.top_pairs[0][lane] = Row{};
            shared.bottom_height[WARPS][lane] = shared.bottom_pairs[WARPS][lane] = Row{};
        }
        int count = s.n_awake[pass.list];
        uint32_t entry = listed(blockIdx.x, count), next = listed(blockIdx.x + gridDim.x, count);
        finish_prefetch(entry, 0);
        for (int k = blockIdx.x + 2 * gridDim.x; entry != NO_TILE; k += gridDim.x) {
            uint32_t after_next = listed(k, count);
            Origin at(entry);
            load(at);
            if (touches_rim(at))
                take_steps<true>(at, next);
            else
                take_steps<false>(at, next);
            finish_prefetch(next, pass.steps);
            store(at);
            if (!(entry & IS_MOVING)) note_moving(at);
            entry = next, next = after_next;
        }
    }
};

template <typename real, bool CORIOLIS, bool STAGED>
__global__ __launch_bounds__(THREADS, 1) void step(const __grid_constant__ Strip s,
                                                   const __grid_constant__ tsu_cuda_pass pass) {
    using T = Tile<real, CORIOLIS, STAGED>;
    extern __shared__ uint4 memory[];
#if __CUDA_ARCH__ < 900
    if constexpr (!STAGED) /* no earlier card has the room, so spare compiling it */
#endif
        T(s, pass, *reinterpret_cast<typename T::Shared *>(memory)).run();
}

struct Kernel {
    void (*function)(Strip, tsu_cuda_pass);
    int shared_bytes;
};

template <typename real, bool CORIOLIS, bool STAGED>
constexpr Kernel KERNEL = {step<real, CORIOLIS, STAGED>, sizeof(typename Tile<real, CORIOLIS, STAGED>::Shared)};

/* By 4 staged + 2 doubles + coriolis. */
const Kernel kernels[] = {
    KERNEL<float, false, false>, KERNEL<float, true, false>, KERNEL<double, false, false>, KERNEL<double, true, false>,
    KERNEL<float, false, true>,  KERNEL<float, true, true>,  KERNEL<double, false, true>,  KERNEL<double, true, true>,
};

} // namespace

cudaError_t tsu_cuda_load(bool *staged) {
    int device = 0, room = 0;
    cudaError_t status = cudaGetDevice(&device);
    if (!status) status = cudaDeviceGetAttribute(&room, cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
    cudaFuncAttributes built = {};
    if (!status) status = cudaFuncGetAttributes(&built, kernels[0].function);
    *staged = built.ptxVersion >= 90;
    for (const Kernel &kernel : kernels) *staged = *staged && kernel.shared_bytes <= room;
    for (int k = 0; !status && k < (*staged ? 8 : 4); k++)
        status = cudaFuncSetAttribute(kernels[k].function, cudaFuncAttributeMaxDynamicSharedMemorySize, kernels[k].shared_bytes);
    return status;
}

cudaError_t tsu_cuda_step(const Strip *s, tsu_cuda_pass pass, cudaStream_t stream) {
    const Kernel &kernel = kernels[4 * s->staged + 2 * s->doubles + s->world.coriolis];
    int blocks = tsu_min(s->blocks, s->tiling.across * s->strip.tile_rows);
    kernel.function<<<blocks, dim3(32, WARPS), kernel.shared_bytes, stream>>>(*s, pass);
    return cudaGetLastError();
}
