/* The strip's arrays as the TMA sees them, each with the box in which a warp of a staged kernel moves it. */
#pragma once
#include "gpu/cuda/addresses.cuh"
#include "gpu/cuda/tensor_copy.cuh"

struct Boxes {
    CUtensorMap from, floor, max_m, to;
};

/* The boxes' heights. The first two are as wide as a tile with its halo, and the others as a tile without. */
struct BoxLines {
    int from, floor, max_m, to;
};

#if TSU_CUDA_STAGES
#include <cudaTypedefs.h>

/* The runtime has no call for this, so it is the driver's. */
inline cudaError_t describe_box(const Strip &s, void *array, size_t lines, int nx, int ny, CUtensorMap *map) {
    static const auto encode = [] {
        void *function = nullptr;
        cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &function, 12000, cudaEnableDefault);
        return reinterpret_cast<PFN_cuTensorMapEncodeTiled_v12000>(function);
    }();
    if (!encode) return cudaErrorSymbolNotFound;
    cuuint64_t sizes[] = {cuuint64_t(s.tiling.pitch), lines}, line_bytes = sizes[0] * (s.doubles ? 8 : 4);
    cuuint32_t box[] = {cuuint32_t(nx), cuuint32_t(ny)}, every[] = {1, 1};
    CUresult result =
        encode(map, s.doubles ? CU_TENSOR_MAP_DATA_TYPE_FLOAT64 : CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, array, sizes,
               &line_bytes, box, every, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE,
               CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    return result ? cudaErrorInvalidValue : cudaSuccess;
}
#else
inline cudaError_t describe_box(const Strip &, void *, size_t, int, int, CUtensorMap *) {
    return cudaErrorNotSupported;
}
#endif

/* For a pass that reads the state `from`. */
inline cudaError_t describe_boxes(const Strip &s, BoxLines lines, int from, Boxes *boxes) {
    const tsu_tiling &t = s.tiling;
    size_t rows = s.strip.rows, state_lines = rows * t.state_planes;
    cudaError_t status = describe_box(s, s.states[from].below, state_lines, TSU_CUDA_WIDTH, lines.from, &boxes->from);
    if (!status)
        status = describe_box(s, s.floor, (rows + 1) * t.floor_planes, TSU_CUDA_WIDTH, lines.floor, &boxes->floor);
    if (!status) status = describe_box(s, s.max_m, rows, t.tile_nx, lines.max_m, &boxes->max_m);
    return status ? status : describe_box(s, s.states[1 - from].below, state_lines, t.tile_nx, lines.to, &boxes->to);
}
