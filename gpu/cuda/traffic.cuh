/* The two ways in which a warp's cells travel between the card's memory and its registers. Both have the same calls.
 *
 * A warp asks for its next tile while it steps one. Between two tiles it waits for what it asked for, takes the new
 * cells and the old maxima, and puts the old state and sends it. Rows count from the warp's first, and row -1 has only
 * what its north faces need. A line is one plane's part of a row. */
#pragma once
#include "gpu/cuda/boxes.cuh"
#include "gpu/cuda/origin.cuh"
#include "gpu/cuda/shared_memory.cuh"

#include <numeric>

/* Every thread loads and stores for itself. */
template <class K>
struct Direct {
    using real = typename K::real;
    using Row = Quad<real>;
    struct Shared {};

    const Strip &s;
    const int from;

    __device__ __forceinline__ Direct(const Strip &s, int from, const Boxes &, Shared &) : s(s), from(from) {}
    __device__ __forceinline__ void wait() const {}
    __device__ __forceinline__ void send(bool, Origin<K>) const {}
    __device__ __forceinline__ void close() const {}

    /* What lies below the strip's arrays is needed only in the halo, so any row does for it. */
    static __device__ __forceinline__ int row_of(Origin<K> at, int y) {
        return y < 0 ? tsu_max(at.row + y, 0) : at.row + y;
    }
    static __device__ __forceinline__ Row row_at(const real *cell) { return *reinterpret_cast<const Row *>(cell); }

    /* Only the maxima come early, and only as far as the cache. */
    __device__ __forceinline__ void ask(uint32_t entry, uint32_t, int warp) const {
        Origin<K> here(entry, warp);
        if (entry == NO_TILE || !here.inner_column || !here.has_inner_rows()) return;
        UNROLLED(int y = 0; y < K::ROWS; y++) copy_to_cache(here.max_m(s, y));
    }

    __device__ __forceinline__ tsu_cuda_masks masks(Origin<K> at) const { return at.masks(s)[threadIdx.x]; }
    __device__ __forceinline__ RowFactors<real> factors(Origin<K> at, int y) const { return at.factors(s)[y]; }
    __device__ __forceinline__ Row old_max(Origin<K> at, int y) const { return row_at(at.max_m(s, y)); }
    __device__ __forceinline__ Row floor(Origin<K> at, int y, int plane) const {
        return row_at(floor_row<real>(s, row_of(at, y)) + plane * s.tiling.pitch + at.column);
    }
    __device__ __forceinline__ Row state(Origin<K> at, int y, int plane) const {
        return row_at(state_row<real>(s, s.states[from], row_of(at, y)) + plane * s.tiling.pitch + at.column);
    }
    __device__ __forceinline__ void put(bool wanted, Origin<K> at, int y, int plane, Row row) const {
        real *first = state_row<real>(s, s.states[1 - from], at.row) + at.column;
        store_quad(wanted && at.is_inner_row(y), first + (y * K::STATES + plane) * s.tiling.pitch, row);
    }
};

/* The TMA moves the cells to and from shared memory, while the warp goes on with its steps. */
template <class K>
struct Staged {
    using real = typename K::real;
    using Row = Quad<real>;
    static constexpr int ROWS = K::ROWS, STATES = K::STATES, FLOORS = K::FLOORS, INNER_LANES = K::NX / COLUMNS;
    static constexpr int STATE_LINES_BELOW = STATES - TSU_NORTH_PLANE, FLOOR_LINES_BELOW = FLOORS - K::CORIOLIS;
    static constexpr int STATE_LINES = STATE_LINES_BELOW + ROWS * STATES;
    static constexpr int FLOOR_LINES = FLOOR_LINES_BELOW + ROWS * FLOORS + !K::CORIOLIS; /* and the depths above */
    static constexpr int SENT_ROWS = std::gcd(ROWS, K::STEPS); /* in a box, which is all halo or has none */

    static constexpr BoxLines BOX_LINES = {STATE_LINES, FLOOR_LINES, ROWS, SENT_ROWS *STATES};

    struct alignas(128) Sent {
        Row lines[SENT_ROWS * STATES][INNER_LANES];
    };

    /* A warp's own. The state that is put takes the room of lines that have been taken, and never overtakes them. */
    struct alignas(128) Shared {
        union {
            struct {
                Row floor[FLOOR_LINES][32], state[STATE_LINES][32];
            } asked;
            Sent sent[ROWS / SENT_ROWS];
        };
        Row old_max[ROWS][INNER_LANES];
        tsu_cuda_masks masks[32];
        RowFactors<real> factors[ROWS + 2];
        uint64_t barrier;
    };
    static_assert(sizeof(Sent) <= SENT_ROWS * STATES * sizeof(Row[32]) && FLOOR_LINES + STATE_LINES_BELOW >= STATES);

    const Boxes &boxes;
    const Strip &s;
    Shared &shared;
    uint32_t phase = 0;

    __device__ __forceinline__ Staged(const Strip &s, int, const Boxes &boxes, Shared &shared)
        : boxes(boxes), s(s), shared(shared) {
        if (threadIdx.x == 0) init_barrier(barrier(), 1);
    }

    __device__ __forceinline__ uint32_t barrier() const { return shared_address(&shared.barrier); }
    static __device__ __forceinline__ int inner_lane() { return int(threadIdx.x) - K::HALO_X / COLUMNS; }

    /* For the maxima of this tile, and all else of the next. Either may be NO_TILE. */
    __device__ __forceinline__ void ask(uint32_t entry, uint32_t next, int warp) const {
        Origin<K> here(uniform(entry), warp), at(uniform(next), warp);
        if (!is_elected()) return;
        bool maxima = entry != NO_TILE && here.has_inner_rows();
        constexpr uint32_t NEXT_BYTES = sizeof shared.asked + sizeof shared.masks + sizeof shared.factors;
        wait_until_sent();
        expect_bytes(true, barrier(), maxima * sizeof shared.old_max + (next != NO_TILE) * NEXT_BYTES);
        if (next != NO_TILE) {
            copy_bytes(shared_address(shared.masks), at.masks(s), sizeof shared.masks, barrier());
            copy_bytes(shared_address(shared.factors), at.factors(s) - 1, sizeof shared.factors, barrier());
            copy_box(shared_address(shared.asked.floor), boxes.floor, at.first_column,
                     FLOORS * at.row - FLOOR_LINES_BELOW, barrier());
            copy_box(shared_address(shared.asked.state), boxes.from, at.first_column,
                     STATES * at.row - STATE_LINES_BELOW, barrier());
        }
        if (maxima)
            copy_box(shared_address(shared.old_max), boxes.max_m, here.first_column + K::HALO_X, here.row, barrier());
    }

    __device__ __forceinline__ void wait() { wait_for_phase(barrier(), phase), phase ^= 1; }

    /* Damps the fluxes that have come, which spares them a journey of their own through the card's memory. */
    __device__ __forceinline__ void damp(Origin<K> at, const tsu_cuda_damping &damping) const {
        int squares[COLUMNS];
        EACH_COLUMN(c) squares[c] = tsu_mesh_column(&s.mesh, at.column - TSU_PAD + c) / damping.map.side;
        uint32_t acts[COLUMNS] = {};
        UNROLLED(int y = -1; y < ROWS; y++) {
            int square_row = (s.strip.first_row + at.row + y) / damping.map.side;
            EACH_COLUMN(c)
            acts[c] |= (tsu_term_map_at(&damping.map, squares[c], square_row) <= damping.action.time_s) << (y + 1);
        }
#pragma unroll 1
        for (int y = -1; y < ROWS; y++) {
            UNROLLED(int plane = TSU_EAST_PLANE; plane <= TSU_NORTH_PLANE; plane++) {
                if (y < 0 && plane == TSU_EAST_PLANE) continue;
                Row &stored = shared.asked.state[STATE_LINES_BELOW + y * STATES + plane][threadIdx.x], flux = stored;
                EACH_COLUMN(c)
                if (acts[c] >> (y + 1) & 1) flux[c] = tsu_flux_damped(flux[c], real(damping.action.factor));
                stored = flux;
            }
        }
    }

    __device__ __forceinline__ tsu_cuda_masks masks(Origin<K>) const { return shared.masks[threadIdx.x]; }
    __device__ __forceinline__ RowFactors<real> factors(Origin<K>, int y) const { return shared.factors[1 + y]; }
    __device__ __forceinline__ Row old_max(Origin<K>, int y) const { return shared.old_max[y][inner_lane()]; }
    __device__ __forceinline__ Row floor(Origin<K>, int y, int plane) const {
        return shared.asked.floor[FLOOR_LINES_BELOW + y * FLOORS + plane][threadIdx.x];
    }
    __device__ __forceinline__ Row state(Origin<K>, int y, int plane) const {
        return shared.asked.state[STATE_LINES_BELOW + y * STATES + plane][threadIdx.x];
    }

    __device__ __forceinline__ void put(bool wanted, Origin<K>, int y, int plane, Row row) const {
        if (plane == 0) __syncwarp(); /* other lanes have taken what lay there */
        Row *line = shared.sent[y / SENT_ROWS].lines[y % SENT_ROWS * STATES + plane];
        store_shared(wanted, shared_address(line) + inner_lane() * sizeof(Row), row);
    }

    /* Called even with nothing to send, since the fence also lets the next copies overwrite what has been taken. */
    __device__ __forceinline__ void send(bool wanted, Origin<K> at) const {
        fence_before_copies();
        __syncwarp();
        if (!wanted || !is_elected()) return;
        UNROLLED(int y = 0; y < ROWS; y += SENT_ROWS)
        if (at.is_inner_row(y))
            send_box(boxes.to, at.first_column + K::HALO_X, STATES * (at.row + y),
                     shared_address(&shared.sent[y / SENT_ROWS]));
        commit_sent();
    }

    /* The block's shared memory must outlast the copies from it. */
    __device__ __forceinline__ void close() const { wait_until_sent(); }
};
