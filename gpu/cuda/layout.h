/* Lays a domain out on its cards, as strips that each have a workspace, and fills them for time 0. */
#pragma once
#include "gpu/cuda/strip.h"
#include "gpu/cuda/workspace.h"
#include "gpu/domain_base.h"

/* A strip, and what the host needs to drive it. */
struct tsu_cuda_part {
    struct tsu_cuda_workspace *workspace;
    struct tsu_cuda_strip strip;
    struct tsu_term terms[TSU_MOST_TERMS]; /* with the rows of their maps that the strip reads, on the card */
    float *gauge_m;                        /* TSU_CUDA_CHUNKS chunks, on the card */
    int first_column;                      /* of its gauges among the domain's */

    /* For each state, the halos that a neighbour leaves on the host, since its card cannot write to this one. */
    void *inbox_below[2], *inbox_above[2];
};

struct tsu_cuda_domain {
    struct tsu_domain base;
    struct tsu_cuda_part parts[TSU_MOST_PARTITIONS];
    struct tsu_cuda_kernel kernel;
    int steps_per_chunk;
    int passes;             /* queued so far; the two states are read in turn */
    int list;               /* which count of awake tiles is in use */
    int passes_per_list;    /* so few that a wave cannot cross a tile's fringe */
    int passes_before_list; /* for which that list stays good */
};

static inline struct tsu_cuda_device *tsu_cuda_device_of(const struct tsu_cuda_domain *domain) {
    return (struct tsu_cuda_device *)domain->base.device;
}

/* The bytes of one plane's row, and of a state's halo on one side. */
size_t tsu_cuda_row_bytes(const struct tsu_cuda_strip *s);
size_t tsu_cuda_halo_bytes(const struct tsu_cuda_strip *s);

/* The part of a window that lies in a strip's rows, and in `more` rows above them. */
struct tsu_window tsu_cuda_rows_in(struct tsu_window window, const struct tsu_strip *strip, int more);

/* Queues a copy of the part's inboxes, if it has any, to its halos or from them. */
cudaError_t tsu_cuda_copy_inboxes(const struct tsu_cuda_part *part, int state, enum cudaMemcpyKind way);

cudaError_t tsu_cuda_wait_for_parts(const struct tsu_cuda_domain *domain);

/* Takes a zeroed domain, which must be closed even after a failure. */
bool tsu_cuda_lay_out(struct tsu_cuda_domain *domain, struct tsu_device *device, const struct tsu_domain_spec *spec,
                      struct tsu_error *err);
