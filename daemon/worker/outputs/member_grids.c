#include "daemon/worker/outputs/member_grids.h"

#include "daemon/worker/outputs/member_floods.h"

#include <stdlib.h>
#include <string.h>

/* Reading leaves out water that has not moved, so the last member's heights must go. */
bool tsu_member_grids_clear(struct tsu_member_grids *g, const struct tsu_case *c, struct tsu_error *err) {
    const struct tsu_lattice *lattice = &c->plan.mesh.lattice;
    g->graded.n_chunks = g->graded.n_bytes = 0;
    free(g->marks.items);
    g->marks = (struct tsu_flood_marks){0};
    if (!c->scenario.output.fields && !g->all_shores) return true;
    bool used = g->max_m;
    struct tsu_view view;
    if (!used) g->maximum = tsu_field_make(NULL, 0, lattice->nx, lattice->ny, TSU_FLOAT32);
    if (!tsu_field_view(&g->maximum, TSU_HOST, TSU_WRITE, &view, err)) return false;
#pragma omp parallel for if (used)
    for (int j = 0; j < (used ? lattice->ny : 0); j++)
        memset((float *)view.values + (size_t)j * lattice->nx, 0, (size_t)lattice->nx * sizeof(float));
    g->max_m = view.values;
    return true;
}

static bool grade_ocean(struct tsu_member_grids *g, const struct tsu_case *c, struct tsu_error *err) {
    return !c->scenario.output.fields || !tsu_is_study(&c->scenario.ensemble) ||
           tsu_graded_maps_add(&g->graded, g->max_m, tsu_nodes(&c->plan.mesh.lattice), err);
}

/* The ocean's graded map is stored before those of the areas that flood, so it cannot wait if there are any. */
bool tsu_member_grids_read(struct tsu_member_grids *g, const struct tsu_case *c,
                           const struct tsu_simulation *simulation, struct tsu_member_result *member,
                           struct tsu_error *err) {
    member->head.n_areas = c->flood ? c->flood->areas.count : 0, member->areas = g->areas;
    return (!g->max_m || tsu_domain_read(tsu_simulation_domains(simulation)[0], TSU_MAX_HEIGHT_M, &g->maximum, err)) &&
           (!c->flood || (grade_ocean(g, c, err) && tsu_member_floods_read(tsu_simulation_flood(simulation), &c->travel,
                                                                           g->areas, &g->marks, &g->graded, err)));
}

static bool make_map(struct tsu_member_grids *g, const struct tsu_case *c, struct tsu_member_result *member,
                     struct tsu_error *err) {
    if (!tsu_member_map_read(&g->map, c, g->max_m, err)) return false;
    member->head.n_rows = c->plan.mesh.lattice.ny, member->head.n_runs = (int64_t)g->map.n_runs;
    member->row_starts = g->map.row_starts, member->runs = g->map.runs;
    return true;
}

static bool judge_shores(struct tsu_member_grids *g, const struct tsu_case *c, struct tsu_member_result *member,
                         struct tsu_error *err) {
    struct tsu_shore_evidence evidence = {&c->judge, &c->plan, &c->travel, g->max_m, g->marks, &g->all_shores->legs};
    free(g->shores);
    g->shores = NULL;
    if (!tsu_member_shores_judge(g->all_shores, g->zones, &evidence, &g->shores, err)) return false;
    member->head.n_shores = g->all_shores->shoreline.n_segments + g->all_shores->n_zones;
    member->shores = g->shores;
    return true;
}

bool tsu_member_grids_reduce(struct tsu_member_grids *g, const struct tsu_case *c, struct tsu_member_result *member,
                             struct tsu_error *err) {
    if (!c->flood && !grade_ocean(g, c, err)) return false;
    member->head.n_chunks = (int64_t)g->graded.n_chunks, member->head.n_chunk_bytes = (int64_t)g->graded.n_bytes;
    member->chunk_ends = g->graded.ends, member->chunks = g->graded.bytes;
    return (!c->scenario.output.fields || make_map(g, c, member, err)) &&
           (!g->all_shores || judge_shores(g, c, member, err));
}

void tsu_member_grids_free(struct tsu_member_grids *g) {
    tsu_field_free(&g->maximum);
    tsu_member_map_free(&g->map);
    tsu_graded_maps_free(&g->graded);
    free(g->marks.items);
    free(g->shores);
}
