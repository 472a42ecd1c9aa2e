#include "daemon/worker/outputs/member_map.h"

#include "base/parallel.h"
#include "formats/stored/member_file.h"

#include <stdlib.h>
#include <string.h>

enum { BAND_ROWS = 32, SPAN_NODES = 128 };

struct coding {
    const struct tsu_case *c;
    const float *max_m;
    uint32_t *row_runs;   /* how many each row has */
    uint32_t **band_runs; /* the runs of each band of rows */
};

static void flag_row(const struct tsu_case *c, int j, uint8_t *flags) {
    const struct tsu_completion_map *blocks = &c->completion;
    const float *complete_s = blocks->complete_s + (size_t)(j / blocks->block) * blocks->across;
    double end_s = c->plan.steps * c->plan.time_step_s, after_s = tsu_plan_complete_after_s(&c->plan);
    int nx = c->plan.mesh.lattice.nx, side = blocks->block;
    for (int b = 0, i = 0; i < nx; b++) {
        int own =
            (complete_s[b] <= end_s + after_s ? TSU_RUN_REACHED : 0) | (complete_s[b] <= end_s ? TSU_RUN_COMPLETE : 0);
        for (int end = tsu_min(i + side, nx); i < end; i++) flags[i] = (uint8_t)own;
    }
}

/* The heights rise, and most of the sea stays below the first, so counting ends at one that no node has reached. */
static void count_heights(const struct tsu_ensemble *ensemble, const float *restrict max_m, int count,
                          uint8_t *restrict codes) {
    uint8_t any = 1;
    for (int k = 0; any && k < ensemble->n_heights; k++) {
        float height_m = (float)ensemble->heights_m[k];
        any = 0;
#pragma omp simd reduction(| : any)
        for (int i = 0; i < count; i++) {
            uint8_t reached = max_m[i] >= height_m;
            codes[i] += reached, any |= reached;
        }
    }
}

/* The first place from i on that has another code, or `end`. Runs are long, so this takes eight at a time. */
static int end_of_run(const uint8_t *codes, int i, int end, uint8_t code) {
    uint64_t eight = code * 0x0101010101010101u;
    while (i + 8 <= end && memcmp(codes + i, &eight, 8) == 0) i += 8;
    while (i < end && codes[i] == code) i++;
    return i;
}

/* Land takes the code of the water before it, so that a coast ends no run. Returns the number of runs. */
static uint32_t list_runs(const uint8_t *codes, const float *depth_m, int nx, uint32_t *runs) {
    uint32_t count = 0;
    uint8_t code = 0;
    for (int i = 0; (i = end_of_run(codes, i, nx, code)) < nx;) {
        while (i < nx && !(depth_m[i] > 0)) i++;
        if (i < nx && codes[i] != code) code = codes[i], runs[count++] = (uint32_t)i << TSU_RUN_SHIFT | code;
    }
    return count;
}

/* The room is for a run at each node of the band, and then for a row of flags and a row of codes. */
static bool code_band(void *coding, int band, void *room, struct tsu_error *err) {
    const struct coding *s = coding;
    const struct tsu_case *c = s->c;
    int nx = c->plan.mesh.lattice.nx, first = band * BAND_ROWS;
    uint32_t *runs = room;
    uint8_t *flags = (uint8_t *)(runs + (size_t)BAND_ROWS * nx), *codes = flags + nx;
    size_t count = 0;
    for (int j = first; j < tsu_min(first + BAND_ROWS, c->plan.mesh.lattice.ny); j++) {
        if (j == first || j % c->completion.block == 0) flag_row(c, j, flags);
        memcpy(codes, flags, (size_t)nx);
        for (int i = 0; i < nx; i += SPAN_NODES)
            count_heights(&c->scenario.ensemble, s->max_m + (size_t)j * nx + i, tsu_min(SPAN_NODES, nx - i), codes + i);
        count += s->row_runs[j] = list_runs(codes, c->bathymetry->depth_m + (size_t)j * nx, nx, runs + count);
    }
    if (!(s->band_runs[band] = malloc((count + 1) * sizeof *runs))) return tsu_no_memory(err, "a member's map");
    memcpy(s->band_runs[band], runs, count * sizeof *runs);
    return true;
}

static bool join_bands(struct tsu_member_map *map, int ny, uint32_t *const *band_runs, struct tsu_error *err) {
    for (int j = 1; j <= ny; j++) map->row_starts[j] = (uint32_t)(map->n_runs += map->row_starts[j]);
    map->runs = map->n_runs <= UINT32_MAX ? malloc((map->n_runs + 1) * sizeof *map->runs) : NULL;
    if (!map->runs) return tsu_no_memory(err, "a member's map");
    for (int j = 0; j < ny; j += BAND_ROWS) {
        uint32_t first = map->row_starts[j], end = map->row_starts[tsu_min(j + BAND_ROWS, ny)];
        memcpy(map->runs + first, band_runs[j / BAND_ROWS], (end - first) * sizeof *map->runs);
    }
    return true;
}

bool tsu_member_map_read(struct tsu_member_map *map, const struct tsu_case *c, const float *max_m,
                         struct tsu_error *err) {
    int nx = c->plan.mesh.lattice.nx, ny = c->plan.mesh.lattice.ny, bands = tsu_div_up(ny, BAND_ROWS);
    tsu_member_map_free(map);
    *map = (struct tsu_member_map){.row_starts = calloc((size_t)ny + 1, sizeof *map->row_starts)};
    if (!map->row_starts) return tsu_no_memory(err, "a member's map");
    struct coding coding = {c, max_m, map->row_starts + 1, calloc((size_t)bands, sizeof *coding.band_runs)};
    if (!coding.band_runs) return tsu_no_memory(err, "a member's map");
    struct tsu_parallel_loop loop = {code_band, &coding, (BAND_ROWS * sizeof *map->runs + 2) * nx, false};
    bool ok = tsu_parallel_for(loop, 0, bands, err) && join_bands(map, ny, coding.band_runs, err);
    for (int band = 0; band < bands; band++) free(coding.band_runs[band]);
    free(coding.band_runs);
    return ok;
}

void tsu_member_map_free(struct tsu_member_map *map) {
    free(map->row_starts);
    free(map->runs);
}
