/*
 * Writes to a pipe, socket or terminal whose reader may have stopped reading. The program shares such a descriptor with
 * us, so it cannot simply be made non-blocking. The caller owns the descriptor. Any thread, not the handler.
 */
#pragma once

#include "base/text.h"

/* The descriptor that a path such as /dev/stderr or /dev/fd/3 names, or -1. */
int outlet_named_by(const char *path);

/* False with errno set, to ETIMEDOUT when the reader has taken nothing for `patience` nanoseconds. */
bool outlet_write(int fd, struct text content, int64_t patience);
