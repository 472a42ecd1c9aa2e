/* A launch, with the options that sm_90 adds: clusters, and a start before the kernel ahead in the stream has ended. */
#pragma once
#include <cuda_runtime.h>

struct Launch {
    cudaLaunchAttribute attributes[2] = {};
    cudaLaunchConfig_t config;

    Launch(dim3 blocks, dim3 threads, cudaStream_t stream) : config{blocks, threads, 0, stream, attributes, 0} {}
    Launch(const Launch &) = delete;

    void in_clusters_of(unsigned blocks) { add(cudaLaunchAttributeClusterDimension).clusterDim = {blocks, 1, 1}; }

    /* For a kernel that calls follow_earlier_kernel. It hides the time that a launch takes. */
    void start_early() {
        add(cudaLaunchAttributeProgrammaticStreamSerialization).programmaticStreamSerializationAllowed = 1;
    }

    cudaLaunchAttributeValue &add(cudaLaunchAttributeID id) {
        attributes[config.numAttrs].id = id;
        return attributes[config.numAttrs++].val;
    }
};

/* Waits until the kernel ahead has ended, and lets the one behind start. Call it before reading the card's memory. */
__device__ __forceinline__ void follow_earlier_kernel() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait; griddepcontrol.launch_dependents;" ::: "memory");
#endif
}
