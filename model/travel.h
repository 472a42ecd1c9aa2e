/* When the wavefront reaches each point, whatever its height. */
#pragma once
#include "model/placement.h"

/* A point is complete once this much beyond its travel time has been simulated. */
#define TSU_COMPLETE_AFTER_S (3 * 3600.0)

/* Sets travel_s of every placed site that water connects to the source, and warns of the others. */
bool tsu_travel_times(const struct tsu_waters *waters, const struct tsu_surface *surface, double radius_m,
                      const struct tsu_pois *pois, struct tsu_site *sites, struct tsu_warnings *warnings,
                      struct tsu_error *err);

/* The whole minutes after which every site that can be reached is complete, up to the longest default. */
double tsu_minutes_to_complete(const struct tsu_site *sites, int count);
