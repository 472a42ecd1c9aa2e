/* Copies between the card's memory and shared memory by the tensor memory accelerator (TMA) of sm_90. One thread asks
 * for a whole box of a 2D array. What lies beyond the array reads as 0. */
#pragma once
#include <cuda.h>
#include <stdint.h>

/* Older toolkits lack some of what staged kernels use, and build only the direct ones. */
#define TSU_CUDA_STAGES (CUDA_VERSION >= 12080)
#if CUDA_VERSION < 12000
struct CUtensorMap {};
#endif

/* These two copy to shared memory, and the barrier counts the bytes. */
__device__ __forceinline__ void copy_box(uint32_t to, const CUtensorMap &array, int column, int row, uint32_t barrier) {
    asm volatile(
        "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];"
        :
        : "r"(to), "l"(&array), "r"(column), "r"(row), "r"(barrier)
        : "memory");
}

__device__ __forceinline__ void copy_bytes(uint32_t to, const void *from, uint32_t bytes, uint32_t barrier) {
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
                 :
                 : "r"(to), "l"(from), "r"(bytes), "r"(barrier)
                 : "memory");
}

/* Each thread calls this between its own loads and stores in shared memory and a copy to or from the same place. */
__device__ __forceinline__ void fence_before_copies() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

__device__ __forceinline__ void send_box(const CUtensorMap &array, int column, int row, uint32_t from) {
    asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];"
                 :
                 : "l"(&array), "r"(column), "r"(row), "r"(from)
                 : "memory");
}

__device__ __forceinline__ void commit_sent() { asm volatile("cp.async.bulk.commit_group;" ::: "memory"); }

/* Until the TMA has read all that this thread has committed. */
__device__ __forceinline__ void wait_until_sent() { asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory"); }
