/* A thread's four cells of one row. */
#pragma once
#include "gpu/cuda/addresses.cuh"

constexpr int COLUMNS = TSU_CUDA_COLUMNS;

template <typename real>
struct alignas(16) Quad {
    real v[COLUMNS];
    __device__ __forceinline__ real &operator[](int c) { return v[c]; }
    __device__ __forceinline__ real operator[](int c) const { return v[c]; }
    __device__ __forceinline__ Quad east() const { return {v[1], v[2], v[3], __shfl_down_sync(ALL_LANES, v[0], 1)}; }
    __device__ __forceinline__ Quad west() const { return {__shfl_up_sync(ALL_LANES, v[3], 1), v[0], v[1], v[2]}; }
    __device__ __forceinline__ Quad operator+(Quad b) const {
        return {v[0] + b[0], v[1] + b[1], v[2] + b[2], v[3] + b[3]};
    }
};

/* What is the same along a row; see tsu_row. */
template <typename real>
struct alignas(16) RowFactors {
    real east_per_m, north_per_m, secant, coriolis_factor;
};

/* To the card's memory. Left to itself the compiler may store a quad in pieces.
 * Without `wanted` nothing is stored, and that costs no branch. */
__device__ __forceinline__ void store_quad(bool wanted, float *to, Quad<float> q) {
    asm volatile("{.reg .pred p; setp.ne.u32 p, %5, 0; @p st.global.v4.f32 [%0], {%1, %2, %3, %4};}"
                 :
                 : "l"(to), "f"(q[0]), "f"(q[1]), "f"(q[2]), "f"(q[3]), "r"(uint32_t(wanted)));
}

__device__ __forceinline__ void store_quad(bool wanted, double *to, Quad<double> q) {
    for (int c = 0; c < COLUMNS; c += 2)
        asm volatile("{.reg .pred p; setp.ne.u32 p, %3, 0; @p st.global.v2.f64 [%0], {%1, %2};}"
                     :
                     : "l"(to + c), "d"(q[c]), "d"(q[c + 1]), "r"(uint32_t(wanted)));
}

__device__ __forceinline__ void copy_to_cache(const void *from) {
    asm volatile("prefetch.global.L2 [%0];" : : "l"(from));
}

/* The sign and what follows it, which is 0 only for a zero, since denormals are flushed. */
__device__ __forceinline__ uint32_t high_bits(float value) { return __float_as_uint(value); }
__device__ __forceinline__ uint32_t high_bits(double value) { return __double2hiint(value); }

/* The limit less the value's size, in one instruction: fabs would take another, to flush a denormal. */
__device__ __forceinline__ float margin(float limit, float value) {
    asm("abs.f32 %0, %0;" : "+f"(value));
    return limit - value;
}

__device__ __forceinline__ double margin(double limit, double value) { return limit - fabs(value); }

#define UNROLLED _Pragma("unroll") for
#define EACH_COLUMN(c) UNROLLED(int c = 0; c < COLUMNS; c++)

/* Hides a value's origin, so that the compiler works out what depends on it here, and does not hold that in registers
 * all through the steps. */
template <typename T>
__device__ __forceinline__ T opaque_to_compiler(T value) {
    asm volatile("" : "+r"(value));
    return value;
}

__device__ __forceinline__ float opaque_to_compiler(float value) {
    asm volatile("" : "+f"(value));
    return value;
}

__device__ __forceinline__ double opaque_to_compiler(double value) {
    asm volatile("" : "+d"(value));
    return value;
}

/* The assembler would work a value out again at every step, to spare its register. It cannot see through this. */
__device__ __forceinline__ uint32_t held(uint32_t value) { return __shfl_xor_sync(ALL_LANES, value, 0); }

/* The same for a value that all lanes share, which the assembler then knows. */
__device__ __forceinline__ uint32_t uniform(uint32_t value) { return __shfl_sync(ALL_LANES, value, 0); }

/* A quad that is loaded or stored at once lies in four registers in a row, so a cell shares its register bank with
 * the one above it, and their difference takes two cycles. Adding -0 changes no value, but frees the choice. */
__device__ __forceinline__ Quad<float> break_bank_conflict(Quad<float> q) {
    EACH_COLUMN(c) asm volatile("add.rn.ftz.f32 %0, %0, 0f80000000;" : "+f"(q[c]));
    return q;
}

__device__ __forceinline__ Quad<double> break_bank_conflict(Quad<double> q) { return q; }
