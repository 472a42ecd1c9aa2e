/* What an ensemble's finished members leave, until it has been gathered. A subtask's file is its members one after
 * another, each a head, its points, their verdicts, their floods, its areas, its shores, the starts of its map's rows,
 * the map's runs, the ends of its graded maps' chunks, its series, those chunks, and padding to 8 bytes. Release 0.2.0
 * wrote a shorter head, and only points, a map and series, and such members are read too. */
#pragma once
#include "base/file.h"
#include "model/flood/map.h"

#include <stdint.h>
#include <stdio.h>

enum tsu_member_fate {
    TSU_MADE_WAVE,
    TSU_MADE_NO_WAVE, /* it lies on land, or does not slip */
    TSU_WENT_UNSEEN,  /* the region, the grid or the cutoff hid it, or its run failed, so its wave is unknown */
};

struct tsu_member_head {
    char magic[8];
    int32_t member, fate, n_faults, plane;
    int32_t clipped, unresolved; /* whether it had those warnings */
    int32_t n_pois, n_samples;
    int64_t n_rows, n_runs, n_values; /* no rows if it has no map */
    double weight, mw, lon, lat, depth_km, strike_deg, dip_deg, rake_deg, length_km, width_km, max_slip_m, coastal_m;

    double annual_rate; /* NaN if it has none. Release 0.2.0's heads end before this */
    char name[TSU_LONGEST_MEMBER_NAME + 4];
    int32_t failed;
    int32_t n_shores;                /* the shoreline's segments, and then the zones; 0 if it was not judged there */
    int32_t n_floods, n_areas;       /* n_floods is n_pois, or 0 if the scenario does not flood */
    int64_t n_chunks, n_chunk_bytes; /* see formats/stored/graded_maps.h */
};

/* As struct tsu_outcome. Its series is 0 up to first_sample, and then the values from first_value on, in unit_m. */
struct tsu_member_point {
    float max_m, min_m, coastal_m, arrival_s, travel_s, max_at_s, initial_m, unit_m;
    int64_t first_value;
    int32_t first_sample;
    int8_t status, rank; /* the rank is an index of the levels, or -1 */
    int8_t complete, in_source_area;
};

/* The rest of that outcome. */
struct tsu_member_verdict {
    float eta_s, coastal_factor, gauge_m, gauge_low_m, gauge_high_m;
    int16_t basis, beyond_linear;
};

/* As struct tsu_flood_outcome. */
struct tsu_member_flood {
    double lon, lat;
    float depth_m, distance_km, max_depth_m, max_speed_m_s;
    int32_t nest; /* a place among the scenario's; -1 on the outer grid */
    int16_t placed, on_land;
};

/* As struct tsu_shore_outcome. */
struct tsu_member_shore {
    float coastal_m, gauge_m, eta_s;
    int8_t rank;
    uint8_t basis, gap, spare;
};

/* A run of a row's nodes is its first column, shifted up by 8 bits, and a code: how many of the ensemble's heights the
 * sea reached there, plus these flags. A row starts with a code of 0, and land has its neighbour's. */
enum { TSU_RUN_HEIGHTS = 15, TSU_RUN_REACHED = 16, TSU_RUN_COMPLETE = 32, TSU_RUN_SHIFT = 8 };

struct tsu_member_result {
    struct tsu_member_head head;
    const struct tsu_member_point *points;
    const struct tsu_member_verdict *verdicts; /* may be NULL: see tsu_member_verdict_at */
    const uint32_t *row_starts;                /* one more than the rows */
    const uint32_t *runs;
    const int16_t *values;
    const struct tsu_member_shore *shores;
    const uint32_t *chunk_ends;
    const uint8_t *chunks;
    const struct tsu_member_flood *floods;
    const struct tsu_flood_summary *areas;
};

static inline float tsu_member_height_m(const struct tsu_member_result *member, const struct tsu_member_point *point,
                                        int sample) {
    return sample < point->first_sample
               ? 0
               : point->unit_m * (float)member->values[point->first_value + sample - point->first_sample];
}

/* Whether its flood in an area is unknown or, for TSU_NO_AREA, its wave in the ocean. */
static inline bool tsu_member_is_unknown(const struct tsu_member_result *member, int area) {
    return member->head.fate == TSU_WENT_UNSEEN ||
           (area != TSU_NO_AREA && area < member->head.n_areas && tsu_flood_is_unknown(&member->areas[area]));
}

struct tsu_member_verdict tsu_member_verdict_at(const struct tsu_member_result *member, int poi);

/* The caller checks the stream. */
void tsu_member_put(FILE *out, const struct tsu_member_result *member);

/* Zeroed, it is empty. The files are mapped, so the members take no memory that the system cannot take back. */
struct tsu_members {
    struct tsu_member_result *items;
    struct tsu_span *files;
    int count, n_files;
};

/* Adds a subtask's file, which must hold just these members. Files come in order, so that sums are the same for any
 * split. */
bool tsu_members_add(struct tsu_members *members, const char *path, int first, int count, int n_pois,
                     struct tsu_error *err);

/* Lets the system drop the mapped pages that have been read, so that they do not count as this process's memory. */
void tsu_members_release_pages(const struct tsu_members *members);
void tsu_members_close(struct tsu_members *members);
