#include "model/geo/connectivity.h"

#include "base/heartbeat.h"
#include "base/memory.h"

#include <stdlib.h>

/* More blocks give better travel times, but computing those should not take longer than a short simulation. */
static const double NODES_PER_BLOCK = 25, FEWEST_BLOCKS = 100e3, MOST_BLOCKS = 400e3;
static const double WIDEST_BLOCK_ARCMIN = 20;

/* A link together with the patch that it starts from. */
struct pair {
    int from;
    struct tsu_link link;
};

struct pairs {
    struct pair *items;
    size_t count, capacity;
};

static struct tsu_window block_window(const struct tsu_connectivity *graph, int b) {
    int i0 = b % graph->blocks_across * graph->block, j0 = b / graph->blocks_across * graph->block;
    return (struct tsu_window){i0, j0, tsu_min(graph->block, graph->mesh.lattice.nx - i0),
                               tsu_min(graph->block, graph->mesh.lattice.ny - j0)};
}

/* Labels the wet nodes of one block by flood fill, and returns its number of patches. */
static int label_block(const struct tsu_bathymetry *bathymetry, const struct tsu_connectivity *graph,
                       struct tsu_window at) {
    enum { UNLABELLED = UINT16_MAX };
    size_t nx = (size_t)graph->mesh.lattice.nx;
    uint16_t *label = graph->label + at.j0 * nx + at.i0;
    int wet = 0, count = 0;
    for (int j = 0; j < at.ny; j++)
        for (int i = 0; i < at.nx; i++)
            wet += label[j * nx + i] = tsu_bathymetry_depth_m(bathymetry, at.i0 + i, at.j0 + j) > 0;
    if (wet == 0 || wet == at.nx * at.ny) return wet > 0;

    for (int j = 0; j < at.ny; j++)
        for (int i = 0; i < at.nx; i++) label[j * nx + i] *= UNLABELLED;
    uint16_t stack[TSU_LARGEST_BLOCK * TSU_LARGEST_BLOCK];
    for (int start = 0; start < at.nx * at.ny; start++) {
        uint16_t *first = &label[start / at.nx * nx + start % at.nx];
        if (*first != UNLABELLED) continue;
        *first = (uint16_t)++count;
        stack[0] = (uint16_t)start;
        for (int top = 1; top;) {
            int here = stack[--top];
            for (int side = 0; side < 4; side++) {
                int i = here % at.nx + (side == 0) - (side == 1), j = here / at.nx + (side == 2) - (side == 3);
                if (i < 0 || i >= at.nx || j < 0 || j >= at.ny || label[j * nx + i] != UNLABELLED) continue;
                label[j * nx + i] = (uint16_t)count;
                stack[top++] = (uint16_t)(j * at.nx + i);
            }
        }
    }
    return count;
}

static void measure_block(const struct tsu_bathymetry *bathymetry, const struct tsu_connectivity *graph, int b) {
    const struct tsu_lattice *lattice = &graph->mesh.lattice;
    struct tsu_window at = block_window(graph, b);
    struct tsu_patch *patches = graph->patches + graph->first_patch[b];
    int count = graph->first_patch[b + 1] - graph->first_patch[b];
    for (int j = at.j0; count && j < at.j0 + at.ny; j++) {
        for (int i = at.i0; i < at.i0 + at.nx; i++) {
            int label = graph->label[(size_t)j * lattice->nx + i];
            if (!label) continue;
            struct tsu_patch *patch = &patches[label - 1];
            patch->nodes++;
            patch->i += (float)(i - at.i0);
            patch->j += (float)(j - at.j0);
            patch->depth_m += tsu_bathymetry_depth_m(bathymetry, i, j);
            patch->on_edge |=
                j == 0 || j == lattice->ny - 1 || (!graph->mesh.wraps && (i == 0 || i == lattice->nx - 1));
        }
    }
    for (struct tsu_patch *patch = patches; patch < patches + count; patch++) {
        float nodes = (float)patch->nodes;
        patch->i = (float)at.i0 + patch->i / nodes;
        patch->j = (float)at.j0 + patch->j / nodes;
        patch->depth_m /= nodes;
        patch->body = -1;
    }
}

static bool add_pair(struct pairs *pairs, struct pair pair) {
    if (pairs->count == pairs->capacity) {
        size_t capacity = 2 * pairs->capacity + 4096;
        struct pair *items = realloc(pairs->items, capacity * sizeof *items);
        if (!items) return false;
        pairs->items = items;
        pairs->capacity = capacity;
    }
    pairs->items[pairs->count++] = pair;
    return true;
}

/* Lists the patches that touch across a block's eastern or northern border. A pair may be listed more than once. */
static bool pair_across(const struct tsu_connectivity *graph, int b, bool northward, struct pairs *pairs) {
    const struct tsu_lattice *lattice = &graph->mesh.lattice;
    struct tsu_window at = block_window(graph, b);
    int last_i = at.i0 + at.nx - 1, last_j = at.j0 + at.ny - 1, next_i = (last_i + 1) % lattice->nx;
    if (northward ? last_j == lattice->ny - 1 : next_i == 0 && !graph->mesh.wraps) return true;
    int other = northward ? b + graph->blocks_across : b - b % graph->blocks_across + next_i / graph->block;
    int most = (graph->first_patch[b + 1] - graph->first_patch[b]) *
               (graph->first_patch[other + 1] - graph->first_patch[other]);
    struct pair last = {-1, {-1, northward}};
    for (int k = 0; most && k < (northward ? at.nx : at.ny); k++) {
        int from = northward ? tsu_patch_of(graph, at.i0 + k, last_j) : tsu_patch_of(graph, last_i, at.j0 + k);
        int to = northward ? tsu_patch_of(graph, at.i0 + k, last_j + 1) : tsu_patch_of(graph, next_i, at.j0 + k);
        if (from < 0 || to < 0 || (from == last.from && to == last.link.patch)) continue;
        last = (struct pair){from, {to, northward}};
        if (!add_pair(pairs, last)) return false;
        if (most == 1) break;
    }
    return true;
}

static bool link_patches(struct tsu_connectivity *graph, int n_blocks) {
    struct pairs pairs = {0};
    bool ok = true;
    for (int b = 0; ok && b < n_blocks; b++)
        ok = pair_across(graph, b, false, &pairs) && pair_across(graph, b, true, &pairs);
    graph->first_link = calloc((size_t)graph->n_patches + 1, sizeof *graph->first_link);
    graph->links = calloc(2 * pairs.count + 1, sizeof *graph->links);
    ok = ok && graph->first_link && graph->links;
    if (ok) { /* a counting sort: first_link is summed to the end of each patch's links, which then fill in backwards */
        for (size_t k = 0; k < pairs.count; k++)
            graph->first_link[pairs.items[k].from]++, graph->first_link[pairs.items[k].link.patch]++;
        for (int p = 0; p < graph->n_patches; p++) graph->first_link[p + 1] += graph->first_link[p];
        for (size_t k = 0; k < pairs.count; k++) {
            struct pair pair = pairs.items[k];
            graph->links[--graph->first_link[pair.from]] = pair.link;
            graph->links[--graph->first_link[pair.link.patch]] = (struct tsu_link){pair.from, pair.link.northward};
        }
    }
    free(pairs.items);
    return ok;
}

static bool gather_bodies(struct tsu_connectivity *graph) {
    int *stack = malloc(((size_t)graph->n_patches + 1) * sizeof *stack);
    graph->bodies = calloc((size_t)graph->n_patches + 1, sizeof *graph->bodies);
    bool ok = stack && graph->bodies;
    for (int start = 0; ok && start < graph->n_patches; start++) {
        if (graph->patches[start].body >= 0) continue;
        int body = graph->patches[start].body = graph->n_bodies++;
        stack[0] = start;
        for (int top = 1; top;) {
            int p = stack[--top];
            graph->bodies[body].nodes += (size_t)graph->patches[p].nodes;
            graph->bodies[body].on_edge |= graph->patches[p].on_edge;
            for (int k = graph->first_link[p]; k < graph->first_link[p + 1]; k++) {
                if (graph->patches[graph->links[k].patch].body >= 0) continue;
                graph->patches[graph->links[k].patch].body = body;
                stack[top++] = graph->links[k].patch;
            }
        }
    }
    free(stack);
    return ok;
}

static bool find_patches(const struct tsu_bathymetry *bathymetry, struct tsu_connectivity *graph, int n_blocks) {
    graph->label = tsu_alloc_large(tsu_nodes(&bathymetry->mesh.lattice) * sizeof *graph->label);
    graph->first_patch = calloc((size_t)n_blocks + 1, sizeof *graph->first_patch);
    if (!graph->label || !graph->first_patch) return false;
#pragma omp parallel for schedule(dynamic, graph->blocks_across)
    for (int b = 0; b < n_blocks; b++) {
        if (b % graph->blocks_across == 0) tsu_heartbeat();
        graph->first_patch[b + 1] = label_block(bathymetry, graph, block_window(graph, b));
    }
    for (int b = 0; b < n_blocks; b++) graph->first_patch[b + 1] += graph->first_patch[b];
    graph->n_patches = graph->first_patch[n_blocks];
    graph->patches = calloc((size_t)graph->n_patches + 1, sizeof *graph->patches);
    if (!graph->patches) return false;
#pragma omp parallel for schedule(dynamic, graph->blocks_across)
    for (int b = 0; b < n_blocks; b++) measure_block(bathymetry, graph, b);
    return true;
}

int tsu_connectivity_block(const struct tsu_grid *grid, const struct tsu_lattice *mesh) {
    const struct tsu_lattice *own = &grid->lattice;
    double nodes = (double)tsu_nodes(own) * own->dlon_deg / mesh->dlon_deg * own->dlat_deg / mesh->dlat_deg;
    double wanted = fmin(fmax(nodes / NODES_PER_BLOCK, FEWEST_BLOCKS), MOST_BLOCKS);
    double widest = fmax(round(WIDEST_BLOCK_ARCMIN / 60 / mesh->dlat_deg), 1);
    return (int)fmin(fmin(ceil(sqrt(nodes / wanted) - 1e-9), widest), TSU_LARGEST_BLOCK);
}

bool tsu_connectivity_make(const struct tsu_bathymetry *bathymetry, int block, struct tsu_connectivity *connectivity,
                           struct tsu_error *err) {
    const struct tsu_lattice *lattice = &bathymetry->mesh.lattice;
    *connectivity = (struct tsu_connectivity){
        .mesh = bathymetry->mesh, .block = block, .blocks_across = tsu_div_up(lattice->nx, block)};
    int n_blocks = connectivity->blocks_across * tsu_div_up(lattice->ny, block);
    if (find_patches(bathymetry, connectivity, n_blocks) && link_patches(connectivity, n_blocks) &&
        gather_bodies(connectivity))
        return true;
    tsu_connectivity_free(connectivity);
    return tsu_no_memory(err, "the graph of connected water");
}

void tsu_connectivity_free(struct tsu_connectivity *connectivity) {
    free(connectivity->label);
    free(connectivity->first_patch);
    free(connectivity->patches);
    free(connectivity->first_link);
    free(connectivity->links);
    free(connectivity->bodies);
    *connectivity = (struct tsu_connectivity){0};
}
