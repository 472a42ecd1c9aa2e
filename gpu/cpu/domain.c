#include "gpu/cpu/domain.h"

#include "base/memory.h"
#include "gpu/arena.h"
#include "gpu/cpu/processor.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

struct cpu_domain {
    struct tsu_domain base;
    struct tsu_cpu_memory memory; /* which holds all the arrays */
    const struct tsu_cpu_kernel *kernel;
    size_t real_bytes;
    int n_threads;
    struct tsu_cpu_strip strips[TSU_MOST_PARTITIONS];
    struct tsu_cpu_tile *tiles; /* of the whole mesh, as are the next two */
    uint8_t *wet, *moving;
    struct tsu_cpu_stack *awake; /* from each tile that the next pass runs, column by column */
    atomic_bool *taken;          /* of each of those tiles */
    char *scratch;
    float *gauge_m; /* a row of columns for each step of a pass */
    int passes;     /* taken so far; the two states are read in turn */
};

static uint64_t gauge_key(const struct tsu_domain *domain, struct tsu_node at) {
    const struct tsu_tiling *t = &domain->tiling;
    return tsu_cpu_gauge_key(at.j / t->tile_ny * t->across + at.i / t->tile_nx, at.j % t->tile_ny + t->halo_y,
                             at.i % t->tile_nx + t->halo_x);
}

static size_t count_tiles(const struct cpu_domain *d) { return tsu_count_tiles(&d->base.tiling); }
static size_t gauge_bytes(const struct cpu_domain *d) {
    return (size_t)TSU_CPU_STEPS * d->base.n_columns * sizeof(float);
}

static size_t lay_out(struct cpu_domain *d, struct tsu_arena arena) {
    for (struct tsu_cpu_strip *strip = d->strips; strip < d->strips + d->base.n_strips; strip++) {
        size_t cells = (size_t)d->base.tiling.pitch * strip->strip.rows;
        for (int k = 0; k < 2; k++)
            strip->states[k] = tsu_arena_take(&arena, cells * d->base.tiling.state_planes * d->real_bytes);
        strip->floor = tsu_arena_take(&arena, cells * d->base.tiling.floor_planes * d->real_bytes);
        strip->max_m = tsu_arena_take(&arena, cells * d->real_bytes);
        strip->arrival = tsu_arena_take(&arena, cells * sizeof *strip->arrival);
        strip->rows = tsu_arena_take(&arena, ((size_t)strip->strip.rows + 1) * sizeof *strip->rows);
    }
    d->tiles = tsu_arena_take(&arena, count_tiles(d) * sizeof *d->tiles);
    d->wet = tsu_arena_take(&arena, count_tiles(d));
    d->moving = tsu_arena_take(&arena, count_tiles(d));
    d->awake = tsu_arena_take(&arena, count_tiles(d) * sizeof *d->awake);
    d->taken = tsu_arena_take(&arena, count_tiles(d) * sizeof *d->taken);
    d->scratch = tsu_arena_take(&arena, d->n_threads * TSU_CPU_SCRATCH_BYTES(d->real_bytes));
    d->gauge_m = tsu_arena_take(&arena, gauge_bytes(d));
    return arena.used;
}

static void fill_strip(const struct cpu_domain *d, const struct tsu_cpu_strip *strip,
                       const struct tsu_domain_spec *spec) {
    const struct tsu_tiling *t = &d->base.tiling;
    for (int row = 0; row <= strip->strip.rows; row++)
        strip->rows[row] = tsu_row_at(spec, strip->strip.first_row + row);
#pragma omp parallel num_threads(d->n_threads)
    {
        unsigned long mode = tsu_cpu_flush_denormals();
#pragma omp for schedule(dynamic)
        for (int y = -1; y <= strip->strip.tile_rows; y++) { /* a row of tiles, or a halo */
            bool own = y >= 0 && y < strip->strip.tile_rows;
            size_t flags = own ? (size_t)(strip->strip.first_tile_row + y) * t->across : 0;
            int first = t->halo_y + y * t->tile_ny, end = tsu_min(first + t->tile_ny, strip->strip.rows);
            for (int row = tsu_max(first, 0); row < end; row++)
                d->kernel->fill_row(strip, row, own ? d->wet + flags : NULL, d->moving + flags);
        }
        tsu_cpu_restore_denormals(mode);
    }
}

static void list_tiles(struct cpu_domain *d) {
    int tile = 0, column = 0;
    for (const struct tsu_cpu_strip *strip = d->strips; strip < d->strips + d->base.n_strips; strip++) {
        for (int k = 0; k < strip->strip.tile_rows * d->base.tiling.across; k++, tile++) {
            int first = column;
            while (column < d->base.n_columns && d->base.gauge_keys[column] < tsu_cpu_gauge_key(tile + 1, 0, 0))
                column++;
            d->tiles[tile] = (struct tsu_cpu_tile){
                strip, k % d->base.tiling.across, k / d->base.tiling.across, first, column - first, false};
        }
    }
}

static bool is_awake(const struct cpu_domain *d, int x, int y) {
    const struct tsu_tiling *t = &d->base.tiling;
    return d->wet[y * t->across + x] && tsu_any_around(t, d->moving, x, y, d->strips[0].mesh.wrapped);
}

static int list_awake(const struct cpu_domain *d) {
    const struct tsu_tiling *t = &d->base.tiling;
    int count = 0;
    for (int x = 0; x < t->across; x++) {
        for (int y = 0, tile = x; y < t->up; y++, tile += t->across) {
            if (!is_awake(d, x, y)) continue;
            atomic_store_explicit(&d->taken[count], false, memory_order_relaxed);
            d->awake[count] = (struct tsu_cpu_stack){d->tiles + tile, d->moving + tile, d->taken + count, 1};
            count++;
        }
    }
    for (int k = count - 2; k >= 0; k--) {
        const struct tsu_cpu_tile *tile = d->awake[k].tiles, *next = d->awake[k + 1].tiles;
        if (next - tile == t->across && next->strip == tile->strip) d->awake[k].count += d->awake[k + 1].count;
    }
    return count;
}

/* The middle of the longest run of awake tiles that no thread has taken, or `count` if there is none. The first half is
 * left to the thread that is working its way towards it. */
static int find_work(const struct cpu_domain *d, int count) {
    int middle = count, longest = 0;
    for (int k = 0, run = 0; k < count; k++) {
        run = atomic_load_explicit(&d->taken[k], memory_order_relaxed) ? 0 : run + 1;
        if (run > longest) longest = run, middle = k - (run - 1) / 2;
    }
    return middle;
}

/* Each thread begins with an equal share of the tiles, which changes little from pass to pass and so stays in its
 * caches. */
static void run_share(const struct cpu_domain *d, const struct tsu_cpu_pass *pass, int count) {
    int thread = omp_get_thread_num(), k = (int)((int64_t)count * thread / d->n_threads);
    char *scratch = d->scratch + thread * TSU_CPU_SCRATCH_BYTES(d->real_bytes);
    while (k < count) {
        int taken = d->kernel->run_stack(d->awake[k], pass, scratch);
        k = taken && k + taken < count ? k + taken : find_work(d, count);
    }
}

static char *state_row(const struct cpu_domain *d, const struct tsu_cpu_strip *strip, int row) {
    return (char *)strip->states[d->passes % 2] +
           (size_t)row * d->base.tiling.state_planes * d->base.tiling.pitch * d->real_bytes;
}

static void wrap_columns(const struct cpu_domain *d, const struct tsu_cpu_strip *strip) {
    int nx = strip->mesh.nx, wrapped = strip->mesh.wrapped;
    ptrdiff_t size = (ptrdiff_t)d->real_bytes;
    for (int plane = 0; plane < d->base.tiling.state_planes * strip->strip.rows; plane++) {
        char *first = state_row(d, strip, 0) + ((ptrdiff_t)plane * d->base.tiling.pitch + TSU_PAD) * size;
        for (int done = 0; done < wrapped; done += nx) { /* more than once only for a mesh narrower than its halo */
            int count = tsu_min(nx, wrapped - done);
            memcpy(first + (nx + done) * size, first, (size_t)(count * size));
            memcpy(first - (done + count) * size, first + (nx - count) * size, (size_t)(count * size));
        }
    }
}

static void exchange_halos(const struct cpu_domain *d) {
    int halo = d->base.tiling.halo_y;
    size_t bytes = (size_t)halo * d->base.tiling.state_planes * d->base.tiling.pitch * d->real_bytes;
#pragma omp parallel for num_threads(d->n_threads) if (d->base.n_strips > 1)
    for (int k = 2; k < 2 * d->base.n_strips; k++) {
        const struct tsu_cpu_strip *upper = &d->strips[k / 2], *lower = upper - 1;
        if (k % 2)
            memcpy(state_row(d, upper, 0), state_row(d, lower, lower->strip.rows - 2 * halo), bytes);
        else
            memcpy(state_row(d, lower, lower->strip.rows - halo), state_row(d, upper, halo), bytes);
    }
    for (int k = 0; k < d->base.n_strips && d->strips[k].mesh.wrapped; k++) wrap_columns(d, &d->strips[k]);
}

static void force_row(const struct cpu_domain *d, const struct tsu_cpu_strip *strip, int row,
                      const struct tsu_forcing *forcing) {
    const struct tsu_domain_spec *spec = &d->base.spec;
    int j = strip->strip.first_row + row;
    for (const struct tsu_action *action = forcing->actions; action < forcing->actions + forcing->n_actions; action++) {
        const struct tsu_term *term = &spec->terms[action->term];
        struct tsu_window reach = tsu_term_reach(term, &spec->bathymetry->mesh);
        if (j >= reach.j0 && j < reach.j0 + reach.ny)
            d->kernel->apply_term(strip, d->passes % 2, row, reach, term, *action);
    }
}

static void force(const struct cpu_domain *d, const struct tsu_forcing *forcing) {
    if (!forcing->n_actions) return;
#pragma omp parallel num_threads(d->n_threads)
    {
        unsigned long mode = tsu_cpu_flush_denormals();
        for (const struct tsu_cpu_strip *strip = d->strips; strip < d->strips + d->base.n_strips; strip++) {
            int end = tsu_min(strip->strip.rows - d->base.tiling.halo_y, strip->mesh.ny - strip->strip.first_row);
#pragma omp for schedule(dynamic, 16) nowait
            for (int row = d->base.tiling.halo_y; row < end; row++) force_row(d, strip, row, forcing);
        }
        tsu_cpu_restore_denormals(mode);
    }
    exchange_halos(d);
}

static void run_pass(struct cpu_domain *d, int steps) {
    struct tsu_cpu_pass pass = {d->passes % 2, d->base.steps, steps, d->gauge_m, d->base.n_columns, d->base.gauge_keys};
    int count = list_awake(d);
#pragma omp parallel num_threads(d->n_threads)
    {
        unsigned long mode = tsu_cpu_flush_denormals();
        run_share(d, &pass, count);
        tsu_cpu_restore_denormals(mode);
    }
    d->base.steps += steps;
    d->passes++;
    for (int k = 0; k < count; k++) d->base.tile_passes += *d->awake[k].moving;
    exchange_halos(d);
}

static float value_at(const struct cpu_domain *d, const void *values, size_t at) {
    return d->real_bytes == sizeof(float) ? ((const float *)values)[at] : (float)((const double *)values)[at];
}

static bool heights_are_finite(const struct cpu_domain *d) {
    const struct tsu_tiling *t = &d->base.tiling;
    int finite = 1;
#pragma omp parallel for schedule(dynamic, 4) reduction(& : finite) num_threads(d->n_threads)
    for (size_t k = 0; k < count_tiles(d); k++) {
        const struct tsu_cpu_strip *strip = d->tiles[k].strip;
        int i0 = d->tiles[k].x * t->tile_nx, nx = tsu_min(t->tile_nx, strip->mesh.nx - i0);
        for (int y = 0; d->moving[k] && y < t->tile_ny; y++) {
            const char *heights = state_row(d, strip, t->halo_y + d->tiles[k].y * t->tile_ny + y);
            for (int i = 0; i < nx; i++) finite &= isfinite(value_at(d, heights, (size_t)TSU_PAD + i0 + i)) != 0;
        }
    }
    return finite;
}

static bool advance(struct tsu_domain *domain, int end_step, struct tsu_step_sink sink, struct tsu_error *err) {
    struct cpu_domain *d = (struct cpu_domain *)domain;
    /* A pass on a large mesh takes long, so the sink, which can stop the run, hears of each one. */
    do {
        struct tsu_forcing forcing = tsu_next_forcing(domain, end_step);
        force(d, &forcing);
        run_pass(d, forcing.steps);
        if (!sink.take(sink.context, d->gauge_m, forcing.steps, err)) return false;
    } while (domain->steps < end_step && !(sink.wants_pause && sink.wants_pause(sink.context)));
    return heights_are_finite(d) || tsu_fail_not_finite(err);
}

static struct tsu_field plane_of(struct tsu_domain *domain, int k, int plane) {
    const struct cpu_domain *d = (struct cpu_domain *)domain;
    const struct tsu_cpu_strip *strip = &d->strips[k];
    const struct tsu_tiling *t = &domain->tiling;
    size_t first = (size_t)t->halo_y * t->pitch + TSU_PAD;
    struct tsu_view view = {.pitch = t->pitch, .type = tsu_real_type(domain)};
    if (plane < d->base.tiling.state_planes) {
        view.values = state_row(d, strip, t->halo_y) + ((size_t)plane * t->pitch + TSU_PAD) * d->real_bytes;
        view.pitch *= d->base.tiling.state_planes;
    } else if (plane == d->base.tiling.state_planes + TSU_MAX_PLANE) {
        view.values = (char *)strip->max_m + first * d->real_bytes;
    } else {
        view.values = strip->arrival + first;
        view.type = TSU_INT32;
    }
    return tsu_field_borrow(domain->device, 0, strip->mesh.nx, strip->strip.tile_rows * t->tile_ny, view);
}

static bool get_moving(struct tsu_domain *domain, uint8_t *moving, struct tsu_error *err) {
    (void)err;
    const struct cpu_domain *d = (struct cpu_domain *)domain;
    memcpy(moving, d->moving, count_tiles(d));
    return true;
}

static bool accept_changes(struct tsu_domain *domain, const uint8_t *moving, struct tsu_error *err) {
    (void)err;
    const struct cpu_domain *d = (struct cpu_domain *)domain;
    memcpy(d->moving, moving, count_tiles(d));
    exchange_halos(d);
    return true;
}

static void close_domain(struct tsu_domain *domain) {
    struct cpu_domain *d = (struct cpu_domain *)domain;
    struct tsu_cpu_memory *spare = &((struct tsu_cpu_device *)domain->device)->spare;
    if (!spare->bytes && (double)d->memory.size <= domain->device->keep_bytes)
        *spare = d->memory;
    else
        free(d->memory.bytes);
    tsu_domain_base_free(domain);
    free(d);
}

static bool take_memory(struct cpu_domain *d, size_t size, struct tsu_error *err) {
    struct tsu_cpu_memory *spare = &((struct tsu_cpu_device *)d->base.device)->spare;
    d->memory = *spare;
    *spare = (struct tsu_cpu_memory){0};
    if (d->memory.size >= size) return true;
    free(d->memory.bytes);
    d->memory.bytes = tsu_alloc_large(size);
    d->memory.size = d->memory.bytes ? size : 0;
    return d->memory.bytes || tsu_no_memory(err, "the solver's fields");
}

static bool set_up(struct cpu_domain *d, const struct tsu_domain_spec *spec, struct tsu_error *err) {
    d->kernel = tsu_cpu_kernel(spec->precision, spec->kernel_rank);
    d->real_bytes = tsu_value_bytes(tsu_real_type(&d->base));
    d->n_threads = omp_get_max_threads();
    for (int k = 0; k < d->base.n_strips; k++)
        d->strips[k] = (struct tsu_cpu_strip){.tiling = d->base.tiling,
                                              .strip = d->base.strips[k],
                                              .mesh = tsu_mesh_view_of(spec, &d->base.tiling),
                                              .threshold_m = (float)spec->arrival_threshold_m};
    size_t bytes = lay_out(d, (struct tsu_arena){0});
    if (!take_memory(d, bytes, err)) return false;
    lay_out(d, (struct tsu_arena){d->memory.bytes, 0});
    memset(d->wet, 0, count_tiles(d));
    memset(d->moving, 0, count_tiles(d));
    memset(d->scratch, 0, d->n_threads * TSU_CPU_SCRATCH_BYTES(d->real_bytes));
    memset(d->gauge_m, 0, gauge_bytes(d));
    list_tiles(d);
    for (int k = 0; k < d->base.n_strips; k++) fill_strip(d, &d->strips[k], spec);
    d->base.memory_bytes = (double)bytes;
    d->base.kernel = d->kernel->name;
    return true;
}

struct tsu_domain *tsu_cpu_domain_open(struct tsu_device *device, const struct tsu_domain_spec *spec,
                                       struct tsu_error *err) {
    static const struct tsu_domain_ops ops = {close_domain, advance, plane_of, get_moving, accept_changes};
    struct tsu_domain_layout layout = {tsu_tiling_make(spec, TSU_CPU_WIDTH, TSU_CPU_HEIGHT, TSU_CPU_STEPS),
                                       spec->n_partitions, gauge_key};
    struct cpu_domain *d = calloc(1, sizeof *d);
    if (!d) {
        tsu_no_memory(err, "a domain");
        return NULL;
    }
    if (!tsu_domain_base_init(&d->base, device, spec, layout, err) || !set_up(d, spec, err)) {
        close_domain(&d->base);
        return NULL;
    }
    d->base.ops = &ops;
    return &d->base;
}
