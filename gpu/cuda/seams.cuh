/* How the warps of a tile trade their outer rows. Once a step, every warp sends its first row down and its last row up,
 * works on the rows between, and only then waits for its neighbours' messages. Steps use the two halves of an inbox in
 * turn. A warp cannot get two steps ahead of a neighbour, so it never overwrites a message that has not been read. The
 * outermost warps send to themselves what has nowhere to go, which spoils only the halo.
 *
 * In a staged kernel a message is an asynchronous store, whose bytes are counted by a barrier in the inbox, so a warp
 * waits only for its neighbours, in whichever block of the cluster they are. In a direct kernel the whole block waits.
 */
#pragma once
#include "gpu/cuda/shared_memory.cuh"

enum Side { BELOW, ABOVE };

template <class K>
struct Seams {
    using Row = Quad<typename K::real>;
    static constexpr int PARTS = 1 + K::CORIOLIS, PART_BYTES = 32 * sizeof(Row), SIDE_BYTES = PARTS * PART_BYTES;
    static constexpr int HALF_BYTES = 2 * SIDE_BYTES + 16 * K::STAGED; /* a message from each side, and the barrier */

    struct alignas(16) Inbox {
        char halves[2][HALF_BYTES];
    };

    /* Addresses in shared memory, in the first half: of this thread's place in a message, and of the barrier. */
    struct Address {
        uint32_t row, barrier;
    } own, beside[2];
    uint32_t half = 0, phase = 0; /* the offset of this step's half, and the parity of its barrier */

    __device__ __forceinline__ Seams(Inbox *inboxes, int warp) {
        uint32_t lane = threadIdx.x, inbox = shared_address(inboxes + warp % K::WARPS);
        own = {held(inbox + lane * sizeof(Row)), uniform(inbox + 2 * SIDE_BYTES)};
        UNROLLED(int side = BELOW; side <= ABOVE; side++) {
            int other = warp + (side == ABOVE ? 1 : -1), from = 1 - side;
            if (unsigned(other) >= K::WARPS * K::BLOCKS) other = warp, from = side;
            inbox = shared_address(inboxes + other % K::WARPS);
            if constexpr (K::STAGED) inbox = address_in_block(inbox, other / K::WARPS);
            beside[side] = {held(inbox + from * SIDE_BYTES + lane * sizeof(Row)), uniform(inbox + 2 * SIDE_BYTES)};
        }
        if constexpr (K::STAGED)
            if (lane < 2) init_barrier(own.barrier + lane * HALF_BYTES, 1);
    }

    __device__ __forceinline__ void send(Side side, Row first, Row second) const {
        UNROLLED(int part = 0; part < PARTS; part++) {
            uint32_t to = beside[side].row + half + part * PART_BYTES;
            if constexpr (K::STAGED)
                store_counted(to, part ? second : first, beside[side].barrier + half);
            else
                store_shared(true, to, part ? second : first);
        }
    }

    /* Once a step, before the wait. */
    __device__ __forceinline__ void expect() const {
        if constexpr (K::STAGED) expect_bytes(threadIdx.x == 0, own.barrier + half, 2 * SIDE_BYTES);
    }

    __device__ __forceinline__ void wait() const {
        if constexpr (K::STAGED)
            wait_for_phase_in_cluster(own.barrier + half, phase);
        else
            __syncthreads();
    }

    __device__ __forceinline__ Row received(Side side, int part) const {
        Row row;
        load_shared(own.row + half + side * SIDE_BYTES + part * PART_BYTES, row);
        return row;
    }

    __device__ __forceinline__ void end_step() {
        phase ^= half != 0;
        half = HALF_BYTES - half;
    }

    /* A step of a warp that has nothing to say. */
    __device__ __forceinline__ void pass_step() {
        send(BELOW, {}, {}), send(ABOVE, {}, {});
        expect(), wait(), end_step();
    }
};
