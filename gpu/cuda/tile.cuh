/* A pass of the step kernel. A cluster of blocks takes awake tiles in turn, and holds each in registers for all the
 * steps of the pass.
 *
 * The cells take three quarters of the registers, and with two warps to a scheduler every stall shows. So a warp
 * that has no open edge and nothing to watch takes a loop over steps that holds nothing else. */
#pragma once
#include "gpu/cuda/launch.cuh"
#include "gpu/cuda/patch.cuh"
#include "gpu/cuda/traffic.cuh"
#include "gpu/cuda/turns.cuh"
#include "gpu/cuda/watch.cuh"

/* K is a Shape of step.cu. */
template <class K>
struct Tile {
    using real = typename K::real;
    using Row = Quad<real>;
    using At = Origin<K>;
    using Traffic = std::conditional_t<K::STAGED, Staged<K>, Direct<K>>;
    static constexpr bool CORIOLIS = K::CORIOLIS, DISPERSIVE = K::DISPERSIVE;
    static constexpr int ROWS = K::ROWS, STATES = K::STATES, NY = K::NY, HALO_Y = K::HALO_Y;

    struct Shared {
        typename Traffic::Shared traffic[K::WARPS];
        typename Seams<K>::Inbox inboxes[K::WARPS];
        typename Turns<K>::Shared turns;
        Row scratch[K::WARPS][32];
    };

    static_assert(sizeof(Shared) <= (K::STAGED ? 227 : 64) << 10, "the shared memory of sm_90, and of sm_75");
    static_assert(K::TILE_WARPS <= TSU_CUDA_MOST_WARPS && NY >= HALO_Y && ROWS >= 2);

    const Strip &s;
    const tsu_cuda_pass &pass;
    const int warp_in_block = uniform(threadIdx.y), warp = blockIdx.x % K::BLOCKS * K::WARPS + warp_in_block;
    Row (&scratches)[32];
    Turns<K> turns;
    Traffic traffic;
    Patch<K> cells;
    uint32_t entry = NO_TILE, next = NO_TILE; /* in the list */
    tsu_cuda_masks masks;
    bool dry; /* all the warp's cells are land */

    __device__ __forceinline__ Tile(const Strip &s, const tsu_cuda_pass &pass, const Boxes &boxes, Shared &shared)
        : s(s), pass(pass), scratches(shared.scratch[warp_in_block]), turns(s, pass, shared.turns, warp),
          traffic(s, pass.from, boxes, shared.traffic[warp_in_block]), cells(Seams<K>(shared.inboxes, warp)) {}

    __device__ __forceinline__ At origin(uint32_t of) const {
        return At(opaque_to_compiler(of), opaque_to_compiler(warp));
    }

    /* Two operands from one bank of registers take a cycle more; see break_bank_conflict. It is enough to move every
     * other row of the planes whose rows are taken from each other, but with Coriolis alone it pays to move all fluxes.
     */
    static __device__ __forceinline__ Row off_banks(int plane, int y, Row row) {
        bool differenced = plane == (DISPERSIVE ? TSU_HEAD_PLANE : TSU_HEIGHT_PLANE) || plane == TSU_NORTH_PLANE;
        bool all = CORIOLIS && !DISPERSIVE && plane != TSU_HEIGHT_PLANE;
        return all || (y % 2 && differenced) ? break_bank_conflict(row) : row;
    }

    /* As tsu_face. A float takes one instruction less, since a stable step keeps the coefficient under 1. */
    static __device__ __forceinline__ Row faces(real per_m, Row floor_m, Row other_floor_m) {
        Row row;
        EACH_COLUMN(c)
        row[c] = opaque_to_compiler(sizeof(real) == 4 ? real(__saturatef(per_m * (floor_m[c] + other_floor_m[c])))
                                                      : tsu_face(per_m, floor_m[c], other_floor_m[c]));
        return row;
    }

    __device__ __forceinline__ void take_floor(At at) {
        Row floor = traffic.floor(at, -1, CORIOLIS);
        UNROLLED(int y = -1; y < ROWS; y++) {
            RowFactors<real> own = traffic.factors(at, y);
            if (CORIOLIS) {
                if (y >= 0) cells.east[y] = traffic.floor(at, y, 0);
                cells.north[y + 1] = traffic.floor(at, y, 1);
            } else {
                Row above = traffic.floor(at, y + 1, 0);
                if (y >= 0) cells.east[y] = faces(own.east_per_m, floor, floor.east());
                cells.north[y + 1] = faces(own.north_per_m, floor, above);
                floor = above;
            }
            cells.coriolis_factor[y + 1] = own.coriolis_factor;
            if (y >= 0) cells.secant[y] = own.secant;
            if (y >= 0 && DISPERSIVE) cells.stiffness[y] = traffic.floor(at, y, K::FLOORS - 1);
        }
        cells.coriolis_factor[ROWS + 1] = traffic.factors(at, ROWS).coriolis_factor;
        if (CORIOLIS) cells.find_closed_faces();
    }

    __device__ __forceinline__ void put_row(bool wanted, At at, int y) {
        UNROLLED(int plane = 0; plane < STATES; plane++)
        traffic.put(wanted, at, y, plane, off_banks(plane, y, cells.plane(plane, y)));
    }

    __device__ __forceinline__ void take_row(At at, int y) {
        UNROLLED(int plane = 0; plane < STATES; plane++)
        if (y >= 0 || plane == TSU_NORTH_PLANE)
            cells.plane(plane, y) = off_banks(plane, y, traffic.state(at, y, plane));
    }

    __device__ __forceinline__ void raise_maxima(At at) {
        if (!at.inner_column) return;
        uint32_t raised = 0; /* a bit for each row, from the signs of its differences */
        UNROLLED(int y = ROWS - 1; y >= 0; y--) {
            Row old = traffic.old_max(at, y);
            uint32_t signs = 0;
            EACH_COLUMN(c) signs |= high_bits(old[c] - cells.top[y][c]);
            raised = __funnelshift_l(signs, raised, 1);
        }
        raised &= at.inner_rows();
        if (__builtin_expect(!raised, 1)) return;
        UNROLLED(int y = 0; y < ROWS; y++) {
            Row highest = traffic.old_max(at, y);
            EACH_COLUMN(c) highest[c] = fmax(highest[c], cells.top[y][c]);
            store_quad(raised >> y & 1, at.max_m(s, y), highest);
        }
    }

    /* The strip's outer rows go to its neighbours as well. */
    __device__ __forceinline__ void send_halos(At at) {
#pragma unroll 1
        for (int up = at.tile_y == 0 ? 0 : 1; up < (at.tile_y == s.strip.tile_rows - 1 ? 2 : 1); up++) {
            const tsu_cuda_outbox &outbox = up ? s.to_above : s.to_below;
            if (!outbox.moving || !at.inner_column) continue;
            int row = at.inner_row - up * (NY - HALO_Y);
            real *to = static_cast<real *>(outbox.rows[1 - pass.from]) + ptrdiff_t(row) * (STATES * s.tiling.pitch) +
                       at.column;
            UNROLLED(int y = 0; y < ROWS; y++)
            UNROLLED(int plane = 0; plane < STATES; plane++, to += s.tiling.pitch)
            store_quad(unsigned(row + y) < HALO_Y, to, off_banks(plane, y, cells.plane(plane, y)));
        }
    }

    /* A tile with a maximum other than 0 counts as moving too, since only moving tiles are read back. */
    __device__ __forceinline__ void note_moving(At at) {
        uint32_t rows = 0; /* a bit for each that moves */
        UNROLLED(int y = 0; y < ROWS; y++) {
            uint32_t bits = 0;
            EACH_COLUMN(c) {
                bits |= high_bits(cells.top[y][c]);
                UNROLLED(int plane = 0; plane < STATES; plane++) bits |= high_bits(cells.plane(plane, y)[c]);
            }
            rows |= uint32_t(bits << 1 != 0) << y;
        }
        rows &= at.inner_rows();
        if (!rows || !at.inner_column) return;
        mark_moving(s, at.tile_x, at.tile_y);
        uint8_t *fringes = fringes_of(s, at.tile_x, at.tile_y);
        int column = threadIdx.x * COLUMNS - K::HALO_X;
        if (column < s.fringe_width) fringes[WEST_FRINGE] = 1;
        if (column + COLUMNS > K::NX - s.fringe_width) fringes[EAST_FRINGE] = 1;
        if (at.inner_row + __ffs(rows) - 1 < s.fringe_width) fringes[SOUTH_FRINGE] = 1;
        if (at.inner_row + 31 - __clz(rows) >= NY - s.fringe_width) fringes[NORTH_FRINGE] = 1;
    }

    /* Stores the tile that has been stepped, if any, and loads the next. With no next, the cells are left unusable. A
     * staged kernel takes each row as it puts the old one, since both pass through the same shared memory. */
    __device__ __forceinline__ void change_tiles() {
        At old = origin(entry), at = origin(next == NO_TILE ? entry : next);
        if (__builtin_expect((entry & (MOVES_WHOLLY | IS_OUTERMOST)) != MOVES_WHOLLY && entry != NO_TILE, 0)) {
            if (!(entry & MOVES_WHOLLY)) note_moving(old);
            if (entry & IS_OUTERMOST) send_halos(old);
        }
        const bool stores = entry != NO_TILE && old.has_inner_rows();
        uint32_t ticket = turns.draw();
        traffic.wait();
        if (stores) raise_maxima(old);
        if (!K::STAGED) {
            UNROLLED(int y = 0; y < ROWS; y++) put_row(stores && old.inner_column, old, y);
            if (next == NO_TILE) return;
        }
        if constexpr (K::STAGED)
            if (__builtin_expect(pass.damping.acts, 0)) traffic.damp(at, pass.damping);
        masks = traffic.masks(at);
        take_floor(at);
        UNROLLED(int y = -1; y < ROWS; y++) {
            if (K::STAGED && y >= 0) put_row(stores && old.inner_column, old, y);
            take_row(at, y);
        }
        uint32_t after_next = turns.look_up(ticket);
        traffic.send(stores, old);
        if (next != NO_TILE) turns.post(after_next);
    }

    /* Each step spoils a row of the halo at each end of the tile. The card runs at its power limit, so a warp whose
     * rows are all spoilt stops computing, and so does one on land. */
    __device__ __forceinline__ int useful_steps() const {
        int from_end = tsu_min(warp + 1, K::TILE_WARPS - warp);
        return K::STAGED ? tsu_min(dry ? 2 : from_end * ROWS, pass.steps) : pass.steps;
    }

    /* The loops over steps, from the fastest to the one that can do all. */
    enum Loop { BARE, WATCHING, ON_EDGE };

    /* A warp asks for its next tile only after some steps, by when what it has sent has left the room for that. Each
     * warp asks at another step, since it must wait until the TMA has accepted its request. */
    template <Loop LOOP>
    __device__ __forceinline__ void take_steps() {
        UNROLLED(int y = 0; y < ROWS; y++) EACH_COLUMN(c) cells.top[y][c] = -INFINITY;
        int steps = 0, pause = tsu_min(K::STAGED ? 2 + warp_in_block : 1, useful_steps());
        const bool has_pending = LOOP != BARE && __any_sync(ALL_LANES, masks.pending);
        const bool has_gauges = LOOP != BARE && __any_sync(ALL_LANES, masks.gauges);
#pragma unroll 1
        for (bool asked = false;; asked = true) {
#pragma unroll 1
            do {
                if constexpr (LOOP == ON_EDGE)
                    cells.step(OpenEdges<K>(s, origin(entry)));
                else
                    cells.step(NoEdges());
                steps++;
                uint32_t arrived = has_pending ? masks.pending & mask_beyond(cells.h, real(s.threshold_m)) : 0;
                if (has_pending && __builtin_expect(__any_sync(ALL_LANES, arrived), 0))
                    note_arrivals(s, origin(entry), arrived, masks.pending, pass.first_step + steps);
                if (has_gauges)
                    sample_gauges(cells.h, scratches[threadIdx.x], opaque_to_compiler(masks.gauges), pass.gauge_m,
                                  (steps - 1) * s.n_columns + masks.first_column);
            } while (steps < pause);
            if (!asked) next = turns.next(), traffic.ask(entry, next, warp);
            if (steps == useful_steps()) return;
            pause = useful_steps();
        }
    }

    /* The warps of a direct kernel meet at one barrier, so they must all take the same loop. */
    __device__ __forceinline__ void take_steps() {
        dry = K::STAGED && !__any_sync(ALL_LANES, masks.wet);
        bool on_edge = entry & IS_OUTERMOST && OpenEdges<K>::meet(s, origin(entry));
        if (K::STAGED ? on_edge : __syncthreads_or(on_edge))
            take_steps<ON_EDGE>();
        else if (!K::STAGED || __any_sync(ALL_LANES, masks.pending | masks.gauges))
            take_steps<WATCHING>();
        else
            take_steps<BARE>();
#pragma unroll 1
        for (int steps = useful_steps(); steps < pass.steps; steps++) cells.seams.pass_step();
    }

    __device__ __forceinline__ void run() {
        if constexpr (K::STAGED) publish_barriers(), arrive_in_cluster(), follow_earlier_kernel();
        next = turns.first();
        traffic.ask(NO_TILE, next, warp);
        if (blockIdx.x + threadIdx.x + threadIdx.y == 0) atomicAdd(&s.counters->tile_passes, s.n_awake[pass.list]);
        if constexpr (K::STAGED) wait_for_cluster();
        while (entry != NO_TILE || next != NO_TILE) {
            change_tiles();
            entry = next;
            if (entry == NO_TILE) break;
            take_steps();
        }
        traffic.close();
        /* No block may end while its stores to another are under way. */
        if constexpr (K::STAGED) arrive_in_cluster(), wait_for_cluster();
    }
};
