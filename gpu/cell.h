/* The update of one cell, written once for both backends and both precisions; scheme.h explains the scaling.
 * In C, define `real` before including this. Every fused operation is written out, and the compilers fuse no other.
 *
 * A step updates all east faces, then all north faces, then all nodes. */
#pragma once
#include "model/geo.h"

#include <float.h>

#ifdef __cplusplus
#define TSU_CELL_FN                                                                                                    \
    template <typename real>                                                                                           \
    TSU_SHARED_FN
#define TSU_FMA fma
#else
#define TSU_CELL_FN TSU_SHARED_FN
#define TSU_FMA _Generic((real)0, float : fmaf, double : fma)
#endif

/* Hardware flushes denormal floats. Cards cannot flush doubles, so these are cut at the same size by hand. */
TSU_CELL_FN real tsu_flush(real x) { return sizeof x > sizeof(float) && fabs((double)x) < FLT_MIN ? 0 : x; }

/* The water is at rest at time 0. Starting half a step before that makes the first update half a step. */
TSU_CELL_FN real tsu_flux_at_start(real face, real ahead_m, real here_m) {
    return tsu_flush(TSU_FMA(face / 2, ahead_m - here_m, (real)0));
}

TSU_CELL_FN real tsu_flux_pushed(real flux, real face, real ahead_m, real here_m) {
    return tsu_flush(TSU_FMA(-face, ahead_m - here_m, flux));
}

/* Coriolis on a pushed flux. A pair is the sum of two neighbouring fluxes across it, to its south or its north. Each
 * east face meets a north face with the same factor from both sides, that of the east face's row. */
TSU_CELL_FN real tsu_east_turned(real flux, real face, real turn, real south_pair, real north_pair) {
    real turned = tsu_flush(TSU_FMA(turn, south_pair + north_pair, flux));
    return face > 0 ? turned : flux;
}

TSU_CELL_FN real tsu_north_turned(real flux, real face, real south_turn, real south_pair, real north_turn,
                                  real north_pair) {
    real turned = tsu_flush(TSU_FMA(-north_turn, north_pair, TSU_FMA(-south_turn, south_pair, flux)));
    return face > 0 ? turned : flux;
}

TSU_CELL_FN real tsu_transport(real flux, real face, bool coriolis) { return coriolis ? face * flux : flux; }

/* Continuity, from the transports through a node's four faces. */
TSU_CELL_FN real tsu_height_m(real height_m, real secant, real east, real west, real north, real south) {
    return tsu_flush(TSU_FMA(-secant, (east - west) + (north - south), height_m));
}

/* The same on an open edge. With keep and gain 1 it gives the same bits as the above. */
TSU_CELL_FN real tsu_rim_height_m(real height_m, real keep, real gain, real secant, real east, real west, real north,
                                  real south) {
    return tsu_flush(gain * tsu_height_m(keep * height_m, secant, east, west, north, south));
}
