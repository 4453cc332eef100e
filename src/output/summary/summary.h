/* The text report: `summary`, `flat` and `traces` (docs/output.md). One thread at a time, not the handler. */
#pragma once

#include "profile/view.h"

/* Appends a section for each of the view's events to `out`. False when memory ran out. */
bool summary_write(struct view *view, struct buffer *out);
