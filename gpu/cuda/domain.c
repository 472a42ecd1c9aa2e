#include "gpu/cuda/domain.h"

#include "gpu/cuda/passes.h"
#include "gpu/cuda/tiles.h"

#include <stdlib.h>

static struct tsu_field plane_of(struct tsu_domain *base, int k, int plane) {
    const struct tsu_cuda_domain *domain = (struct tsu_cuda_domain *)base;
    const struct tsu_cuda_strip *s = &domain->parts[k].strip;
    const struct tsu_tiling *t = &base->tiling;
    struct tsu_view view = {.pitch = t->pitch, .type = tsu_real_type(base), .on_card = true};
    size_t first = (size_t)t->halo_y * t->pitch + TSU_PAD, real_bytes = tsu_value_bytes(view.type);
    if (plane < t->state_planes) {
        view.values = (char *)s->states[domain->passes % 2].own + ((size_t)plane * t->pitch + TSU_PAD) * real_bytes;
        view.pitch *= t->state_planes;
    } else if (plane == t->state_planes + TSU_MAX_PLANE) {
        view.values = (char *)s->max_m + first * real_bytes;
    } else {
        view.values = s->arrival + first;
        view.type = TSU_INT32;
    }
    return tsu_field_borrow(base->device, domain->parts[k].workspace->card, s->mesh.nx, s->strip.tile_rows * t->tile_ny,
                            view);
}

static bool get_moving(struct tsu_domain *base, uint8_t *moving, struct tsu_error *err) {
    const struct tsu_cuda_domain *domain = (struct tsu_cuda_domain *)base;
    size_t across = (size_t)base->tiling.across;
    cudaError_t status = cudaSuccess;
    for (const struct tsu_cuda_part *part = domain->parts; !status && part < domain->parts + base->n_strips; part++)
        status = tsu_cuda_copy_now(part, moving + part->strip.strip.first_tile_row * across, part->strip.moving,
                                   part->strip.strip.tile_rows * across);
    return tsu_cuda_ok(status, "read the results", err);
}

/* Sends the neighbours a strip's outer rows and their flags, as the step kernel does after a pass. */
static cudaError_t send_halos(const struct tsu_cuda_part *part, int state, const uint8_t *moving) {
    const struct tsu_cuda_strip *s = &part->strip;
    size_t halo = tsu_cuda_halo_bytes(s), across = (size_t)s->tiling.across;
    size_t own_bytes = tsu_cuda_row_bytes(s) * s->tiling.state_planes * s->strip.tile_rows * s->tiling.tile_ny;
    const char *own = s->states[state].own;
    cudaError_t status = cudaSuccess;
    for (int up = 0; !status && up < 2; up++) {
        const struct tsu_cuda_outbox *outbox = up ? &s->to_above : &s->to_below;
        if (!outbox->moving) continue;
        status = tsu_cuda_copy_now(part, outbox->rows[state], up ? own + own_bytes - halo : own, halo);
        if (!status)
            status = tsu_cuda_copy_now(part, outbox->moving, moving + up * (s->strip.tile_rows - 1) * across, across);
    }
    return status;
}

static bool accept_changes(struct tsu_domain *base, const uint8_t *moving, struct tsu_error *err) {
    struct tsu_cuda_domain *domain = (struct tsu_cuda_domain *)base;
    size_t across = (size_t)base->tiling.across;
    cudaError_t status = cudaSuccess;
    for (const struct tsu_cuda_part *part = domain->parts; !status && part < domain->parts + base->n_strips; part++) {
        const struct tsu_cuda_strip *s = &part->strip;
        const uint8_t *own = moving + s->strip.first_tile_row * across;
        status = tsu_cuda_copy_now(part, s->moving, own, s->strip.tile_rows * across);
        if (!status) status = send_halos(part, domain->passes % 2, own);
        if (!status) status = tsu_cuda_accept_state(s, part->workspace->stream);
    }
    domain->passes_before_list = 0;
    return tsu_cuda_ok(status ? status : tsu_cuda_wait_for_parts(domain), "take a new state", err);
}

static void close_domain(struct tsu_domain *base) {
    struct tsu_cuda_domain *domain = (struct tsu_cuda_domain *)base;
    struct tsu_cuda_workspace *workspaces[TSU_MOST_PARTITIONS];
    for (int k = 0; k < base->n_strips; k++) workspaces[k] = domain->parts[k].workspace;
    tsu_cuda_workspaces_give_back(tsu_cuda_device_of(domain), workspaces, base->n_strips);
    tsu_domain_base_free(base);
    free(domain);
}

struct tsu_domain *tsu_cuda_domain_open(struct tsu_device *device, const struct tsu_domain_spec *spec,
                                        struct tsu_error *err) {
    static const struct tsu_domain_ops ops = {close_domain, tsu_cuda_advance, plane_of, get_moving, accept_changes};
    struct tsu_cuda_domain *domain = calloc(1, sizeof *domain);
    if (!domain) {
        tsu_no_memory(err, "a domain");
        return NULL;
    }
    if (!tsu_cuda_lay_out(domain, device, spec, err)) {
        close_domain(&domain->base);
        return NULL;
    }
    domain->base.ops = &ops;
    return &domain->base;
}
