/* The `filter` option: which threads are sampled, by their name at the moment or their tid. Not for the handler. */
#pragma once

#include "base/interner.h"
#include "options/options.h"

/* It is constant, so any thread may use it. */
struct name_filter;

/* `*filter` is NULL when there are no patterns. It keeps its own copy of them. */
bool name_filter_new(const struct option_list *patterns, struct name_filter **filter, struct error *error);
void name_filter_free(struct name_filter *filter);

/* A NULL filter selects everything. */
bool name_filter_selects(const struct name_filter *filter, struct text name, int64_t tid);

/* What a filter has met, to tell of patterns that match nothing. Zeroed at first. One thread at a time. */
struct filter_trial {
    uint64_t matched; /* a bit for each pattern */
    bool any_selected;
    struct interner names; /* some, while a pattern is unmatched */
};

/* As name_filter_selects. */
bool filter_trial_selects(struct filter_trial *trial, const struct name_filter *filter, struct text name, int64_t tid);

/* Warns of each pattern of `options` that matched no name, with the nearest that would, and frees the trial. */
void filter_trial_end(struct filter_trial *trial, const struct options *options);
