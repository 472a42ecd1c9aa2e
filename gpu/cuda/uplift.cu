/* Okada's formulas on the card. */
#include "gpu/cuda/launch.h"

namespace {

constexpr int SHARES = 8;

/* A block for each cell. Each of its places has SHARES threads, which take every SHARESth fault. */
__global__ void sum_uplift(tsu_uplift_batch batch) {
    __shared__ double partial_m[SHARES][TSU_UPLIFT_PLACES];
    const tsu_uplift_cell &cell = batch.cells[blockIdx.x];
    int place = threadIdx.x, share = threadIdx.y;
    double sum_m = 0;
    if (share < cell.count) {
        tsu_place at = tsu_place_at(cell.lon_deg[place % TSU_UPLIFT_SIDE], cell.lat_deg[place / TSU_UPLIFT_SIDE]);
        for (int f = share; f < cell.count; f += SHARES)
            sum_m += tsu_plane_uplift_m(&batch.planes[batch.picks[cell.first + f]], &at);
    }
    partial_m[share][place] = sum_m;
    __syncthreads();
    if (share) return;
    for (int k = 1; k < SHARES; k++) sum_m += partial_m[k][place];
    batch.sums_m[size_t(blockIdx.x) * TSU_UPLIFT_PLACES + place] = sum_m;
}

} // namespace

cudaError_t tsu_cuda_sum_uplift(const tsu_uplift_batch *batch, cudaStream_t stream) {
    sum_uplift<<<batch->n_cells, dim3(TSU_UPLIFT_PLACES, SHARES), 0, stream>>>(*batch);
    return cudaGetLastError();
}
