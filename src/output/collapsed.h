/* The collapsed format: one stack a line (docs/output.md). One thread at a time, not the handler. */
#pragma once

#include "profile/view.h"

/* Appends to `out`. False when memory ran out. */
bool collapsed_write(const struct view *view, struct buffer *out);
