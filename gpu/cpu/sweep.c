/* A pass over a stack of tiles on the CPU. Its rows stream northwards through a ring that stays in the second-level
 * cache, and each step follows one row behind the last. A few steps at a time take a band of rows, so that most rows
 * come from the first level, while the next band is fetched from memory.
 * The build defines TSU_REAL, TSU_REAL_BYTES, TSU_KERNEL (the symbol) and TSU_KERNEL_NAME. */
#include "gpu/cpu/sweep.h"

#include "gpu/cpu/row_copies.h"
#include "gpu/cpu/row_steps.h"

static void fetch_ahead(struct sweep *sw, const real *first_row, int row_planes, int count, bool stored) {
    ptrdiff_t stride = (ptrdiff_t)(sizeof(real) * row_planes * sw->s->tiling.pitch);
    sw->planes[sw->n_planes++] =
        (struct swept_plane){(const char *)first_row, stride, (int)sizeof(real) * count, stored};
}

static void list_fetches(struct sweep *sw) {
    const struct tsu_cpu_strip *s = sw->s;
    const struct tsu_tiling *t = &s->tiling;
    int from = sw->pass->from, inner = sw->column0 + t->halo_x;
    for (int plane = 0; plane < t->state_planes; plane++) {
        fetch_ahead(sw, state_at(s, from, sw->row0, sw->column0) + cell_at(s, plane, 0), t->state_planes, sw->width,
                    false);
        fetch_ahead(sw, state_at(s, 1 - from, sw->row0, inner) + cell_at(s, plane, 0), t->state_planes, sw->nx, true);
    }
    for (int plane = 0; plane < t->floor_planes; plane++)
        fetch_ahead(sw, floor_at(s, sw->row0, sw->column0) + cell_at(s, plane, 0), t->floor_planes, sw->width, false);
    fetch_ahead(sw, (real *)s->max_m + cell_at(s, sw->row0, inner), 1, sw->nx, true);
}

/* A request stalls less if it moves by a constant stride from row to row, so the loop is unrolled. Inlined, since a
 * compiler drops a call to a function that only prefetches. */
TSU_SHARED_FN void prefetch_row(const struct swept_plane *plane, int y, const bool to_write) {
    const char *row = plane->at + y * plane->stride;
#pragma GCC unroll 32
    for (int at = 0; at < WIDTH * (int)sizeof(real); at += 64)
        if (at < plane->bytes) to_write ? __builtin_prefetch(row + at, 1, 2) : __builtin_prefetch(row + at, 0, 2);
}

/* Asks for what is loaded and stored when the sweep gets to row y, but only for one share of the planes, since more
 * requests at once would stall. Asking to write takes a row out of other cores' caches before the store must wait for
 * that. */
TSU_SHARED_FN void prefetch_share(const struct sweep *sw, int share, int n_shares, int y) {
    if (y >= sw->ny + 2 * sw->s->tiling.halo_y) return;
    for (int k = share; k < sw->n_planes; k += n_shares) {
        if (!sw->planes[k].stored)
            prefetch_row(&sw->planes[k], y, false);
        else if (is_inner(sw, y - sw->pass->steps))
            prefetch_row(&sw->planes[k], y - sw->pass->steps, true);
    }
}

/* A tile whose own nodes are all 0 needs a pass only if something in its halo is not. Its own rows are ny from
 * `first_row` on. */
static bool is_touched(const struct sweep *sw, int first_row, int ny) {
    const struct tsu_tiling *t = &sw->s->tiling;
    int reach = t->halo_y - sw->first_row;
    for (int y = -reach; y < ny + reach; y++) {
        const real *h = state_at(sw->s, sw->pass->from, sw->row0 + first_row + y, sw->column0);
        if (y >= 0 && y < ny ? any_state(sw->s, h, t->halo_x) || any_state(sw->s, h + t->halo_x + sw->nx, t->halo_x)
                             : any_state(sw->s, h, sw->width))
            return true;
    }
    return false;
}

/* Takes the stack's next tile unless another thread has, and adds it to the sweep if it needs a pass. */
static void take_tile(struct sweep *sw) {
    const struct tsu_cpu_strip *s = sw->s;
    if (sw->n_taken == sw->stack.count || atomic_exchange(&sw->stack.taken[sw->n_taken], true)) return;
    sw->n_taken++;
    int y = s->tiling.halo_y + sw->ny,
        ny = tsu_min(s->tiling.tile_ny, s->mesh.ny - (s->strip.first_row + sw->row0 + y));
    if (!sw->stack.moving[owner_of(sw, y)] && !is_touched(sw, y, ny)) return;
    sw->ny += ny;
    sw->end_row = y + ny + sw->pass->steps;
}

/* Takes one step on the row below r[0]. */
TSU_SHARED_FN void step_row(struct sweep *sw, struct row *const *r, int step, const bool raises_top,
                            const bool coriolis, const bool dispersive) {
    struct edge edge;
    bool has_edge = r[-1]->first_edge < r[-1]->end_edge;
    if (has_edge) save_edge(r[-1], &edge);
    int first = tsu_max(r[0]->stepped.first, sw->needed[step].first),
        end = tsu_min(r[0]->stepped.end, sw->needed[step].end);
    coriolis ? advance_rotating(r, first, end, raises_top, dispersive) : advance(r, first, end, raises_top, dispersive);
    if (has_edge) redo_edge(r[-1], r[-2], &edge, coriolis, dispersive);
    if (r[-1]->observed) observe_row(sw, r[-1], step);
}

/* Loads a band of rows from `first_row` on, which is rows[0], and takes all steps as far as those allow. */
TSU_SHARED_FN void sweep_band(struct sweep *sw, struct row *const *rows, int first_row, const bool coriolis,
                              const bool dispersive) {
    int steps = sw->pass->steps, halo = sw->s->tiling.halo_y, turns = tsu_div_up(steps, IN_FLIGHT);
    const bool many_planes = coriolis || dispersive; /* more than a whole pass has turns */
    int shares = many_planes ? 2 * turns : turns;
    for (int turn = 0; turn < turns; turn++) {
        int first = turn * IN_FLIGHT, end = tsu_min(first + IN_FLIGHT, steps);
        for (int n = 0, y = first_row; n < BAND && y < sw->end_row; n++, y++) {
            if (first == 0 && y == halo + sw->ny) take_tile(sw);
            if (first == 0) load_row(sw, rows + n, y);
            prefetch_share(sw, turn, shares, y + BAND);
            for (int step = first; step < end; step++) {
                if (y - step < halo - (steps - step)) continue; /* the steps left cannot reach the stack from here */
                if (step % 2)
                    step_row(sw, rows + n - step, step, true, coriolis, dispersive);
                else
                    step_row(sw, rows + n - step, step, false, coriolis, dispersive);
            }
            if (many_planes) prefetch_share(sw, turns + turn, shares, y + BAND);
            if (end == steps && is_inner(sw, y - steps)) store_row(sw, rows[n - steps], y - steps);
        }
    }
}

static void sweep_north(struct sweep *sw, struct row *ring) {
    enum { BEHIND = RING - BAND };
    bool coriolis = sw->s->mesh.coriolis;
    for (struct row *row = ring + BEHIND - 2; row < ring + BEHIND; row++) /* the first step reads two rows below */
        row->first_open = row->end_open = row->first_edge = row->end_edge = 0, row->observed = false;
    for (int y = sw->first_row; y < sw->end_row; y += BAND) {
        struct row *rows[RING];
        for (int k = 0; k < RING; k++) rows[k] = ring + (y - sw->first_row + k) % RING;
        if (sw->s->mesh.dispersive)
            coriolis ? sweep_band(sw, rows + BEHIND, y, true, true) : sweep_band(sw, rows + BEHIND, y, false, true);
        else
            coriolis ? sweep_band(sw, rows + BEHIND, y, true, false) : sweep_band(sw, rows + BEHIND, y, false, false);
    }
}

static struct sweep sweep_of(struct tsu_cpu_stack stack, const struct tsu_cpu_pass *pass) {
    const struct tsu_cpu_tile *tile = stack.tiles;
    const struct tsu_cpu_strip *s = tile->strip;
    const struct tsu_tiling *t = &s->tiling;
    int nx = tsu_min(t->tile_nx, s->mesh.nx - tile->x * t->tile_nx);
    return (struct sweep){.s = s,
                          .pass = pass,
                          .stack = stack,
                          .row0 = tile->y * t->tile_ny,
                          .column0 = TSU_PAD + tile->x * t->tile_nx - t->halo_x,
                          .nx = nx,
                          .width = tsu_min(LINE * tsu_div_up(nx + 2 * t->halo_x, LINE), WIDTH),
                          .first_row = t->steps_per_pass - pass->steps};
}

static int run_stack(struct tsu_cpu_stack stack, const struct tsu_cpu_pass *pass, void *scratch) {
    struct sweep sw = sweep_of(stack, pass);
    take_tile(&sw);
    if (!sw.ny) return sw.n_taken;
    for (int k = 0; k < 2; k++) {
        int column = TSU_PAD + k * (sw.s->mesh.nx - 1) - sw.column0;
        sw.sides[k] = !sw.s->mesh.wrapped && column >= 0 && column < sw.width ? column : -1;
    }
    list_fetches(&sw);
    sweep_north(&sw, scratch);
    return sw.n_taken;
}

const struct tsu_cpu_kernel TSU_KERNEL = {TSU_KERNEL_NAME, fill_row, apply_term, run_stack};
