/* The Firefox Profiler's processed format (docs/output.md). One thread at a time, not the handler. */
#pragma once

#include "profile/view.h"

/* Appends to `out`. The profile's timeline must be sorted. False when memory ran out. */
bool firefox_write(const struct view *view, struct buffer *out);
