#pragma once
#include "model/error.h"

/* One line on standard error, from any thread. Control characters are replaced, since users' text can reach it. */
void tsu_log(const char *fmt, ...) TSU_PRINTF(1);
