/* The open edges of the mesh among a thread's cells; see tsu_open_boundary. */
#pragma once
#include "gpu/cuda/origin.cuh"

enum EdgeFactor { KEEP, GAIN };

struct NoEdges {
    static constexpr bool ANY = false;
};

template <class K>
struct OpenEdges {
    using Row = Quad<typename K::real>;
    static constexpr bool ANY = true;

    const Row (*factors)[2];
    uint32_t south, north, beside; /* indexes into factors: for the mesh's first row, its last, and the others */
    int south_row, north_row;      /* counting from the thread's first */

    /* Whether an open edge lies among the cells of the whole warp. */
    static __device__ __forceinline__ bool meet(const Strip &s, Origin<K> at) {
        int i = at.first_column - TSU_PAD;
        unsigned j = s.strip.first_row + at.row;
        bool by_side = !s.mesh.wrapped && (i <= 0 || s.mesh.nx - 1 - i < TSU_CUDA_WIDTH);
        return by_side | (-j < K::ROWS) | (s.mesh.ny - 1 - j < K::ROWS);
    }

    static __device__ __forceinline__ int side_of(const Strip &s, int i) {
        if (s.mesh.wrapped) return TSU_CUDA_NO_SIDE;
        return i == 0 ? TSU_CUDA_WEST : unsigned(s.mesh.nx - 1 - i) < COLUMNS ? TSU_CUDA_EAST : TSU_CUDA_NO_SIDE;
    }

    __device__ __forceinline__ OpenEdges(const Strip &s, Origin<K> at)
        : factors(static_cast<const Row (*)[2]>(s.boundaries)), south(end_boundary(s, 0, at.column)),
          north(end_boundary(s, 1, at.column)), beside(side_boundary(s, at.row, side_of(s, at.column - TSU_PAD))),
          south_row(-s.strip.first_row - at.row), north_row(south_row + s.mesh.ny - 1) {}

    __device__ __forceinline__ Row factor(int y, EdgeFactor which) const {
        return factors[y == south_row ? south : y == north_row ? north : beside + y * TSU_CUDA_SIDES][which];
    }
};
