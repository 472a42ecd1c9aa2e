/* The forecast for one point, as far as the run has come. */
#pragma once
#include "model/record.h"
#include "model/travel.h"

/* NaN or NULL stands for "unknown". */
struct tsu_outcome {
    double travel_s, arrival_s, initial_m, max_m, max_at_s, min_m, coastal_m;
    const char *level;
    bool in_source_area, complete;
};

extern const struct tsu_outcome tsu_unknown_outcome;

/* `gauge` is the site's place in the record; it is not used unless the site was placed. */
struct tsu_outcome tsu_outcome_of(const struct tsu_poi *poi, const struct tsu_site *site,
                                  const struct tsu_record *record, int gauge, enum tsu_levels scheme);

bool tsu_outcome_equal(const struct tsu_outcome *a, const struct tsu_outcome *b);
