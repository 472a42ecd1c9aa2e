/* One step on one row of the ring, with its open edges, arrivals and gauges. Only sweep.c includes this. */
#pragma once
#include "gpu/cpu/lanes.h"
#include "gpu/cpu/ring.h"

#define ABS _Generic((real)0, float : fabsf, double : fabs)

/* Updates some nodes of a row from the transports through their faces. Every other step updates the greatest height of
 * the pass, from the heights before and after it. */
TSU_SHARED_FN void update_nodes(struct row *row, ptrdiff_t i, real secant, lanes pressure, lanes right, lanes left,
                                lanes up, lanes down, const bool raises_top, const bool dispersive) {
    lanes before = dispersive ? lanes_at(row->h + i) : pressure;
    EACH_LANE {
        real height;
        if (dispersive) {
            real fall_m = tsu_fall_m(secant, right[k], left[k], up[k], down[k]), stiffness = row->stiffness[i + k];
            real swing_m = row->swing[i + k] = tsu_swing_m(row->swing[i + k], stiffness, pressure[k], before[k]);
            row->head[i + k] = tsu_head_m(pressure[k], stiffness, swing_m, fall_m);
            height = tsu_fallen_m(before[k], fall_m);
        } else {
            height = tsu_height_m(before[k], secant, right[k], left[k], up[k], down[k]);
        }
        row->h[i + k] = height;
        if (raises_top) row->top[i + k] = higher(row->top[i + k], higher(before[k], height));
    }
}

/* Updates the faces and the nodes of the row below r[0], in the columns from `first` up to `end`. */
TSU_SHARED_FN void advance(struct row *const *r, int first, int end, const bool raises_top, const bool dispersive) {
    struct row *row = r[-1];
    const real *pressure = dispersive ? row->head : row->h, *above = dispersive ? r[0]->head : r[0]->h,
               *v_below = r[-2]->v;
    real secant = row->secant;
    ptrdiff_t i = first;
    lanes last_u = lanes_at(row->u + i - LANES);
#pragma GCC unroll 2
    for (; i < end; i += LANES) {
        lanes here = lanes_at(pressure + i), ahead = east_of(pressure + i), u = {0}, v = {0};
        EACH_LANE {
            u[k] = tsu_flux_pushed(row->u[i + k], row->east[i + k], ahead[k], here[k]);
            v[k] = tsu_flux_pushed(row->v[i + k], row->north[i + k], above[i + k], here[k]);
        }
        put_lanes(row->u + i, u), put_lanes(row->v + i, v);
        update_nodes(row, i, secant, here, u, west_of(u, last_u), v, lanes_at(v_below + i), raises_top, dispersive);
        last_u = u;
    }
}

/* With Coriolis a north face needs the new east faces on both its sides, so those of r[0] are updated, a row ahead. */
TSU_SHARED_FN void advance_rotating(struct row *const *r, int first, int end, const bool raises_top,
                                    const bool dispersive) {
    struct row *above = r[0], *row = r[-1];
    const struct row *below = r[-2];
    const real *pressure = dispersive ? row->head : row->h, *pressure_above = dispersive ? above->head : above->h;
    real secant = row->secant, factor = row->coriolis_factor, factor_above = above->coriolis_factor;
    ptrdiff_t i = first;
    lanes last_u = lanes_at(above->u + i - LANES), last_right = {0};
    EACH_LANE last_right[k] = tsu_transport((row->u + i - LANES)[k], (row->east + i - LANES)[k], true);
    for (; i < end; i += LANES) {
        lanes here = lanes_at(pressure + i), north = lanes_at(pressure_above + i), v = lanes_at(row->v + i), u = {0},
              right = {0}, up = {0}, down = {0};
        EACH_LANE {
            real face = above->east[i + k],
                 flux = tsu_flux_pushed(above->u[i + k], face, pressure_above[i + k + 1], north[k]);
            u[k] = tsu_east_deflected(flux, face, factor_above, v[k] + (row->v + 1)[i + k],
                                      above->v[i + k] + (above->v + 1)[i + k]);
        }
        put_lanes(above->u + i, u);
        lanes u_west = west_of(u, last_u);
        EACH_LANE {
            real face = row->north[i + k], flux = tsu_flux_pushed(v[k], face, north[k], here[k]);
            row->v[i + k] = flux = tsu_north_deflected(flux, face, factor, (row->u - 1)[i + k] + row->u[i + k],
                                                       factor_above, u_west[k] + u[k]);
            right[k] = tsu_transport(row->u[i + k], row->east[i + k], true);
            up[k] = tsu_transport(flux, face, true);
            down[k] = tsu_transport(below->v[i + k], below->north[i + k], true);
        }
        update_nodes(row, i, secant, here, right, west_of(right, last_right), up, down, raises_top, dispersive);
        last_u = u, last_right = right;
    }
}

/* What the nodes of a row that lie on an open edge held before a step. */
struct edge {
    real h[WIDTH], top[WIDTH];
};

TSU_SHARED_FN void save_edge(const struct row *r, struct edge *edge) {
    for (int i = r->first_edge; i < r->end_edge; i += r->edge_stride) edge->h[i] = r->h[i], edge->top[i] = r->top[i];
}

/* A step takes those nodes as if they lay inside the mesh. This takes them again, with the flow out through the edge.
 */
TSU_SHARED_FN void redo_edge(struct row *r, const struct row *below, const struct edge *edge, const bool coriolis,
                             const bool dispersive) {
    for (int i = r->first_edge; i < r->end_edge; i += r->edge_stride) {
        real right = tsu_transport(r->u[i], r->east[i], coriolis),
             left = tsu_transport(r->u[i - 1], r->east[i - 1], coriolis);
        real up = tsu_transport(r->v[i], r->north[i], coriolis),
             down = tsu_transport(below->v[i], below->north[i], coriolis);
        real kept_m = r->keep[i] * edge->h[i];
        kept_m = dispersive ? tsu_fallen_m(kept_m, tsu_fall_m(r->secant, right, left, up, down))
                            : tsu_height_m(kept_m, r->secant, right, left, up, down);
        r->h[i] = tsu_flush(r->gain[i] * kept_m);
        r->top[i] = higher(edge->top[i], r->h[i]);
        if (dispersive) r->head[i] = r->h[i];
    }
}

/* Notes the arrival at each node of a line whose height has passed its threshold. */
TSU_SHARED_FN void note_arrivals(struct row *row, int from, int32_t arrival) {
    uint32_t nodes = 0;
    for (int i = 0; i < LINE; i += LANES) {
        lanes size_m = lanes_at(row->h + from + i);
        EACH_LANE size_m[k] = ABS(size_m[k]);
        nodes |= lanes_above(size_m, lanes_at(row->threshold + from + i)) << i;
    }
    for (; nodes; nodes &= nodes - 1) {
        row->threshold[from + __builtin_ctz(nodes)] = INFINITY;
        row->arrival[from + __builtin_ctz(nodes)] = arrival;
    }
}

TSU_SHARED_FN void observe_row(const struct sweep *sw, struct row *row, int step) {
    const struct tsu_cpu_pass *pass = sw->pass;
    for (uint32_t lines = row->pending & sw->within_reach; lines; lines &= lines - 1)
        note_arrivals(row, LINE * __builtin_ctz(lines), 1 + pass->first_step + step + 1);
    for (int g = row->first_gauge; g < row->end_gauge; g++)
        pass->gauge_m[(size_t)step * pass->n_columns + g] = (float)row->h[pass->gauge_keys[g] % WIDTH];
}
