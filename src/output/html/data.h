/*
 * The profile as the JSON that the page reads; page/model.js describes its fields. It holds no name that a group
 * replaced. One thread at a time for a view, not the handler.
 */
#pragma once

#include "profile/view.h"

/* Appends to `out`, and sets its `failed` when memory ran out. The profile's timeline must be sorted. */
void html_write_data(struct view *view, struct buffer *out);
