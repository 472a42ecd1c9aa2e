/* The table of step kernels, and the choice among them. */
#include "gpu/cuda/step.h"

#include "gpu/cuda/tile.cuh"

namespace {

/* BLOCKS blocks of WARPS warps share a tile for STEPS steps, and each thread has as many ROWS as its registers hold. A
 * kernel of one block is `direct`, and runs on any card. The others are `staged`. */
template <typename Real, bool Coriolis, bool Dispersive, int Rows, int Warps, int Blocks, int Steps>
struct Shape {
    using real = Real;
    static constexpr bool CORIOLIS = Coriolis, DISPERSIVE = Dispersive, STAGED = Blocks > 1;
    static constexpr int ROWS = Rows, WARPS = Warps, BLOCKS = Blocks, STEPS = Steps;
    static constexpr int STATES = Dispersive ? 5 : 3, FLOORS = 1 + Coriolis + Dispersive, TILE_WARPS = WARPS * BLOCKS;
    static constexpr int HALO_X = (STEPS + COLUMNS - 1) / COLUMNS * COLUMNS,
                         HALO_Y = STEPS + Coriolis; /* as in tsu_tiling */
    static constexpr int NX = TSU_CUDA_WIDTH - 2 * HALO_X, NY = ROWS * TILE_WARPS - 2 * STEPS;
};

#if __CUDA_ARCH__ >= 900
constexpr bool HAS_CLUSTERS = true;
#else
constexpr bool HAS_CLUSTERS = false;
#endif

template <class K>
__global__ __launch_bounds__(32 * K::WARPS, 1) void step(const __grid_constant__ Strip s,
                                                         const __grid_constant__ tsu_cuda_pass pass,
                                                         const __grid_constant__ Boxes boxes) {
    extern __shared__ __align__(128) char memory[];
    if constexpr (HAS_CLUSTERS || !K::STAGED)
        Tile<K>(s, pass, boxes, *reinterpret_cast<typename Tile<K>::Shared *>(memory)).run();
}

struct Kernel {
    void (*function)(Strip, tsu_cuda_pass, Boxes);
    int shared_bytes;
    BoxLines box_lines;
    bool doubles, coriolis, dispersive;
    tsu_cuda_kernel shape;
};

template <typename real, bool CORIOLIS, bool DISPERSIVE, int ROWS, int WARPS, int BLOCKS, int STEPS>
constexpr Kernel kernel_of() {
    using K = Shape<real, CORIOLIS, DISPERSIVE, ROWS, WARPS, BLOCKS, STEPS>;
    return {step<K>,
            sizeof(typename Tile<K>::Shared),
            Staged<K>::BOX_LINES,
            sizeof(real) == 8,
            K::CORIOLIS,
            K::DISPERSIVE,
            {0, K::STAGED, ROWS, K::WARPS * BLOCKS, BLOCKS, STEPS}};
}

/* The better comes first. */
// clang-format off
const Kernel kernels[] = {
    /*        real    Coriolis  dispersive  rows  warps  blocks  steps */
#if TSU_CUDA_STAGES
    kernel_of<float,  false,    false,      8,    8,     2,      16>(),
    kernel_of<float,  true,     false,      7,    8,     2,      12>(),
    kernel_of<float,  false,    true,       5,    8,     4,      12>(),
    kernel_of<float,  true,     true,       4,    8,     4,      12>(),
    kernel_of<double, false,    false,      4,    8,     2,      8>(),
    kernel_of<double, true,     false,      3,    7,     4,      8>(),
    kernel_of<double, false,    true,       2,    8,     4,      8>(),
    kernel_of<double, true,     true,       2,    6,     4,      8>(),
#endif
    kernel_of<float,  false,    false,      8,    8,     1,      12>(),
    kernel_of<float,  true,     false,      7,    8,     1,      8>(),
    kernel_of<float,  false,    true,       5,    8,     1,      6>(),
    kernel_of<float,  true,     true,       5,    8,     1,      6>(),
    kernel_of<double, false,    false,      4,    8,     1,      4>(),
    kernel_of<double, true,     false,      3,    7,     1,      4>(),
    kernel_of<double, false,    true,       2,    8,     1,      3>(),
    kernel_of<double, true,     true,       2,    7,     1,      3>(),
};
// clang-format on

cudaError_t can_run(const Kernel &kernel, int card, bool *can) {
    int room = 0;
    cudaFuncAttributes built = {};
    cudaError_t status = cudaSetDevice(card);
    if (!status) status = cudaDeviceGetAttribute(&room, cudaDevAttrMaxSharedMemoryPerBlockOptin, card);
    if (!status) status = cudaFuncGetAttributes(&built, kernel.function);
    *can = kernel.shared_bytes <= room && (!kernel.shape.staged || built.ptxVersion >= 90);
    return status;
}

struct StepLaunch : Launch {
    StepLaunch(const Kernel &kernel, int tiles, cudaStream_t stream)
        : Launch(tiles * kernel.shape.blocks, dim3(32, kernel.shape.warps / kernel.shape.blocks), stream) {
        config.dynamicSmemBytes = kernel.shared_bytes;
        if (kernel.shape.staged) in_clusters_of(kernel.shape.blocks);
    }
};

} // namespace

cudaError_t tsu_cuda_load(void) {
    int card = 0;
    cudaError_t status = cudaGetDevice(&card);
    for (const Kernel &kernel : kernels) {
        bool can = false;
        if (!status) status = can_run(kernel, card, &can);
        if (!status && can)
            status =
                cudaFuncSetAttribute(kernel.function, cudaFuncAttributeMaxDynamicSharedMemorySize, kernel.shared_bytes);
    }
    return status;
}

cudaError_t tsu_cuda_choose_kernel(const tsu_domain_spec *spec, tsu_cuda_kernel *chosen) {
    for (const Kernel &kernel : kernels) {
        bool can = kernel.doubles == (spec->precision == TSU_DOUBLE) && kernel.coriolis == spec->scheme->coriolis &&
                   kernel.dispersive == spec->scheme->dispersive && !(kernel.shape.staged && spec->kernel_rank);
        for (int k = 0; can && k < spec->n_partitions; k++)
            if (cudaError_t status = can_run(kernel, spec->cards[k], &can)) return status;
        if (!can) continue;
        *chosen = kernel.shape;
        chosen->index = int(&kernel - kernels);
        return cudaSuccess;
    }
    return cudaErrorNoKernelImageForDevice;
}

cudaError_t tsu_cuda_count_room(tsu_cuda_kernel shape, int *tiles_at_once) {
    const Kernel &kernel = kernels[shape.index];
    StepLaunch launch(kernel, 1, nullptr);
    if (shape.staged) return cudaOccupancyMaxActiveClusters(tiles_at_once, kernel.function, &launch.config);
    int card = 0;
    cudaError_t status = cudaGetDevice(&card);
    return status ? status : cudaDeviceGetAttribute(tiles_at_once, cudaDevAttrMultiProcessorCount, card);
}

cudaError_t tsu_cuda_step(const Strip *s, tsu_cuda_pass pass, cudaStream_t stream) {
    const Kernel &kernel = kernels[s->kernel.index];
    StepLaunch launch(kernel, tsu_min(s->tiles_at_once, s->tiling.across * s->strip.tile_rows), stream);
    if (kernel.shape.staged) launch.start_early();
    Boxes boxes = {};
    cudaError_t status = kernel.shape.staged ? describe_boxes(*s, kernel.box_lines, pass.from, &boxes) : cudaSuccess;
    return status ? status : cudaLaunchKernelEx(&launch.config, kernel.function, *s, pass, boxes);
}
