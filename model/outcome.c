#include "model/outcome.h"

const struct tsu_outcome tsu_unknown_outcome = {NAN, NAN, NAN, NAN, NAN, NAN, NAN, NULL, false, false};

struct tsu_outcome tsu_outcome_of(const struct tsu_poi *poi, const struct tsu_site *site,
                                  const struct tsu_record *record, int gauge, enum tsu_levels scheme) {
    if (site->status != TSU_SITE_OK) return tsu_unknown_outcome;
    double dt = record->time_step_s, max_m = record->max_m[gauge];
    int arrival = record->arrival_step[gauge];
    struct tsu_outcome outcome = {
        .travel_s = site->travel_s,
        .arrival_s = arrival < 0 ? NAN : arrival * dt,
        .initial_m = record->initial_m[gauge],
        .max_m = max_m,
        .max_at_s = record->max_step[gauge] * dt,
        .min_m = record->min_m[gauge],
        .coastal_m = poi->coastal ? fmax(max_m, 0) * tsu_shoaling(site->depth_m) : NAN,
        .in_source_area = arrival == 0,
        .complete = record->steps * dt + 1e-3 >= site->travel_s + TSU_COMPLETE_AFTER_S, /* false for NaN */
    };
    outcome.level = tsu_level(scheme, outcome.coastal_m, outcome.complete);
    return outcome;
}

static bool same(double a, double b) { return a == b || (isnan(a) && isnan(b)); }

bool tsu_outcome_equal(const struct tsu_outcome *a, const struct tsu_outcome *b) {
    return same(a->travel_s, b->travel_s) && same(a->arrival_s, b->arrival_s) && same(a->max_m, b->max_m) &&
           same(a->min_m, b->min_m) && a->complete == b->complete; /* the rest follows from these */
}
