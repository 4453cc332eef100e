/* Writes a whole profile as JFR, for a recording that was not streamed. Not for the handler. */
#pragma once

#include "options/options.h"
#include "profile/profile.h"

/* Each sample is an event of its own, whatever its count took to write down. That many make about a gigabyte. */
#define JFR_WRITE_MAX_EVENTS 100000000

/* Appends to `out`. It sorts the profile's timeline, and may add labels. */
bool jfr_write(struct profile *profile, const struct options *options, struct buffer *out, struct error *error);
