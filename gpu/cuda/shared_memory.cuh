/* Loads, stores and barriers in shared memory by its 32-bit addresses, which can also name another block's. Those that
 * take `wanted` do nothing without it, and cost no branch. Clusters and barriers need sm_90. */
#pragma once
#include "gpu/cuda/quad.cuh"

__device__ __forceinline__ uint32_t shared_address(const void *to) { return uint32_t(__cvta_generic_to_shared(to)); }

/* True in one lane of a whole warp. */
__device__ __forceinline__ bool is_elected() {
    uint32_t elected;
    asm volatile("{.reg .pred p; elect.sync _|p, 0xffffffff; selp.u32 %0, 1, 0, p;}" : "=r"(elected));
    return elected;
}

__device__ __forceinline__ void init_barrier(uint32_t barrier, uint32_t arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" : : "r"(barrier), "r"(arrivals) : "memory");
}

__device__ __forceinline__ void publish_barriers() {
    asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
    __syncwarp();
}

__device__ __forceinline__ uint32_t address_in_block(uint32_t address, int block) {
    asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(block));
    return address;
}

/* These store into any block of the cluster, and a barrier there counts the bytes. */
__device__ __forceinline__ void store_counted(uint32_t to, Quad<float> q, uint32_t barrier) {
    asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.f32 [%0], {%1, %2, %3, %4}, [%5];"
                 :
                 : "r"(to), "f"(q[0]), "f"(q[1]), "f"(q[2]), "f"(q[3]), "r"(barrier)
                 : "memory");
}

__device__ __forceinline__ void store_counted(uint32_t to, Quad<double> q, uint32_t barrier) {
    UNROLLED(int c = 0; c < COLUMNS; c += 2)
    asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v2.f64 [%0], {%1, %2}, [%3];"
                 :
                 : "r"(to + 8 * c), "d"(q[c]), "d"(q[c + 1]), "r"(barrier)
                 : "memory");
}

/* This one also tells the barrier to expect the word, so the phase ends with its arrival. */
__device__ __forceinline__ void post_word(uint32_t to, uint32_t word, uint32_t barrier) {
    asm volatile("mbarrier.arrive.expect_tx.relaxed.cluster.shared::cluster.b64 _, [%2], 4;\n"
                 "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.b32 [%0], %1, [%2];"
                 :
                 : "r"(to), "r"(word), "r"(barrier)
                 : "memory");
}

__device__ __forceinline__ void expect_bytes(bool wanted, uint32_t barrier, uint32_t bytes) {
    asm volatile("{.reg .pred p; setp.ne.u32 p, %2, 0;\n"
                 "@p mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;}"
                 :
                 : "r"(barrier), "r"(bytes), "r"(uint32_t(wanted))
                 : "memory");
}

__device__ __forceinline__ void wait_for_phase(uint32_t barrier, uint32_t phase) {
    asm volatile("{.reg .pred p;\n"
                 "again: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], %1;\n"
                 "@!p bra again;}"
                 :
                 : "r"(barrier), "r"(phase)
                 : "memory");
}

/* For what another block has stored. A plain acquire for the cluster would empty the first-level cache. */
__device__ __forceinline__ void wait_for_phase_in_cluster(uint32_t barrier, uint32_t phase) {
    asm volatile("{.reg .pred p;\n"
                 "again: mbarrier.try_wait.parity.relaxed.cluster.shared::cta.b64 p, [%0], %1;\n"
                 "@!p bra again;}\n"
                 "fence.acquire.sync_restrict::shared::cluster.cluster;"
                 :
                 : "r"(barrier), "r"(phase)
                 : "memory");
}

/* Relaxed, since otherwise it would wait for all the block's stores to memory. */
__device__ __forceinline__ void arrive_in_cluster() {
    asm volatile("barrier.cluster.arrive.relaxed.aligned;" ::: "memory");
}
__device__ __forceinline__ void wait_for_cluster() { asm volatile("barrier.cluster.wait.aligned;" ::: "memory"); }

__device__ __forceinline__ void store_shared(bool wanted, uint32_t to, Quad<float> q) {
    asm volatile("{.reg .pred p; setp.ne.u32 p, %5, 0; @p st.shared.v4.f32 [%0], {%1, %2, %3, %4};}"
                 :
                 : "r"(to), "f"(q[0]), "f"(q[1]), "f"(q[2]), "f"(q[3]), "r"(uint32_t(wanted))
                 : "memory");
}

__device__ __forceinline__ void store_shared(bool wanted, uint32_t to, Quad<double> q) {
    UNROLLED(int c = 0; c < COLUMNS; c += 2)
    asm volatile("{.reg .pred p; setp.ne.u32 p, %3, 0; @p st.shared.v2.f64 [%0], {%1, %2};}"
                 :
                 : "r"(to + 8 * c), "d"(q[c]), "d"(q[c + 1]), "r"(uint32_t(wanted))
                 : "memory");
}

__device__ __forceinline__ void load_shared(uint32_t from, Quad<float> &q) {
    asm volatile("ld.shared.v4.f32 {%0, %1, %2, %3}, [%4];"
                 : "=f"(q[0]), "=f"(q[1]), "=f"(q[2]), "=f"(q[3])
                 : "r"(from)
                 : "memory");
}

__device__ __forceinline__ void load_shared(uint32_t from, Quad<double> &q) {
    UNROLLED(int c = 0; c < COLUMNS; c += 2)
    asm volatile("ld.shared.v2.f64 {%0, %1}, [%2];" : "=d"(q[c]), "=d"(q[c + 1]) : "r"(from + 8 * c) : "memory");
}
