/* As many values as one of the processor's vectors holds. Arithmetic on them is a loop over the lanes, so that it can
 * use the schemes' functions of one cell. The compiler turns each such loop into single instructions. */
#pragma once
#include "gpu/cpu/strip_rows.h"

#if defined(__AVX2__)
#include <immintrin.h>
#endif

#if defined(__AVX512F__)
#define LANES (64 / TSU_REAL_BYTES)
#elif defined(__AVX2__)
#define LANES (32 / TSU_REAL_BYTES)
#else
#define LANES (16 / TSU_REAL_BYTES)
#endif

#define INDICES_2(first) (first), (first) + 1
#define INDICES_4(first) INDICES_2(first), INDICES_2((first) + 2)
#define INDICES_8(first) INDICES_4(first), INDICES_4((first) + 4)
#if LANES == 2
#define INDICES_FROM INDICES_2
#elif LANES == 4
#define INDICES_FROM INDICES_4
#elif LANES == 8
#define INDICES_FROM INDICES_8
#else
#define INDICES_FROM(first) INDICES_8(first), INDICES_8((first) + 8)
#endif

/* The lane is `k`. */
#define EACH_LANE _Pragma("omp simd") for (int k = 0; k < LANES; k++)

typedef real lanes __attribute__((vector_size(LANES * sizeof(real))));

TSU_SHARED_FN lanes lanes_at(const real *values) {
    lanes vector;
    memcpy(&vector, values, sizeof vector);
    return vector;
}

TSU_SHARED_FN void put_lanes(real *values, lanes vector) { memcpy(values, &vector, sizeof vector); }

/* Each lane's neighbour. A shift of the lanes is one instruction with AVX-512, where it is cheaper than a load that is
 * not aligned. With AVX2 it is two, and the load is cheaper. */
TSU_SHARED_FN lanes east_of(const real *values) {
#if defined(__AVX512F__)
    return __builtin_shufflevector(lanes_at(values), lanes_at(values + LANES), INDICES_FROM(1));
#else
    return lanes_at(values + 1);
#endif
}

TSU_SHARED_FN lanes west_of(lanes here, lanes last) {
    return __builtin_shufflevector(last, here, INDICES_FROM(LANES - 1));
}

/* A bit for each lane in which a is greater than b. Compilers make slow code of this as a loop. */
TSU_SHARED_FN uint32_t lanes_above(lanes a, lanes b) {
#if defined(__AVX512F__)
    return TSU_REAL_BYTES == 4 ? _mm512_cmp_ps_mask((__m512)a, (__m512)b, _CMP_GT_OQ)
                               : _mm512_cmp_pd_mask((__m512d)a, (__m512d)b, _CMP_GT_OQ);
#elif defined(__AVX2__)
    return (uint32_t)(TSU_REAL_BYTES == 4 ? _mm256_movemask_ps((__m256)(a > b)) : _mm256_movemask_pd((__m256d)(a > b)));
#else
    uint32_t bits = 0;
    for (int k = 0; k < LANES; k++) bits |= (uint32_t)(a > b)[k] & 1u << k;
    return bits;
#endif
}
