/* The `filter` option: which threads are sampled, by their name at the moment or their tid. Any thread, not the
 * handler. */
#pragma once

#include <stdint.h>

#include "base/text.h"
#include "options/options.h"

struct name_filter;

/* `*filter` is NULL when there are no patterns. It keeps its own copy of them. */
bool name_filter_new(const struct option_list *patterns, struct name_filter **filter, struct error *error);
void name_filter_free(struct name_filter *filter);

/* A NULL filter selects everything. */
bool name_filter_selects(const struct name_filter *filter, struct text name, int32_t tid);
