/* The HTML report: the files of page/ and a profile, as one page. One thread at a time for a view, not the handler. */
#pragma once

#include "profile/view.h"

/* Appends to `out`, and sets its `failed` when memory ran out. The profile's timeline must be sorted. */
void html_write(struct view *view, struct buffer *out);
