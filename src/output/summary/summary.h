/* The text report: `summary`, `flat` and `traces` (docs/output.md). One thread at a time, not the handler. */
#pragma once

#include "profile/view.h"

/* Appends to `out`. False when memory ran out. */
bool summary_write(const struct view *view, struct buffer *out);
