#include "gpu/cuda/layout.h"

#include "gpu/arena.h"
#include "gpu/cuda/fill.h"
#include "gpu/cuda/step.h"

#include <stdlib.h>
#include <string.h>

enum { MASK_BITS = 32 };

/* What a part needs only while it is being set up. */
struct uploads {
    struct tsu_cuda_gauge_mask *gauges;
    char *zeroed; /* the arena from here on must start as 0 */
};

static const struct tsu_cuda_kernel *kernel_of(const struct tsu_domain *domain) {
    return &((const struct tsu_cuda_domain *)domain)->kernel;
}

/* The thread that holds the gauge, among those of all the mesh's tiles, and the gauge's bit in that thread's masks. */
static uint64_t gauge_key(const struct tsu_domain *domain, struct tsu_node at) {
    const struct tsu_tiling *t = &domain->tiling;
    int x = at.i % t->tile_nx + t->halo_x, y = at.j % t->tile_ny + t->steps_per_pass, rows = kernel_of(domain)->rows;
    int thread = y / rows * 32 + x / TSU_CUDA_COLUMNS, bit = y % rows * TSU_CUDA_COLUMNS + x % TSU_CUDA_COLUMNS;
    uint64_t tile = (uint64_t)(at.j / t->tile_ny) * t->across + at.i / t->tile_nx;
    return (tile * 32 * kernel_of(domain)->warps + thread) * MASK_BITS + bit;
}

/* How many steps' gauge rows travel at a time: whole passes, not many megabytes, and only milliseconds of work, since
 * what has been queued on the card cannot be stopped for an urgent job. */
static int steps_per_chunk(const struct tsu_tiling *tiling, int n_columns) {
    double nodes = (double)tiling->across * tiling->tile_nx * tiling->up * tiling->tile_ny;
    int steps = tsu_min((int)fmin(240, 1.2e9 / nodes), 2000000 / tsu_max(n_columns, 1));
    return tiling->steps_per_pass * tsu_max(steps / tiling->steps_per_pass, 1);
}

static uint64_t first_thread(const struct tsu_cuda_strip *s, int tile_row) {
    return (uint64_t)tile_row * s->tiling.across * 32 * s->kernel.warps;
}

size_t tsu_cuda_row_bytes(const struct tsu_cuda_strip *s) {
    return (size_t)s->tiling.pitch * (s->doubles ? sizeof(double) : sizeof(float));
}

size_t tsu_cuda_halo_bytes(const struct tsu_cuda_strip *s) {
    return tsu_cuda_row_bytes(s) * s->tiling.state_planes * s->tiling.halo_y;
}

struct tsu_window tsu_cuda_rows_in(struct tsu_window window, const struct tsu_strip *strip, int more) {
    int first = tsu_max(window.j0, strip->first_row);
    int end = tsu_min(window.j0 + window.ny, strip->first_row + strip->rows + more);
    return (struct tsu_window){window.i0, first, window.nx, tsu_max(end - first, 0)};
}

static size_t window_bytes(struct tsu_window window) { return (size_t)window.nx * window.ny * sizeof(float); }

/* A map with a value for each node is cut to the rows that the strip reads. A coarser one is small, and stays whole. */
static struct tsu_term lay_out_term(struct tsu_term term, const struct tsu_strip *strip, struct tsu_arena *arena) {
    if (term.map.side == 1) term.map.window = tsu_cuda_rows_in(term.map.window, strip, 1);
    term.map.values = tsu_arena_take(arena, window_bytes(term.map.window));
    return term;
}

static struct uploads lay_out(const struct tsu_cuda_domain *domain, struct tsu_cuda_part *part,
                              struct tsu_arena *arena) {
    const struct tsu_domain_spec *spec = &domain->base.spec;
    struct tsu_cuda_strip *s = &part->strip;
    size_t row = tsu_cuda_row_bytes(s), real = row / s->tiling.pitch, rows = (size_t)s->strip.rows,
           across = (size_t)s->tiling.across;
    size_t tiles = across * s->strip.tile_rows;
    for (int k = 0; k < 2; k++) {
        size_t bytes = row * s->tiling.state_planes * rows;
        char *state = tsu_arena_take(arena, bytes);
        if (state)
            s->states[k] =
                (struct tsu_cuda_state){state, state + tsu_cuda_halo_bytes(s), state + bytes - tsu_cuda_halo_bytes(s)};
    }
    s->floor = tsu_arena_take(arena, row * s->tiling.floor_planes * (rows + 1));
    s->max_m = tsu_arena_take(arena, row * rows);
    s->arrival = tsu_arena_take(arena, s->tiling.pitch * rows * sizeof *s->arrival);
    s->rows = tsu_arena_take(arena, (rows + 1) * sizeof *s->rows);
    char *factors_below = tsu_arena_take(arena, (rows + 2) * 4 * real);
    if (factors_below) s->row_factors = factors_below + 4 * real;
    s->boundaries = tsu_arena_take(arena, 2 * (2 * row + rows * TSU_CUDA_SIDES * TSU_CUDA_COLUMNS * real));
    s->masks = tsu_arena_take(arena, tiles * 32 * s->kernel.warps * sizeof *s->masks);
    s->wet = tsu_arena_take(arena, tiles);
    s->fringes = tsu_arena_take(arena, tiles * sizeof *s->fringes);
    s->awake = tsu_arena_take(arena, tiles * sizeof *s->awake);
    s->mesh.surface.window = tsu_cuda_rows_in(spec->surface->window, &s->strip, 1);
    s->mesh.surface.height_m = tsu_arena_take(arena, window_bytes(s->mesh.surface.window));
    for (int k = 0; k < spec->n_terms; k++) part->terms[k] = lay_out_term(spec->terms[k], &s->strip, arena);

    struct uploads uploads;
    uploads.gauges = tsu_arena_take(arena, (size_t)s->n_columns * sizeof *uploads.gauges);
    uploads.zeroed = tsu_arena_take(arena, 0);
    s->moving = tsu_arena_take(arena, tiles);
    s->moving_below = tsu_arena_take(arena, across);
    s->moving_above = tsu_arena_take(arena, across);
    s->n_awake = tsu_arena_take(arena, 2 * sizeof *s->n_awake);
    s->counters = tsu_arena_take(arena, sizeof *s->counters);
    part->gauge_m =
        tsu_arena_take(arena, (size_t)TSU_CUDA_CHUNKS * domain->steps_per_chunk * s->n_columns * sizeof(float));
    return uploads;
}

/* The copy is only queued, so `from` must last until the stream has been waited for. */
static cudaError_t upload(const struct tsu_cuda_part *part, void *to, const void *from, size_t bytes) {
    return bytes ? cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, part->workspace->stream) : cudaSuccess;
}

/* Takes over `from`, and frees it once the card has it. */
static cudaError_t upload_and_free(const struct tsu_cuda_part *part, void *to, void *from, size_t bytes) {
    cudaError_t status = cudaSetDevice(part->workspace->card);
    if (!status) status = upload(part, to, from, bytes);
    if (!status) status = cudaStreamSynchronize(part->workspace->stream);
    free(from);
    return status;
}

/* Depths are needed only to fill the strip, so they lie in its second state until that is done. If they have a stamp
 * they are a field of the workspace instead, and the next domain finds them there. */
static bool upload_depths(struct tsu_cuda_domain *domain, struct tsu_cuda_part *part, struct tsu_error *err) {
    const struct tsu_domain_spec *spec = &domain->base.spec;
    struct tsu_cuda_workspace *w = part->workspace;
    struct tsu_mesh_view *mesh = &part->strip.mesh;
    struct tsu_window rows = tsu_cuda_rows_in((struct tsu_window){0, 0, mesh->nx, mesh->ny}, &part->strip.strip, 1);
    struct tsu_view view = {spec->bathymetry->depth_m + (size_t)rows.j0 * rows.nx, rows.nx, TSU_FLOAT32, false};
    mesh->first_row = rows.j0;
    if (!spec->bathymetry_stamp) {
        mesh->depth_m = part->strip.states[1].own;
        return tsu_cuda_ok(upload(part, part->strip.states[1].own, view.values, window_bytes(rows)), "set the job up",
                           err);
    }
    if (w->bathymetry_stamp != spec->bathymetry_stamp || w->first_depth_row != rows.j0 || w->depths.ny != rows.ny) {
        tsu_field_free(&w->depths);
        w->depths = tsu_field_borrow(domain->base.device, w->card, rows.nx, rows.ny, view);
        w->bathymetry_stamp = spec->bathymetry_stamp;
        w->first_depth_row = rows.j0;
    }
    if (!tsu_field_view(&w->depths, TSU_CARD, TSU_READ, &view, err)) return false;
    mesh->depth_m = view.values;
    mesh->depth_pitch = (int)view.pitch;
    return true;
}

static cudaError_t upload_rows(const struct tsu_cuda_part *part, const struct tsu_domain_spec *spec) {
    size_t count = (size_t)part->strip.strip.rows + 1;
    struct tsu_row *rows = malloc(count * sizeof *rows);
    if (!rows) return cudaErrorMemoryAllocation;
    for (size_t k = 0; k < count; k++) rows[k] = tsu_row_at(spec, part->strip.strip.first_row + (int)k);
    return upload_and_free(part, part->strip.rows, rows, count * sizeof *rows);
}

/* Uploads some rows of an array that covers the window `whole`. */
static cudaError_t upload_window(const struct tsu_cuda_part *part, const float *to, struct tsu_window rows,
                                 const float *from, struct tsu_window whole) {
    if (!window_bytes(rows)) return cudaSuccess;
    return upload(part, (void *)to, from + (size_t)(rows.j0 - whole.j0) * whole.nx, window_bytes(rows));
}

static cudaError_t allocate(struct tsu_cuda_domain *domain, struct tsu_cuda_part *part, struct uploads *uploads) {
    const struct tsu_domain_spec *spec = &domain->base.spec;
    struct tsu_arena arena = {0};
    lay_out(domain, part, &arena);
    cudaError_t status = tsu_cuda_reserve(&part->workspace->arena, arena.used);
    if (status) return status;
    domain->base.memory_bytes += (double)arena.used;
    arena = (struct tsu_arena){part->workspace->arena.memory, 0};
    *uploads = lay_out(domain, part, &arena);

    const struct tsu_displacement *surface = &part->strip.mesh.surface;
    status = cudaMemsetAsync(uploads->zeroed, 0, (size_t)(arena.base + arena.used - uploads->zeroed),
                             part->workspace->stream);
    if (!status)
        status =
            upload_window(part, surface->height_m, surface->window, spec->surface->height_m, spec->surface->window);
    for (int k = 0; !status && k < spec->n_terms; k++) {
        const struct tsu_term_map *rows = &part->terms[k].map, *whole = &spec->terms[k].map;
        status = upload_window(part, rows->values, rows->window, whole->values, whole->window);
    }
    return status ? status : upload_rows(part, spec);
}

static bool enable_peer(int from, int to) {
    int able = 0;
    if (cudaDeviceCanAccessPeer(&able, from, to) || !able || cudaSetDevice(from)) return false;
    cudaError_t status = cudaDeviceEnablePeerAccess(to, 0);
    cudaGetLastError();
    return !status || status == cudaErrorPeerAccessAlreadyEnabled;
}

/* Points each strip's outboxes at its neighbours' halos or, where a card cannot write to its neighbour, at inboxes on
 * the host. */
static cudaError_t connect(struct tsu_cuda_domain *domain) {
    const struct tsu_cuda_strip *first = &domain->parts[0].strip;
    size_t halo = tsu_cuda_halo_bytes(first), flags = (size_t)first->tiling.across;
    for (int k = 1; k < domain->base.n_strips; k++) {
        struct tsu_cuda_strip *lower = &domain->parts[k - 1].strip, *upper = &domain->parts[k].strip;
        int a = domain->parts[k - 1].workspace->card, b = domain->parts[k].workspace->card;
        void *up[2] = {upper->states[0].below, upper->states[1].below};
        void *down[2] = {lower->states[0].above, lower->states[1].above};
        if (domain->base.spec.through_host || (a != b && !(enable_peer(a, b) && enable_peer(b, a)))) {
            struct tsu_cuda_buffer *buffer = &domain->parts[k].workspace->host_halos;
            cudaError_t status = tsu_cuda_reserve_pinned(buffer, 4 * halo + 2 * flags + 2048 /* for alignment */);
            if (status) return status;
            struct tsu_arena host = {buffer->memory, 0};
            for (int state = 0; state < 2; state++) {
                domain->parts[k - 1].inbox_above[state] = down[state] = tsu_arena_take(&host, halo);
                domain->parts[k].inbox_below[state] = up[state] = tsu_arena_take(&host, halo);
            }
            lower->moving_above = memset(tsu_arena_take(&host, flags), 0, flags);
            upper->moving_below = memset(tsu_arena_take(&host, flags), 0, flags);
        }
        lower->to_above = (struct tsu_cuda_outbox){{up[0], up[1]}, upper->moving_below};
        upper->to_below = (struct tsu_cuda_outbox){{down[0], down[1]}, lower->moving_above};
    }
    return cudaSuccess;
}

cudaError_t tsu_cuda_copy_inboxes(const struct tsu_cuda_part *part, int state, enum cudaMemcpyKind way) {
    void *inboxes[] = {part->inbox_below[state], part->inbox_above[state]};
    void *halos[] = {part->strip.states[state].below, part->strip.states[state].above};
    bool in = way == cudaMemcpyHostToDevice;
    cudaError_t status = cudaSuccess;
    for (int k = 0; !status && k < 2; k++)
        if (inboxes[k])
            status = cudaMemcpyAsync(in ? halos[k] : inboxes[k], in ? inboxes[k] : halos[k],
                                     tsu_cuda_halo_bytes(&part->strip), way, part->workspace->stream);
    return status;
}

static cudaError_t fill(const struct tsu_cuda_part *part, const uint64_t *keys, struct tsu_cuda_gauge_mask *on_card) {
    const struct tsu_cuda_strip *s = &part->strip;
    struct tsu_cuda_gauge_mask *gauges = calloc((size_t)s->n_columns + 1, sizeof *gauges);
    if (!gauges) return cudaErrorMemoryAllocation;
    int count = 0;
    for (int column = 0; column < s->n_columns; column++) {
        uint64_t key = keys[part->first_column + column],
                 thread = key / MASK_BITS - first_thread(s, s->strip.first_tile_row);
        if (!count || gauges[count - 1].thread != thread)
            gauges[count++] = (struct tsu_cuda_gauge_mask){thread, 0, (uint32_t)column};
        gauges[count - 1].gauges |= 1u << key % MASK_BITS;
    }
    cudaError_t status = upload_and_free(part, on_card, gauges, (size_t)count * sizeof *gauges);
    if (!status) status = tsu_cuda_fill(s, on_card, count, part->workspace->stream);
    for (int state = 0; !status && state < 2; state++)
        status = tsu_cuda_copy_inboxes(part, state, cudaMemcpyDeviceToHost);
    return status;
}

cudaError_t tsu_cuda_wait_for_parts(const struct tsu_cuda_domain *domain) {
    cudaError_t status = cudaSuccess;
    for (int k = 0; !status && k < domain->base.n_strips; k++) {
        status = cudaSetDevice(domain->parts[k].workspace->card);
        if (!status) status = cudaStreamSynchronize(domain->parts[k].workspace->stream);
    }
    return status;
}

/* Its gauges start at *column, which is moved past them. */
static bool set_part_up(struct tsu_cuda_domain *domain, int k, int *column, struct uploads *uploads,
                        struct tsu_error *err) {
    const struct tsu_domain *base = &domain->base;
    const struct tsu_domain_spec *spec = &base->spec;
    struct tsu_cuda_part *part = &domain->parts[k];
    int card = spec->cards[k * spec->n_partitions / base->n_strips];
    if (!tsu_cuda_ok(tsu_cuda_workspace_take(tsu_cuda_device_of(domain), card, &part->workspace), "open the card", err))
        return false;
    part->first_column = *column;
    part->strip = (struct tsu_cuda_strip){.tiling = base->tiling,
                                          .strip = base->strips[k],
                                          .mesh = tsu_mesh_view_of(spec, &base->tiling),
                                          .doubles = spec->precision == TSU_DOUBLE,
                                          .kernel = domain->kernel,
                                          .fringe_width = domain->passes_per_list * base->tiling.steps_per_pass +
                                                          spec->scheme->extra_halo_rows,
                                          .threshold_m = (float)spec->arrival_threshold_m};
    uint64_t end = first_thread(&part->strip, base->strips[k].first_tile_row + base->strips[k].tile_rows) * MASK_BITS;
    while (*column < base->n_columns && base->gauge_keys[*column] < end) ++*column;
    part->strip.n_columns = *column - part->first_column;
    return tsu_cuda_ok(tsu_cuda_count_room(domain->kernel, &part->strip.tiles_at_once), "load the solver", err) &&
           tsu_cuda_ok(allocate(domain, part, uploads), "set the job up", err) && upload_depths(domain, part, err);
}

static bool set_up(struct tsu_cuda_domain *domain, struct tsu_error *err) {
    struct uploads uploads[TSU_MOST_PARTITIONS] = {0};
    for (int k = 0, column = 0; k < domain->base.n_strips; k++)
        if (!set_part_up(domain, k, &column, &uploads[k], err)) return false;
    size_t gauge_bytes = (size_t)TSU_CUDA_CHUNKS * domain->steps_per_chunk * domain->base.n_columns * sizeof(float);
    cudaError_t status = tsu_cuda_reserve_pinned(&tsu_cuda_device_of(domain)->transfer, gauge_bytes);
    if (!status) status = connect(domain);
    /* Filling sets flags in the neighbours' memory, and the first pass writes halos there. */
    if (!status) status = tsu_cuda_wait_for_parts(domain);
    for (int k = 0; !status && k < domain->base.n_strips; k++)
        status = fill(&domain->parts[k], domain->base.gauge_keys, uploads[k].gauges);
    return tsu_cuda_ok(status ? status : tsu_cuda_wait_for_parts(domain), "set the job up", err);
}

/* Listing the awake tiles more often lets more still water sleep, but takes a kernel each time. */
static int passes_per_list(const struct tsu_tiling *tiling) {
    return tsu_min(3, tsu_max(tsu_min(tiling->tile_nx, tiling->tile_ny) / tiling->halo_y, 1));
}

bool tsu_cuda_lay_out(struct tsu_cuda_domain *domain, struct tsu_device *device, const struct tsu_domain_spec *spec,
                      struct tsu_error *err) {
    domain->base.device = device;
    if (!tsu_cuda_ok(tsu_cuda_choose_kernel(spec, &domain->kernel), "load the solver", err)) return false;
    struct tsu_cuda_kernel kernel = domain->kernel;
    int height = kernel.warps * kernel.rows + 2 * spec->scheme->extra_halo_rows; /* a warp holds the extra row too */
    struct tsu_tiling tiling = tsu_tiling_make(spec, TSU_CUDA_WIDTH, height, kernel.steps);
    if (tiling.up > TSU_CUDA_MOST_UP || tiling.across > TSU_CUDA_MOST_ACROSS)
        return tsu_fail(err, TSU_INVALID, "", "the mesh has too many rows or columns for this card");
    struct tsu_domain_layout layout = {tiling, spec->n_partitions, gauge_key};
    if (!tsu_domain_base_init(&domain->base, device, spec, layout, err)) return false;
    domain->steps_per_chunk = steps_per_chunk(&tiling, domain->base.n_columns);
    domain->passes_per_list = passes_per_list(&tiling);
    if (!set_up(domain, err)) return false;
    domain->base.kernel = kernel.staged ? "staged" : "direct";
    return true;
}
