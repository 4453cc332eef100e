/* The thread frame of a collapsed line, as its reader and its writer both see it. Not for the handler. */
#pragma once

#include "base/text.h"

/* Cuts a final `tid=123` off the text between a thread frame's brackets, and gives that number, or 0. */
int64_t collapsed_cut_tid(struct text *name);

/* Whether the text between a root frame's brackets is a profiler's reason for missing frames, and not a name. */
bool collapsed_is_marker(struct text name);
