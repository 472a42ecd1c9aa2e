/* The plain stepper that every backend must match bit for bit. It shares no code with them. */
#pragma once
#include "gpu/backend.h"

/* Fills all three fields, and gauge_m with a row of the problem's gauges for each step. */
void reference_run(const struct tsu_problem *problem, int steps, struct tsu_fields fields, float *gauge_m);
