#include "model/coast/shore_travel.h"

#include "base/parallel.h"

#include <stdlib.h>

/* A leg to a node, and the approach from there to a site. */
struct way {
    double leg_s, approach_s;
    int patch;
    bool last; /* of the ways to one site */
};

struct tsu_segment_legs {
    struct way *ways; /* those to each site's own node, and then those by which the front may first reach a stretch */
    int to_sites, count, capacity;
    struct tsu_window nodes; /* which holds all that they lead to */
};

struct finding {
    const struct tsu_shoreline *shoreline;
    struct tsu_travel_map map;
    struct tsu_shore_legs *legs;
};

static bool add(struct tsu_segment_legs *s, struct way way) {
    if (s->count == s->capacity) {
        struct way *ways = realloc(s->ways, (size_t)(s->capacity += 16 + s->capacity / 2) * sizeof *ways);
        if (!ways) return false;
        s->ways = ways;
    }
    s->ways[s->count++] = way;
    return true;
}

/* Times at nodes are rounded to seconds, so of two ways from one patch, one must lead by more to be surely the first.
 */
static bool add_unless_slower(struct tsu_segment_legs *s, struct way way) {
    const double sure_lead_s = 1.01;
    for (struct way *other = s->ways + s->to_sites; other < s->ways + s->count; other++) {
        if (other->patch != way.patch) continue;
        double lead_s = other->leg_s + other->approach_s - (way.leg_s + way.approach_s);
        if (lead_s > sure_lead_s) *other = way;
        if (fabs(lead_s) > sure_lead_s) return true;
    }
    return add(s, way);
}

static bool add_node(struct tsu_segment_legs *s, const struct tsu_travel_map *map, struct tsu_stretch_node node,
                     bool (*adding)(struct tsu_segment_legs *, struct way)) {
    struct tsu_leg legs[TSU_MOST_LEGS];
    int count = tsu_legs_to_node(map, node.i, node.j, node.depth_m, legs);
    double approach_s = tsu_approach_s(map, &node);
    s->nodes = tsu_window_around(s->nodes, (struct tsu_window){node.i, node.j, 1, 1});
    for (int k = 0; k < count; k++)
        if (!adding(s, (struct way){legs[k].time_s, approach_s, legs[k].patch, k == count - 1})) return false;
    return true;
}

static bool find_legs(void *finding, int k, void *room, struct tsu_error *err) {
    (void)room;
    const struct finding *f = finding;
    struct tsu_segment_legs *s = &f->legs->of_segments[k];
    const struct tsu_shore_site *first = f->shoreline->sites + f->shoreline->segments[k].first_site,
                                *end = first + f->shoreline->segments[k].n_sites;
    bool ok = true;
    for (const struct tsu_shore_site *site = first; ok && site < end; site++)
        ok = add_node(s, &f->map, tsu_stretch_of_node(f->shoreline->bathymetry, site->i, site->j).nodes[0], add);
    s->to_sites = s->count;
    for (const struct tsu_shore_site *site = first; site < end; site++)
        for (int n = 0; ok && n < site->stretch.count; n++)
            ok = add_node(s, &f->map, site->stretch.nodes[n], add_unless_slower);
    return ok || tsu_no_memory(err, "the shoreline");
}

bool tsu_shore_legs_find(const struct tsu_shoreline *shoreline, const struct tsu_connectivity *connectivity,
                         struct tsu_front front, struct tsu_shore_legs *legs, struct tsu_error *err) {
    legs->of_segments = calloc((size_t)shoreline->n_segments + 1, sizeof *legs->of_segments);
    if (!legs->of_segments) return tsu_no_memory(err, "the shoreline");
    legs->n_segments = shoreline->n_segments;
    struct finding f = {.shoreline = shoreline, .legs = legs};
    front.surface = &(struct tsu_displacement){0}; /* only the map's speeds are wanted */
    bool ok = tsu_travel_map_make(connectivity, front, &f.map, err) &&
              tsu_parallel_for((struct tsu_parallel_loop){.body = find_legs, .context = &f}, 0, legs->n_segments, err);
    tsu_travel_map_free(&f.map);
    return ok;
}

void tsu_shore_legs_free(struct tsu_shore_legs *legs) {
    for (int k = 0; k < legs->n_segments; k++) free(legs->of_segments[k].ways);
    free(legs->of_segments);
    *legs = (struct tsu_shore_legs){0};
}

static struct tsu_passage follow_legs(const struct tsu_travel_map *map, const struct tsu_segment_legs *s) {
    double first_s = INFINITY, last_s = NAN, to_site_s = INFINITY;
    for (int k = 0; k < s->count; k++) {
        const struct way *way = &s->ways[k];
        double to_node_s = map->front.start_s + (map->time_s[way->patch] + way->leg_s);
        if (to_node_s + way->approach_s < first_s + 1) first_s = fmin(first_s, round(to_node_s) + way->approach_s);
        if (k >= s->to_sites) continue;
        to_site_s = to_node_s < to_site_s ? to_node_s : to_site_s;
        if (way->last && isfinite(to_site_s)) last_s = fmax(last_s, round(to_site_s));
        if (way->last) to_site_s = INFINITY;
    }
    return (struct tsu_passage){isfinite(first_s) ? round(first_s) : NAN, last_s};
}

/* No leg leads to a node at which the front starts. */
struct tsu_passage tsu_travel_to_segment(const struct tsu_travel_map *map, const struct tsu_shoreline *shoreline,
                                         const struct tsu_shore_legs *legs, int k) {
    if (legs && !tsu_windows_meet(legs->of_segments[k].nodes, map->start))
        return follow_legs(map, &legs->of_segments[k]);
    struct tsu_passage passage = {NAN, NAN};
    const struct tsu_shore_site *site = shoreline->sites + shoreline->segments[k].first_site;
    for (int n = 0; n < shoreline->segments[k].n_sites; n++, site++) {
        double travel_s = tsu_travel_to_node_s(map, site->i, site->j,
                                               tsu_bathymetry_depth_m(shoreline->bathymetry, site->i, site->j));
        passage.first_s = tsu_travel_to_stretch_s(map, &site->stretch, fmin(passage.first_s, travel_s));
        passage.last_s = fmax(passage.last_s, travel_s);
    }
    return passage;
}
