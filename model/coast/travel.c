/* The eikonal equation by fast marching, on the patches of the coarse sea. */
#include "model/coast/travel.h"

#include "model/coast/patch_queue.h"

#include <stdlib.h>

static const float FRONT_SHARE = 0.05f; /* the front starts where the surface is this share of its largest */

/* A coarse grid has the water by a coast too shallow, and so too slow. The last leg to a coast is taken at the speed of
 * this depth, which fits the arrivals at tide gauges. */
static const double APPROACH_DEPTH_M = 200;

/* What the march knows of a patch. */
struct upwind {
    float before_s[2]; /* the earliest of its settled neighbours east or west, and north or south; -1 once it is settled
                        */
    float across_s[2]; /* how long a wave takes to cross a block here, in those two directions */
};

/* The queue's slots are as long as this speed takes to cross a block, so that each gets a few patches. */
static const float SLOT_SPEED_M_S = 40000;

struct march {
    const struct tsu_connectivity *connectivity;
    const struct tsu_front *front;
    float *speed_m_s, *time_s; /* of each patch; the time counts from the start */
    float *dx_m, dy_m;         /* of a block: its width in each row of the mesh, and its height */
    struct upwind *upwind;
    struct tsu_patch_queue queue; /* a patch is put in again when its time falls, so once per link at most */
};

/* The front moves on too irregularly for a processor to foresee what it will read, so that is asked for early. */
static void push(struct march *m, int patch, float time_s) {
    __builtin_prefetch(&m->connectivity->links[m->connectivity->first_link[patch]]);
    m->time_s[patch] = time_s;
    tsu_patch_queue_put(&m->queue, patch);
}

/* The upwind solution at a patch from its settled neighbours. */
static float estimate_s(const struct upwind *at) {
    float x_s = at->across_s[0], y_s = at->across_s[1], lead_s = at->before_s[1] - at->before_s[0];
    if (lead_s >= x_s) return at->before_s[0] + x_s;
    if (-lead_s >= y_s) return at->before_s[1] + y_s;
    float squares = x_s * x_s + y_s * y_s;
    return at->before_s[0] + (lead_s * x_s * x_s + x_s * y_s * sqrtf(squares - lead_s * lead_s)) / squares;
}

static void settle(struct march *m, int p) {
    const struct tsu_connectivity *w = m->connectivity;
    m->upwind[p].before_s[0] = m->upwind[p].before_s[1] = -1;
    for (const struct tsu_link *link = w->links + w->first_link[p]; link < w->links + w->first_link[p + 1]; link++) {
        struct upwind *next = &m->upwind[link->patch];
        if (next->before_s[link->northward] <= m->time_s[p]) continue;
        int beyond = tsu_min(tsu_max(2 * link->patch - p, 0), w->n_patches); /* or one near it */
        __builtin_prefetch(&m->upwind[beyond]), __builtin_prefetch(&m->time_s[beyond]),
            __builtin_prefetch(&w->first_link[beyond]);
        next->before_s[link->northward] = m->time_s[p];
        float time_s = estimate_s(next);
        if (time_s < m->time_s[link->patch]) push(m, link->patch, time_s);
    }
}

static bool starts_front(const struct tsu_displacement *surface, int i, int j) {
    return surface->largest_m > 0 && fabsf(tsu_displacement_at(surface, i, j)) >= FRONT_SHARE * surface->largest_m;
}

static void march(struct march *m, struct tsu_window *start) {
    const struct tsu_connectivity *w = m->connectivity;
    const struct tsu_displacement *surface = m->front->surface;
    for (int p = 0; p < w->n_patches; p++) {
        m->time_s[p] = INFINITY;
        m->speed_m_s[p] = sqrtf((float)TSU_GRAVITY_M_S2 * tsu_slowed_depth_m(m->front->slowing, w->patches[p].depth_m));
        m->upwind[p] = (struct upwind){{INFINITY, INFINITY},
                                       {m->dx_m[(int)w->patches[p].j] / m->speed_m_s[p], m->dy_m / m->speed_m_s[p]}};
    }
    struct tsu_window at = surface->window;
    for (int j = at.j0; j < at.j0 + at.ny; j++)
        for (int i = at.i0; i < at.i0 + at.nx; i++) {
            if (!starts_front(surface, i, j)) continue;
            *start = tsu_window_around(*start, (struct tsu_window){i, j, 1, 1});
            if (m->time_s[tsu_patch_of(w, i, j)] > 0) push(m, tsu_patch_of(w, i, j), 0);
        }
    for (int p; (p = tsu_patch_queue_take(&m->queue)) >= 0;) settle(m, p);
}

bool tsu_travel_map_make(const struct tsu_connectivity *connectivity, struct tsu_front front,
                         struct tsu_travel_map *map, struct tsu_error *err) {
    const struct tsu_lattice *lattice = &connectivity->mesh.lattice;
    size_t n = (size_t)connectivity->n_patches + 1;
    double per_deg_m = connectivity->block * front.radius_m * TSU_RAD_PER_DEG;
    *map = (struct tsu_travel_map){.connectivity = connectivity,
                                   .front = front,
                                   .speed_m_s = calloc(n, sizeof *map->speed_m_s),
                                   .time_s = calloc(n, sizeof *map->time_s),
                                   .cos_lat = calloc((size_t)lattice->ny, sizeof *map->cos_lat)};
    struct march m = {.connectivity = connectivity,
                      .front = &front,
                      .speed_m_s = map->speed_m_s,
                      .time_s = map->time_s,
                      .dx_m = calloc((size_t)lattice->ny, sizeof *m.dx_m),
                      .dy_m = (float)(per_deg_m * lattice->dlat_deg),
                      .upwind = malloc(n * sizeof *m.upwind)};
    size_t most_puts = n + (size_t)connectivity->first_link[connectivity->n_patches];
    bool ok = m.speed_m_s && m.time_s && map->cos_lat && m.dx_m && m.upwind &&
              tsu_patch_queue_open(&m.queue, m.time_s, most_puts, m.dy_m / SLOT_SPEED_M_S);
    if (ok) {
        for (int j = 0; j < lattice->ny; j++) {
            map->cos_lat[j] = cos(tsu_lat_at(lattice, j) * TSU_RAD_PER_DEG);
            m.dx_m[j] = (float)(per_deg_m * lattice->dlon_deg * map->cos_lat[j]);
        }
        march(&m, &map->start);
    }
    free(m.dx_m);
    free(m.upwind);
    tsu_patch_queue_close(&m.queue);
    if (!ok) tsu_travel_map_free(map);
    return ok || tsu_no_memory(err, "travel times");
}

void tsu_travel_map_free(struct tsu_travel_map *map) {
    free(map->speed_m_s);
    free(map->time_s);
    free(map->cos_lat);
    *map = (struct tsu_travel_map){0};
}

static double speed_at_m_s(const struct tsu_travel_map *map, double depth_m) {
    return sqrt(TSU_GRAVITY_M_S2 * tsu_slowed_depth_m(map->front.slowing, (float)depth_m));
}

int tsu_legs_to_node(const struct tsu_travel_map *map, int i, int j, double depth_m, struct tsu_leg *legs) {
    const struct tsu_connectivity *w = map->connectivity;
    const struct tsu_lattice *lattice = &w->mesh.lattice;
    int own = tsu_patch_of(w, i, j);
    double dy_m = map->front.radius_m * lattice->dlat_deg * TSU_RAD_PER_DEG, speed_m_s = speed_at_m_s(map, depth_m);
    double dx_m = dy_m * lattice->dlon_deg / lattice->dlat_deg * map->cos_lat[j];
    int count = 0;
    for (int k = w->first_link[own] - 1; k < w->first_link[own + 1]; k++) {
        int p = k < w->first_link[own] ? own : w->links[k].patch;
        double columns = fabs((double)w->patches[p].i - i), north_m = ((double)w->patches[p].j - j) * dy_m;
        double east_m = (w->mesh.wraps ? fmin(columns, lattice->nx - columns) : columns) * dx_m;
        double distance_m = sqrt(east_m * east_m + north_m * north_m);
        legs[count++] = (struct tsu_leg){p, 2 * distance_m / (map->speed_m_s[p] + speed_m_s)};
    }
    return count;
}

double tsu_approach_s(const struct tsu_travel_map *map, const struct tsu_stretch_node *node) {
    return 1e3 * node->distance_km / speed_at_m_s(map, APPROACH_DEPTH_M);
}

double tsu_travel_to_node_s(const struct tsu_travel_map *map, int i, int j, double depth_m) {
    if (starts_front(map->front.surface, i, j)) return round(map->front.start_s);
    struct tsu_leg legs[TSU_MOST_LEGS];
    double time_s = INFINITY;
    for (int k = tsu_legs_to_node(map, i, j, depth_m, legs) - 1; k >= 0; k--) {
        double by_leg_s = map->time_s[legs[k].patch] + legs[k].time_s;
        time_s = by_leg_s < time_s ? by_leg_s : time_s;
    }
    return isinf(time_s) ? NAN : round(map->front.start_s + time_s);
}

/* A time before which the front cannot be at a node. It is far cheaper to find than the time itself. */
static double not_before_s(const struct tsu_travel_map *map, int i, int j) {
    const struct tsu_connectivity *w = map->connectivity;
    int own = tsu_patch_of(w, i, j);
    float time_s = map->time_s[own];
    for (const struct tsu_link *link = w->links + w->first_link[own]; link < w->links + w->first_link[own + 1]; link++)
        time_s = map->time_s[link->patch] < time_s ? map->time_s[link->patch] : time_s;
    return map->front.start_s + time_s - 0.5; /* the time is rounded */
}

double tsu_travel_to_stretch_s(const struct tsu_travel_map *map, const struct tsu_stretch *stretch, double by_s) {
    double time_s = by_s;
    for (const struct tsu_stretch_node *node = stretch->nodes; node < stretch->nodes + stretch->count; node++) {
        double approach_s = tsu_approach_s(map, node);
        if (not_before_s(map, node->i, node->j) + approach_s > time_s) continue;
        time_s = fmin(time_s, tsu_travel_to_node_s(map, node->i, node->j, node->depth_m) + approach_s);
    }
    return round(time_s);
}

double tsu_travel_to_last_s(const struct tsu_travel_map *map) {
    float last_s = -1;
    for (int p = 0; p < map->connectivity->n_patches; p++)
        if (isfinite(map->time_s[p]) && map->time_s[p] > last_s) last_s = map->time_s[p];
    return last_s < 0 ? NAN : round(map->front.start_s + last_s);
}

struct tsu_passage tsu_travel_over(const struct tsu_travel_map *map, const struct tsu_lattice *lattice) {
    const struct tsu_connectivity *w = map->connectivity;
    struct tsu_box box = tsu_lattice_box(lattice);
    double lon = (box.west_deg + box.east_deg) / 2, lat = (box.south_deg + box.north_deg) / 2;
    double across = cos(lat * TSU_RAD_PER_DEG), nearest = INFINITY;
    struct tsu_passage passage = {NAN, NAN};
    for (int p = 0; p < w->n_patches; p++) {
        if (isinf(map->time_s[p])) continue;
        double time_s = map->front.start_s + map->time_s[p];
        double east =
            across *
            fmax(fabs(tsu_wrap_deg(tsu_lon_at(&w->mesh.lattice, w->patches[p].i) - lon)) - (box.east_deg - lon), 0);
        double north = fmax(fabs(tsu_lat_at(&w->mesh.lattice, w->patches[p].j) - lat) - (box.north_deg - lat), 0);
        double squares = east * east + north * north;
        if (squares < nearest) nearest = squares, passage = (struct tsu_passage){time_s, time_s};
        if (squares == nearest)
            passage = (struct tsu_passage){fmin(passage.first_s, time_s), fmax(passage.last_s, time_s)};
    }
    return passage;
}

void tsu_time_sites(const struct tsu_travel_map *map, const struct tsu_pois *pois, const struct tsu_stretch *stretches,
                    struct tsu_site *sites, struct tsu_warnings *warnings) {
    for (int p = 0; p < pois->count; p++) {
        struct tsu_site *site = &sites[p];
        if (site->status != TSU_SITE_OK) continue;
        site->travel_s = tsu_travel_to_node_s(map, site->i, site->j, site->depth_m);
        site->front_s = tsu_travel_to_stretch_s(map, &stretches[p], site->travel_s);
        if (isnan(site->travel_s) && map->front.surface->largest_m > 0)
            tsu_warn(warnings, "pois_unreachable", "/pois",
                     "no water within the region leads from the source to point \"%s\", so it is not assessed",
                     pois->items[p].id);
    }
}

/* A block waits for the last of its patches that the front reaches, and for ever if there is none. */
bool tsu_completion_map_make(const struct tsu_travel_map *map, double complete_after_s,
                             struct tsu_completion_map *completion, struct tsu_error *err) {
    const struct tsu_connectivity *w = map->connectivity;
    int up = tsu_div_up(w->mesh.lattice.ny, w->block), blocks = w->blocks_across * up;
    float *complete_s = malloc((size_t)blocks * sizeof *complete_s);
    if (!complete_s) return tsu_no_memory(err, "travel times");
    for (int b = 0; b < blocks; b++) {
        float latest_s = -1;
        for (int p = w->first_patch[b]; p < w->first_patch[b + 1]; p++)
            if (isfinite(map->time_s[p]) && map->time_s[p] > latest_s) latest_s = map->time_s[p];
        complete_s[b] = latest_s < 0 ? INFINITY : (float)(map->front.start_s + latest_s + complete_after_s);
    }
    *completion = (struct tsu_completion_map){complete_s, w->block, w->blocks_across, up};
    return true;
}
