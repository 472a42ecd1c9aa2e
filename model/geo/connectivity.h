/* A coarse graph of which water connects with which, for travel times and for telling the ocean from lakes.
 *
 * The mesh is cut into square blocks, and the water in each into connected patches. Patches are linked only where their
 * nodes share a face, so no isthmus leaks and no strait closes, however large the blocks are. Linked patches form a
 * body of water. */
#pragma once
#include "model/geo/bathymetry.h"

#include <stdint.h>

/* A patch has at most a link for each face around its block. */
enum { TSU_LARGEST_BLOCK = 128, TSU_MOST_LINKS = 4 * TSU_LARGEST_BLOCK };

struct tsu_patch {
    float i, j;    /* the mean of its nodes' columns and rows */
    float depth_m; /* the mean of its nodes' depths */
    int nodes;     /* how many it has */
    int body;      /* the index of its body of water */
    bool on_edge;  /* has a node on an open edge of the region */
};

struct tsu_link {
    int patch;      /* at its other end */
    bool northward; /* it leads north or south, and not east or west */
};

struct tsu_water_body {
    size_t nodes;
    bool on_edge;
};

struct tsu_connectivity {
    struct tsu_mesh mesh;
    int block; /* the nodes along a block's side */
    int blocks_across, n_patches, n_bodies;
    uint16_t *label;  /* of each node: 0 on land, or 1 + its patch's place in its block */
    int *first_patch; /* block b has the patches from first_patch[b] up to first_patch[b + 1] */
    struct tsu_patch *patches;
    int *first_link; /* patch p has the links from first_link[p] up to first_link[p + 1] */
    struct tsu_link *links;
    struct tsu_water_body *bodies;
};

/* The side of a block for any mesh of this spacing on a grid. It does not depend on the region, and so travel times do
 * not depend on the duration that a region was chosen for. */
int tsu_connectivity_block(const struct tsu_grid *grid, const struct tsu_lattice *mesh);

bool tsu_connectivity_make(const struct tsu_bathymetry *bathymetry, int block, struct tsu_connectivity *connectivity,
                           struct tsu_error *err);
void tsu_connectivity_free(struct tsu_connectivity *connectivity);

/* The patch of a node, or -1 on land. */
static inline int tsu_patch_of(const struct tsu_connectivity *graph, int i, int j) {
    int label = graph->label[(size_t)j * graph->mesh.lattice.nx + i];
    return label ? graph->first_patch[j / graph->block * graph->blocks_across + i / graph->block] + label - 1 : -1;
}
