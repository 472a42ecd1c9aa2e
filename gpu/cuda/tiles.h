/* The small kernels around a pass. `state` says which of the strip's two states. */
#pragma once
#include "gpu/cuda/strip.h"

/* Lists the tiles that the next passes must run, with their number in n_awake[list]. */
TSU_LAUNCHER tsu_cuda_list_awake(const struct tsu_cuda_strip *s, int list, cudaStream_t stream);

/* On a mesh that goes round the Earth, copies the columns at each end into the halo at the other. */
TSU_LAUNCHER tsu_cuda_wrap(const struct tsu_cuda_strip *s, int state, cudaStream_t stream);

/* Sets the counters' not_finite if any height is. */
TSU_LAUNCHER tsu_cuda_check_finite(const struct tsu_cuda_strip *s, int state, cudaStream_t stream);

/* After planes and moving flags have been written: moving tiles count as moving in all their fringes, and the step
 * kernel stops watching the nodes that now have an arrival. */
TSU_LAUNCHER tsu_cuda_accept_state(const struct tsu_cuda_strip *s, cudaStream_t stream);
