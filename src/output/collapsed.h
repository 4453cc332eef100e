/* The collapsed format: one stack a line (docs/output.md). One thread at a time, not the handler. */
#pragma once

#include "profile/view.h"

/* Appends to `out`. False when memory ran out. */
bool collapsed_write(const struct view *view, struct buffer *out);

/* Cuts a final `tid=123` off the text between a thread frame's brackets, and gives that number, or 0. */
int32_t collapsed_cut_tid(struct text *name);

/* Whether the text between a root frame's brackets is a profiler's reason for missing frames, and not a name. */
bool collapsed_is_marker(struct text name);
