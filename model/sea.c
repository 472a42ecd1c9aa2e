#include "model/sea.h"

#include "model/memory.h"

#include <stdlib.h>

bool tsu_sea_make(const struct tsu_grid *grid, const struct tsu_mesh *mesh, double min_depth_m, struct tsu_sea *sea,
                  struct tsu_error *err) {
    size_t nodes = tsu_nodes(&mesh->lattice);
    float *depth_m = tsu_alloc_large(nodes * sizeof *depth_m), least_m = (float)min_depth_m;
    if (!depth_m) return tsu_no_memory(err, "the region's depths");
    if (!tsu_grid_resample(grid, &mesh->lattice, depth_m, err)) {
        free(depth_m);
        return false;
    }
#pragma omp parallel for schedule(static)
    for (size_t n = 0; n < nodes; n++) {
        float below_m = -depth_m[n];
        depth_m[n] = below_m > least_m ? below_m : below_m > 0 ? least_m : 0;
    }
    *sea = (struct tsu_sea){*mesh, depth_m};
    return true;
}

void tsu_sea_free(struct tsu_sea *sea) {
    free(sea->depth_m);
    *sea = (struct tsu_sea){0};
}
