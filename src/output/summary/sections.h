/* The parts of the text report. Each appends to `out`, as a writer does. Private to this folder. */
#pragma once

#include "profile/figures.h"
#include "profile/view.h"

/* The ranking of names, and the outliers of groups. */
void summary_write_names(const struct view *view, struct buffer *out);
void summary_write_traces(const struct view *view, struct buffer *out);
void summary_write_flat(const struct view *view, struct buffer *out);

/* Counts read from collapsed files have no time. */
static inline bool summary_has_times(const struct view *view) {
    return view_setting(view).interval > 0;
}

/* Appends "1 sample" or "2 samples". */
static inline void summary_append_samples(const struct view *view, uint64_t count, struct buffer *out) {
    const struct profile_info *info = &view->profile->info;
    buffer_printf(out, "%s sample%s", figure_count(info, count).text, count == profile_count_unit(info) ? "" : "s");
}
