#include "gpu/backend.h"

extern const struct tsu_backend tsu_cpu_backend, tsu_cuda_backend;

const struct tsu_backend *tsu_backend(enum tsu_backend_kind kind) {
#ifdef TSU_WITH_CUDA
    if (kind == TSU_CUDA) return &tsu_cuda_backend;
#endif
    return kind == TSU_CPU ? &tsu_cpu_backend : NULL;
}
