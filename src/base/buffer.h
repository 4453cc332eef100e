/*
 * Growing bytes. A zeroed buffer is empty. A failed allocation sets `failed` and makes later appends do nothing, so a
 * writer checks once, at its end. Appended content is followed by a NUL. One thread at a time, not the handler.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct buffer {
    char *bytes;
    size_t length;
    size_t capacity;
    bool failed;
};

/* Makes room for `extra` more bytes. */
bool buffer_reserve(struct buffer *buffer, size_t extra);
void buffer_append(struct buffer *buffer, const void *bytes, size_t length);
void buffer_append_byte(struct buffer *buffer, char byte);
void buffer_append_string(struct buffer *buffer, const char *string);
void buffer_printf(struct buffer *buffer, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The content as a C string, also when empty. */
const char *buffer_string(const struct buffer *buffer);

/* Empties the buffer and forgets a failure, but keeps the memory. */
void buffer_clear(struct buffer *buffer);
void buffer_free(struct buffer *buffer);

/* Declares an empty buffer that is freed when its block is left, so that a function can return at each failure. */
#define LOCAL_BUFFER(name) struct buffer name __attribute__((cleanup(buffer_free))) = {0}
