/* Finds a counter in the bytes of a HotSpot hsperfdata file, which are not trusted. It allocates nothing. */
#pragma once

#include "base/text.h"

/* A string without its NUL, or the eight bytes of a number. `value` points into `file`. */
bool perf_data_find(struct text file, const char *name, struct text *value);
