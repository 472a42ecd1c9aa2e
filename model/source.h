/* The sea surface at time 0. */
#pragma once
#include "model/plan.h"
#include "model/sea.h"
#include "model/uplift.h"

struct tsu_surface {
    struct tsu_window window; /* of the mesh; the surface is 0 beyond it */
    float *height_m;          /* on the window's nodes; 0 on land */
    float largest_m;          /* the greatest magnitude among them */
};

/* `uplift` is the source's grid if it has one. Fails for a source that moves no water, and warns of one that the
 * region clips. */
bool tsu_surface_make(const struct tsu_scenario *scenario, const struct tsu_plan *plan, const struct tsu_grid *uplift,
                      const struct tsu_sea *sea, struct tsu_uplift_engine engine, struct tsu_surface *surface,
                      struct tsu_warnings *warnings, struct tsu_error *err);
void tsu_surface_free(struct tsu_surface *surface);

TSU_SHARED_FN float tsu_surface_at(const struct tsu_surface *surface, int i, int j) {
    i -= surface->window.i0;
    j -= surface->window.j0;
    bool inside = i >= 0 && i < surface->window.nx && j >= 0 && j < surface->window.ny;
    return inside ? surface->height_m[(size_t)j * surface->window.nx + i] : 0;
}
