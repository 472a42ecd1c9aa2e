/* Which tile of the list a cluster takes in each turn. Tiles differ in cost, so a staged kernel's clusters draw theirs
 * from a counter, each one turn ahead. The first warp draws, since it lies in the halo and has time to spare, and posts
 * the tile to every block. A direct kernel's blocks take the tiles in rotation. */
#pragma once
#include "gpu/cuda/shared_memory.cuh"

template <class K>
struct Turns {
    /* With passes of one step, each warp can be a turn ahead of the next. The first is thus fewer turns ahead of the
     * last than there are posts, so it never overwrites one that has not been read. */
    static constexpr int POSTS = K::STAGED ? 2 * TSU_CUDA_MOST_WARPS : 1;

    struct Shared {
        uint64_t barriers[POSTS];
        uint32_t entries[POSTS];
    };

    const Strip &s;
    const tsu_cuda_pass &pass;
    Shared &shared;
    const bool draws;
    uint32_t turn = 0;

    __device__ __forceinline__ Turns(const Strip &s, const tsu_cuda_pass &pass, Shared &shared, int warp)
        : s(s), pass(pass), shared(shared), draws(K::STAGED && warp == 0) {
        if constexpr (K::STAGED)
            if (warp % K::WARPS == 0)
                for (int post = threadIdx.x; post < POSTS; post += 32)
                    init_barrier(shared_address(&shared.barriers[post]), 1);
    }

    /* Passes go through the list in opposite directions, so each begins with what the last left in the cache. */
    __device__ __forceinline__ uint32_t listed(int k) const {
        int count = s.n_awake[pass.list];
        return k < count ? s.awake[pass.from ? count - 1 - k : k] : NO_TILE;
    }

    /* Also resets the counter of the next pass. */
    __device__ __forceinline__ uint32_t first() const {
        if (blockIdx.x + threadIdx.x + threadIdx.y == 0) s.counters->drawn[1 - pass.from] = 0;
        return uniform(listed(blockIdx.x / K::BLOCKS));
    }

    /* These three follow each other with other work between, which hides the time that each takes. */
    __device__ __forceinline__ uint32_t draw() const {
        return draws && threadIdx.x == 0 ? atomicAdd(&s.counters->drawn[pass.from], 1) : 0;
    }

    __device__ __forceinline__ uint32_t look_up(uint32_t ticket) const {
        return draws ? listed(gridDim.x / K::BLOCKS + uniform(ticket)) : 0;
    }

    __device__ __forceinline__ void post(uint32_t entry) const {
        if constexpr (K::STAGED) {
            if (!draws || threadIdx.x >= K::BLOCKS) return;
            post_word(address_in_block(shared_address(&shared.entries[turn % POSTS]), threadIdx.x), entry,
                      address_in_block(shared_address(&shared.barriers[turn % POSTS]), threadIdx.x));
        }
    }

    /* The tile after the one that is being stepped. */
    __device__ __forceinline__ uint32_t next() {
        uint32_t now = turn++;
        if constexpr (K::STAGED) {
            wait_for_phase_in_cluster(shared_address(&shared.barriers[now % POSTS]), now / POSTS % 2);
            return uniform(shared.entries[now % POSTS]);
        } else {
            return uniform(listed(blockIdx.x + turn * gridDim.x));
        }
    }
};
