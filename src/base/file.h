/* Whole-file reads and writes. Any thread, not the handler. */
#pragma once

#include <stddef.h>

#include "base/buffer.h"
#include "base/error.h"

/* False with errno set. */
bool file_write_all(int fd, const void *bytes, size_t length);

/* Appends the rest of `fd` to `out`. False with errno set: EFBIG past `limit` bytes, and as it was when `fd` is -1. */
bool file_read_and_close(int fd, size_t limit, struct buffer *out);

void file_close_keeping_errno(int fd);

/* Appends the file to `out`. A file of more than `limit` bytes is an error. Never waits for a pipe's writer to appear.
 */
bool file_read(const char *path, size_t limit, struct buffer *out, struct error *error);
