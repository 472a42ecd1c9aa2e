#include "gpu/cuda/passes.h"

#include "gpu/cuda/step.h"
#include "gpu/cuda/terms.h"
#include "gpu/cuda/tiles.h"

/* A staged kernel damps its tiles as it loads them, so damping that comes last is left to it. */
static cudaError_t queue_forcing(const struct tsu_domain_spec *spec, const struct tsu_cuda_part *part, int state,
                                 const struct tsu_forcing *forcing, struct tsu_cuda_damping *damping) {
    cudaError_t status = cudaSuccess;
    for (int k = 0; !status && k < forcing->n_actions; k++) {
        struct tsu_action action = forcing->actions[k];
        struct tsu_window whole = tsu_term_reach(&spec->terms[action.term], &spec->bathymetry->mesh);
        struct tsu_window reach = tsu_cuda_rows_in(whole, &part->strip.strip, 0);
        if (spec->terms[action.term].kind == TSU_DAMPING_TERM && part->strip.kernel.staged &&
            k == forcing->n_actions - 1)
            *damping = (struct tsu_cuda_damping){true, part->terms[action.term].map, action};
        else if (reach.ny)
            status = tsu_cuda_apply_term(&part->strip, state, part->terms[action.term], action, reach,
                                         part->workspace->stream);
    }
    return status;
}

/* A pass waits for its neighbours' last one, which wrote the halos that this one reads, and read those that it writes.
 */
static cudaError_t queue_pass(const struct tsu_cuda_domain *domain, int k, const struct tsu_forcing *forcing,
                              bool lists, float *gauge_m) {
    const struct tsu_cuda_part *part = &domain->parts[k];
    const struct tsu_cuda_strip *s = &part->strip;
    struct tsu_cuda_pass pass = {domain->passes % 2, domain->list, domain->base.steps, forcing->steps, gauge_m, {0}};
    cudaError_t status = cudaSetDevice(part->workspace->card);
    for (int other = k - 1; !status && domain->passes && other <= k + 1; other += 2)
        if (other >= 0 && other < domain->base.n_strips)
            status =
                cudaStreamWaitEvent(part->workspace->stream, domain->parts[other].workspace->passed[1 - pass.from], 0);
    if (!status) status = tsu_cuda_copy_inboxes(part, pass.from, cudaMemcpyHostToDevice);
    if (!status) status = queue_forcing(&domain->base.spec, part, pass.from, forcing, &pass.damping);
    if (!status && s->mesh.wrapped) status = tsu_cuda_wrap(s, pass.from, part->workspace->stream);
    if (!status && lists) status = tsu_cuda_list_awake(s, pass.list, part->workspace->stream);
    if (!status) status = tsu_cuda_step(s, pass, part->workspace->stream);
    if (!status && domain->base.n_strips > 1)
        status = cudaEventRecord(part->workspace->passed[pass.from], part->workspace->stream);
    return status;
}

static float *chunk_row(const struct tsu_cuda_domain *domain, void *chunks, int n_columns, int slot, int row) {
    return (float *)chunks + ((size_t)slot * domain->steps_per_chunk + row) * n_columns;
}

static float *host_chunk(const struct tsu_cuda_domain *domain, int slot) {
    return chunk_row(domain, tsu_cuda_device_of(domain)->transfer.memory, domain->base.n_columns, slot, 0);
}

static cudaError_t queue_chunk(struct tsu_cuda_domain *domain, int slot, int steps) {
    cudaError_t status = cudaSuccess;
    for (int done = 0; !status && done < steps; domain->passes++, domain->passes_before_list--) {
        struct tsu_forcing forcing = tsu_next_forcing(&domain->base, domain->base.steps + steps - done);
        bool lists = !domain->passes_before_list;
        if (lists) {
            domain->passes_before_list = domain->passes_per_list;
            domain->list = 1 - domain->list;
        }
        for (int k = 0; !status && k < domain->base.n_strips; k++) {
            const struct tsu_cuda_part *part = &domain->parts[k];
            status = queue_pass(domain, k, &forcing, lists,
                                chunk_row(domain, part->gauge_m, part->strip.n_columns, slot, done));
        }
        done += forcing.steps;
        domain->base.steps += forcing.steps;
    }
    for (int k = 0; !status && k < domain->base.n_strips; k++) {
        const struct tsu_cuda_part *part = &domain->parts[k];
        size_t width = (size_t)part->strip.n_columns * sizeof(float);
        status = cudaSetDevice(part->workspace->card);
        if (!status) status = cudaEventRecord(part->workspace->computed, part->workspace->stream);
        if (!status) status = cudaStreamWaitEvent(part->workspace->copy_stream, part->workspace->computed, 0);
        if (!status && width)
            status = cudaMemcpy2DAsync(host_chunk(domain, slot) + part->first_column,
                                       (size_t)domain->base.n_columns * sizeof(float),
                                       chunk_row(domain, part->gauge_m, part->strip.n_columns, slot, 0), width, width,
                                       (size_t)steps, cudaMemcpyDeviceToHost, part->workspace->copy_stream);
        if (!status) status = cudaEventRecord(part->workspace->copied[slot], part->workspace->copy_stream);
    }
    return status;
}

static bool hand_over(const struct tsu_cuda_domain *domain, int slot, int steps, struct tsu_step_sink sink,
                      struct tsu_error *err) {
    for (int k = 0; k < domain->base.n_strips; k++) {
        const struct tsu_cuda_workspace *w = domain->parts[k].workspace;
        cudaError_t status = cudaSetDevice(w->card);
        if (!tsu_cuda_ok(status ? status : cudaEventSynchronize(w->copied[slot]), "run the solver", err)) return false;
    }
    return sink.take(sink.context, host_chunk(domain, slot), steps, err);
}

cudaError_t tsu_cuda_copy_now(const struct tsu_cuda_part *part, void *to, const void *from, size_t bytes) {
    cudaError_t status = cudaSetDevice(part->workspace->card);
    if (!status) status = cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, part->workspace->stream);
    return status ? status : cudaStreamSynchronize(part->workspace->stream);
}

static bool check_and_count(struct tsu_cuda_domain *domain, struct tsu_error *err) {
    domain->base.tile_passes = 0;
    for (const struct tsu_cuda_part *part = domain->parts; part < domain->parts + domain->base.n_strips; part++) {
        struct tsu_cuda_counters counters = {0};
        cudaError_t status = cudaSetDevice(part->workspace->card);
        if (!status) status = tsu_cuda_check_finite(&part->strip, domain->passes % 2, part->workspace->stream);
        if (!status) status = tsu_cuda_copy_now(part, &counters, part->strip.counters, sizeof counters);
        if (!tsu_cuda_ok(status, "run the solver", err)) return false;
        if (counters.not_finite) return tsu_fail_not_finite(err);
        domain->base.tile_passes += (double)counters.tile_passes;
    }
    return true;
}

bool tsu_cuda_advance(struct tsu_domain *base, int end_step, struct tsu_step_sink sink, struct tsu_error *err) {
    struct tsu_cuda_domain *domain = (struct tsu_cuda_domain *)base;
    int sizes[TSU_CUDA_CHUNKS];
    for (int queued = 0, read = 0; base->steps < end_step || read < queued;) {
        if (base->steps < end_step && queued - read < TSU_CUDA_CHUNKS) { /* a chunk ends where a pass would */
            int slot = queued++ % TSU_CUDA_CHUNKS, begun = base->steps % base->tiling.steps_per_pass;
            sizes[slot] = tsu_min(domain->steps_per_chunk - begun, end_step - base->steps);
            if (!tsu_cuda_ok(queue_chunk(domain, slot, sizes[slot]), "run the solver", err)) return false;
        } else {
            int slot = read++ % TSU_CUDA_CHUNKS;
            if (!hand_over(domain, slot, sizes[slot], sink, err)) return false;
            if (sink.wants_pause && sink.wants_pause(sink.context))
                end_step = base->steps; /* what is queued still runs */
        }
    }
    return check_and_count(domain, err);
}
