#include "gpu/cuda/terms.h"

#include "gpu/cuda/quad.cuh"

namespace {

constexpr int THREADS = 256, DAMPED_ROWS = 4;

template <typename real>
__global__ void apply(const __grid_constant__ Strip s, int state, tsu_term term, tsu_action action, tsu_window reach) {
    int i = reach.i0 + blockIdx.y * THREADS + threadIdx.x, j = reach.j0 + blockIdx.x, row = j - s.strip.first_row;
    if (i >= reach.i0 + reach.nx) return;
    tsu_apply_term(&s.mesh, &s.rows[row], &term, action, i, j, floor_row<real>(s, row) + TSU_PAD + i,
                   state_row<real>(s, s.states[state], row) + TSU_PAD + i, s.tiling.pitch);
}

/* A thread takes a quad of each of a few rows. It is bound by memory, so it asks for all its fluxes before it stores
 * any. */
template <typename real>
__global__ void damp(const __grid_constant__ Strip s, int state, tsu_term_map map, double kept, float time_s) {
    int first_row = blockIdx.x * DAMPED_ROWS, i = (blockIdx.y * THREADS + threadIdx.x) * COLUMNS;
    if (i >= s.mesh.nx) return;
    uint32_t acts[DAMPED_ROWS] = {}; /* a bit for each column */
    Quad<real> fluxes[DAMPED_ROWS][2];
    auto at = [&](int y, int way) {
        return state_row<real>(s, s.states[state], first_row + y) + (1 + way) * s.tiling.pitch + TSU_PAD + i;
    };
    UNROLLED(int y = 0; y < DAMPED_ROWS; y++) {
        int j = s.strip.first_row + first_row + y;
        bool in_mesh = first_row + y < s.strip.rows && j >= 0 && j < s.mesh.ny;
        EACH_COLUMN(c) acts[y] |= (in_mesh & (i + c < s.mesh.nx) & tsu_damping_acts(&map, i + c, j, time_s)) << c;
        for (int way = 0; way < 2; way++)
            fluxes[y][way] = acts[y] ? *reinterpret_cast<Quad<real> *>(at(y, way)) : Quad<real>{};
    }
    UNROLLED(int y = 0; y < DAMPED_ROWS; y++) {
        for (int way = 0; way < 2; way++) {
            Quad<real> &flux = fluxes[y][way];
            bool moves = false;
            EACH_COLUMN(c) {
                moves |= flux[c] != 0;
                if (acts[y] >> c & 1) flux[c] = tsu_flux_damped(flux[c], real(kept));
            }
            store_quad(moves, at(y, way), flux);
        }
    }
}

} // namespace

cudaError_t tsu_cuda_apply_term(const Strip *s, int state, tsu_term term, tsu_action action, tsu_window reach,
                                cudaStream_t stream) {
    if (term.kind == TSU_DAMPING_TERM) {
        auto kernel = s->doubles ? damp<double> : damp<float>;
        dim3 blocks(tsu_div_up(s->strip.rows, DAMPED_ROWS), tsu_div_up(s->mesh.nx, THREADS * COLUMNS));
        kernel<<<blocks, THREADS, 0, stream>>>(*s, state, term.map, action.factor, action.time_s);
    } else {
        auto kernel = s->doubles ? apply<double> : apply<float>;
        kernel<<<dim3(reach.ny, tsu_div_up(reach.nx, THREADS)), THREADS, 0, stream>>>(*s, state, term, action, reach);
    }
    return cudaGetLastError();
}
