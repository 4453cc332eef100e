/* Where a profile goes: file name patterns, and files that appear whole or not at all. Any thread, not the handler. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/text.h"

/* Expands %p, %t, %n, %n{MAX}, %{NAME} and %%, and makes the path absolute. It replaces the content of `path`. */
bool destination_expand(const char *pattern, int pid, uint64_t sequence, struct buffer *path, struct error *error);

/* Whether the pattern has one of these placeholder letters. */
bool destination_uses(const char *pattern, const char *letters);

/* Whether two paths are equal, or lead to one file. */
bool destination_is_same(const char *a, const char *b);

/* Whether the path could be written now; if not, errno is set. It leaves nothing behind. */
bool destination_check(const char *path, struct error *error);

/* Whether the path is a pipe or a device, or names an open descriptor as /dev/stderr does. */
bool destination_is_direct(const char *path);

/* Replaces a file in one step, through a symbolic link too. Pipes and devices are written directly. */
bool destination_write(const char *path, struct text content, struct error *error);
