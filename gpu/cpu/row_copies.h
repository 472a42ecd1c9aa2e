/* Loads a row of a stack of tiles into the ring, and stores it after its last step. Only sweep.c includes this. */
#pragma once
#include "gpu/cpu/lanes.h"
#include "gpu/cpu/ring.h"

/* How far ahead arrivals and depths are prefetched. A halo has more rows, so this stays within the strip's arrays. */
enum { ROWS_AHEAD = 3 };

static bool is_inner(const struct sweep *sw, int y) {
    return y >= sw->s->tiling.halo_y && y < sw->s->tiling.halo_y + sw->ny;
}

/* Where the tile that owns an inner row is in the stack's arrays. */
static ptrdiff_t owner_of(const struct sweep *sw, int y) {
    const struct tsu_tiling *t = &sw->s->tiling;
    return (ptrdiff_t)((y - t->halo_y) / t->tile_ny) * t->across;
}

static bool is_open(const struct row *row, int line) {
    return any_value(row->east + line * LINE, LINE) || any_value(row->north + line * LINE, LINE);
}

/* Land at either end of a row is left out of its steps. */
static void find_open_lines(struct row *const *r, int lines) {
    struct row *row = r[0];
    int first = 0, end = lines;
    while (first < end && !is_open(row, first)) first++;
    while (first < end && !is_open(row, end - 1)) end--;
    row->first_open = first;
    row->end_open = first < end ? end : 0;
    row->stepped.first = LINE * tsu_min(first, tsu_min(r[-1]->first_open, r[-2]->first_open));
    /* The node east of a line's last face lies in the next line. */
    row->stepped.end = LINE * tsu_min(tsu_max(row->end_open, tsu_max(r[-1]->end_open + 1, r[-2]->end_open)), lines);
}

static void find_pending(const struct sweep *sw, struct row *row) {
    const int32_t *arrival = row->arrival;
    int halo = sw->s->tiling.halo_x, end = halo + sw->nx;
    real threshold_m = sw->s->threshold_m, *threshold = row->threshold;
    uint32_t pending = 0;
#pragma omp simd reduction(| : pending)
    for (int i = halo; i < end; i++) pending |= (uint32_t)(arrival[i] == 0) << (unsigned)i / LINE;
    row->pending = pending;
    if (!pending) return;
#pragma omp simd
    for (int i = halo; i < halo + LINE * tsu_div_up(end - halo, LINE); i++)
        threshold[i] = ((arrival[i] == 0) & (i < end)) ? threshold_m : INFINITY;
}

/* Finds an inner row's gauges, and the nodes that wait for the wave. Rows must come in order. */
static void find_observed(struct sweep *sw, struct row *row, int y) {
    const struct tsu_tiling *t = &sw->s->tiling;
    struct tsu_cpu_tile *tile = sw->stack.tiles + owner_of(sw, y);
    int own_row = (y - t->halo_y) % t->tile_ny;
    if (own_row == 0) sw->next_gauge = tile->first_column, sw->waits = false;
    row->first_gauge = sw->next_gauge;
    while (sw->next_gauge < tile->first_column + tile->n_gauges &&
           (int)(sw->pass->gauge_keys[sw->next_gauge] / WIDTH % HEIGHT) == t->halo_y + own_row)
        sw->next_gauge++;
    row->end_gauge = sw->next_gauge;
    row->arrival = sw->s->arrival + cell_at(sw->s, sw->row0 + y, sw->column0);
    row->pending = 0;
    if (!tile->reached) find_pending(sw, row);
    for (int i = t->halo_x; !tile->reached && i < t->halo_x + sw->nx; i += LINE)
        __builtin_prefetch(row->arrival + cell_at(sw->s, ROWS_AHEAD, i), 0, 2);
    row->observed = row->pending || row->first_gauge < row->end_gauge;
    sw->waits |= row->pending != 0;
    if (own_row == t->tile_ny - 1 || !is_inner(sw, y + 1)) tile->reached = !sw->waits;
}

/* The column of the mesh's west or east side, if the sweep has it and row j has water there; or else -1. */
static int open_side(const struct sweep *sw, int side, int j) {
    const struct tsu_mesh_view *mesh = &sw->s->mesh;
    if (sw->sides[side] < 0) return -1;
    int i = side * (mesh->nx - 1), ahead = j + ROWS_AHEAD;
    if (ahead >= 0 && ahead < mesh->ny) __builtin_prefetch(mesh->depth_m + (size_t)ahead * mesh->depth_pitch + i);
    return tsu_depth_at_m(mesh, i, j) > 0 ? sw->sides[side] : -1;
}

static void find_edge(const struct sweep *sw, struct row *row, int y) {
    const struct tsu_cpu_strip *s = sw->s;
    int j = s->strip.first_row + sw->row0 + y, west = open_side(sw, 0, j), east = open_side(sw, 1, j);
    bool whole = j == 0 || j == s->mesh.ny - 1;
    row->first_edge = whole ? 1 : west > 0 ? west : east;
    row->end_edge = whole ? sw->width : row->first_edge > 0 ? tsu_max(west, east) + 1 : row->first_edge;
    row->edge_stride = whole ? 1 : tsu_max(east - west, 1);
    for (int i = row->first_edge; i < row->end_edge; i += row->edge_stride) {
        struct tsu_open_boundary boundary =
            tsu_open_boundary_at(&s->mesh, &s->rows[sw->row0 + y], sw->column0 - TSU_PAD + i, j);
        row->keep[i] = (real)boundary.keep, row->gain[i] = (real)boundary.gain;
    }
}

/* A step is needed in the columns that the stirred lines can have reached, and from which the steps that are left can
 * reach the tile's own nodes. */
static void find_needed(struct sweep *sw) {
    int halo = sw->s->tiling.halo_x;
    int west = LINE * __builtin_ctz(sw->stirred), east = LINE * (32 - __builtin_clz(sw->stirred));
    for (int step = 0, left = sw->pass->steps; left > 0; step++, left--) {
        int first = tsu_max(halo - left, west - step - 1), end = tsu_min(halo + sw->nx + left, east + step + 1);
        sw->needed[step] = (struct span){first / LANES * LANES, tsu_div_up(end, LANES) * LANES};
    }
    sw->within_reach = sw->stirred << 1 | sw->stirred | sw->stirred >> 1;
}

/* Still water to the west and the east of the wave is left out of the steps. A step follows the rows that it depends
 * on, so it is enough to know the rows that have been loaded so far. */
static void find_stirred(struct sweep *sw, const real *state) {
    uint32_t before = sw->stirred;
    for (uint32_t lines = ((1u << sw->width / LINE) - 1) & ~before; lines; lines &= lines - 1) {
        int line = __builtin_ctz(lines);
        if (any_state(sw->s, state + line * LINE, LINE)) sw->stirred |= 1u << line;
    }
    if (sw->stirred != before) find_needed(sw);
}

static void load_row(struct sweep *sw, struct row *const *r, int y) {
    const struct tsu_cpu_strip *s = sw->s;
    struct row *row = r[0];
    const real *state = state_at(s, sw->pass->from, sw->row0 + y, sw->column0),
               *floor = floor_at(s, sw->row0 + y, sw->column0);
    int pitch = s->tiling.pitch;
#pragma omp simd
    for (int i = 0; i < sw->width; i++) {
        row->top[i] = -INFINITY;
        row->h[i] = state[i];
        row->u[i] = state[i + pitch];
        row->v[i] = state[i + 2 * pitch];
    }
    if (s->mesh.dispersive) {
        memcpy(row->head, state + cell_at(s, TSU_HEAD_PLANE, 0), sizeof(real) * (size_t)sw->width);
        memcpy(row->swing, state + cell_at(s, TSU_SWING_PLANE, 0), sizeof(real) * (size_t)sw->width);
        memcpy(row->stiffness, floor + cell_at(s, s->tiling.floor_planes - 1, 0), sizeof(real) * (size_t)sw->width);
    }
    if (s->mesh.coriolis) {
        memcpy(row->east, floor, sizeof(real) * (size_t)sw->width);
        memcpy(row->north, floor + pitch, sizeof(real) * (size_t)sw->width);
    } else { /* the strip's last row has no row above it, and no use for its north faces */
        const real *above = sw->row0 + y + 1 < s->strip.rows ? floor + cell_at(s, s->tiling.floor_planes, 0) : floor;
        real east_per_m = (real)s->rows[sw->row0 + y].east_per_m, north_per_m = (real)s->rows[sw->row0 + y].north_per_m;
#pragma omp simd
        for (int i = 0; i < sw->width; i++) {
            row->east[i] = tsu_face(east_per_m, floor[i], floor[i + 1]);
            row->north[i] = tsu_face(north_per_m, floor[i], above[i]);
        }
    }
    row->secant = (real)s->rows[sw->row0 + y].secant;
    row->coriolis_factor = (real)s->rows[sw->row0 + y].coriolis_factor;
    find_open_lines(r, sw->width / LINE);
    find_stirred(sw, state);
    find_edge(sw, row, y);
    row->observed = false;
    if (is_inner(sw, y)) find_observed(sw, row, y);
}

static void store_row(const struct sweep *sw, const struct row *row, int y) {
    const struct tsu_cpu_strip *s = sw->s;
    int halo = s->tiling.halo_x, pitch = s->tiling.pitch;
    real *state = state_at(s, 1 - sw->pass->from, sw->row0 + y, sw->column0);
    real *max_m = (real *)s->max_m + cell_at(s, sw->row0 + y, sw->column0);
#pragma omp simd
    for (int i = halo; i < halo + sw->nx; i++) {
        state[i] = row->h[i];
        state[i + pitch] = row->u[i];
        state[i + 2 * pitch] = row->v[i];
        max_m[i] = higher(higher(row->top[i], row->h[i]), max_m[i]);
    }
    if (s->mesh.dispersive) {
        memcpy(state + cell_at(s, TSU_HEAD_PLANE, halo), row->head + halo, sizeof(real) * (size_t)sw->nx);
        memcpy(state + cell_at(s, TSU_SWING_PLANE, halo), row->swing + halo, sizeof(real) * (size_t)sw->nx);
    }
    uint8_t *moving = sw->stack.moving + owner_of(sw, y);
    if (!*moving && (any_state(s, state + halo, sw->nx) || any_value(max_m + halo, sw->nx))) *moving = true;
}
