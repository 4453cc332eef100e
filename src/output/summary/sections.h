/* The parts of the text report. Each appends to `out`, as a writer does. Private to this folder. */
#pragma once

#include "profile/view.h"

/* The ranking of names, and the outliers of groups. */
void summary_write_names(const struct view *view, struct buffer *out);
void summary_write_traces(const struct view *view, struct buffer *out);
void summary_write_flat(const struct view *view, struct buffer *out);

/* Counts read from collapsed files have no time. */
static inline bool summary_has_times(const struct view *view) {
    return view_setting(view).interval > 0;
}
