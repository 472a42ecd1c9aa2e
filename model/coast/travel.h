/* When the wavefront reaches each place, whatever its height. */
#pragma once
#include "base/warnings.h"
#include "model/coast/placement.h"
#include "model/coast/stretch.h"
#include "model/wave/slowing.h"

/* A front that leaves a surface at start_s. */
struct tsu_front {
    const struct tsu_displacement *surface;
    double start_s, radius_m;
    struct tsu_slowing slowing;
};

/* The front's time at each patch of water. It borrows the connectivity and the surface. Zeroed, it can be freed. */
struct tsu_travel_map {
    const struct tsu_connectivity *connectivity;
    struct tsu_front front;
    float *speed_m_s;
    float *time_s;           /* from the front's start; infinite where no water leads */
    double *cos_lat;         /* of each row of the mesh */
    struct tsu_window start; /* which holds all nodes at which the front starts */
};

bool tsu_travel_map_make(const struct tsu_connectivity *connectivity, struct tsu_front front,
                         struct tsu_travel_map *map, struct tsu_error *err);
void tsu_travel_map_free(struct tsu_travel_map *map);

/* The front comes to a node by way of the middle of its own patch or a neighbouring one, over a floor that slopes
 * evenly from there. It comes to a stretch by an approach from one of its nodes. */
struct tsu_leg {
    int patch;
    double time_s;
};
enum { TSU_MOST_LEGS = 1 + TSU_MOST_LINKS };
int tsu_legs_to_node(const struct tsu_travel_map *map, int i, int j, double depth_m,
                     struct tsu_leg *legs); /* their count */
double tsu_approach_s(const struct tsu_travel_map *map, const struct tsu_stretch_node *node);

/* These give whole seconds from the origin time, or NaN if no water leads there: to a node of water, to a stretch of
 * coast, and to the last water that the front reaches. The second gives by_s, which is whole or NaN, if that is sooner.
 */
double tsu_travel_to_node_s(const struct tsu_travel_map *map, int i, int j, double depth_m);
double tsu_travel_to_stretch_s(const struct tsu_travel_map *map, const struct tsu_stretch *stretch, double by_s);
double tsu_travel_to_last_s(const struct tsu_travel_map *map);

/* When the front comes to the first and to the last water on a lattice. If that has none which the front reaches, both
 * are of the nearest that it does; NaN if there is none at all. */
struct tsu_passage {
    double first_s, last_s;
};
struct tsu_passage tsu_travel_over(const struct tsu_travel_map *map, const struct tsu_lattice *lattice);

/* Sets the times of every placed site, and warns of those that no water connects to the source. */
void tsu_time_sites(const struct tsu_travel_map *map, const struct tsu_pois *pois, const struct tsu_stretch *stretches,
                    struct tsu_site *sites, struct tsu_warnings *warnings);

/* When the forecast is complete in each square block of nodes, row by row: complete_after_s behind the front. Infinite
 * where the front never comes. Damping from that time on takes nothing from a wave that reaches a point before it is
 * complete, since that wave was early at each place on its way too. */
struct tsu_completion_map {
    float *complete_s;
    int block, across, up; /* nodes along a block's side, and the counts of blocks */
};

/* The caller frees its array. */
bool tsu_completion_map_make(const struct tsu_travel_map *map, double complete_after_s,
                             struct tsu_completion_map *completion, struct tsu_error *err);
