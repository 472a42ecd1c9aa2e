/* The default grid and points, which are built into the program. */
#pragma once
#include "api/api.h"

/* Stores each under its name, unless it is there already. */
bool tsu_bundled_install(struct tsu_api *api, struct tsu_error *err);
