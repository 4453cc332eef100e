/* Whole-file reads and writes. Any thread, not the handler. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include <stddef.h>

#include "base/buffer.h"
#include "base/error.h"

/* False with errno set. */
bool file_write_all(int fd, const void *bytes, size_t length);

/* Gives the number of bytes read, which is less than `size` only at the end of the file; or -1 with errno set. */
ssize_t file_read_at(int fd, uint64_t offset, void *bytes, size_t size);

/* Appends the rest of `fd` to `out`. False with errno set: EFBIG past `limit` bytes, and as it was when `fd` is -1. */
bool file_read_rest(int fd, size_t limit, struct buffer *out);

/* Closes `*fd` unless it is -1, and makes it -1. It keeps errno. */
void file_close(int *fd);

/* Declares a descriptor that is closed when its block is left. */
#define LOCAL_FD(name) int name __attribute__((cleanup(file_close)))

/* Appends the file to `out`. More than `limit` bytes are an error. Never waits for a pipe's writer to appear. */
bool file_read(const char *path, size_t limit, struct buffer *out, struct error *error);
