#include "base/buffer.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"

bool buffer_reserve(struct buffer *buffer, size_t extra) {
    if (buffer->failed || extra >= SIZE_MAX - buffer->length ||
        !array_grow(&buffer->bytes, &buffer->capacity, buffer->length + extra + 1, 1)) {
        buffer->failed = true;
        return false;
    }
    return true;
}

void buffer_append(struct buffer *buffer, const void *bytes, size_t length) {
    if (!buffer_reserve(buffer, length))
        return;
    if (length > 0)
        memcpy(buffer->bytes + buffer->length, bytes, length);
    buffer->length += length;
    buffer->bytes[buffer->length] = '\0';
}

void buffer_append_byte(struct buffer *buffer, char byte) {
    buffer_append(buffer, &byte, 1);
}

void buffer_append_string(struct buffer *buffer, const char *string) {
    buffer_append(buffer, string, strlen(string));
}

void buffer_printf(struct buffer *buffer, const char *format, ...) {
    size_t needed = 63;
    while (buffer_reserve(buffer, needed)) {
        size_t room = buffer->capacity - buffer->length;
        va_list arguments;
        va_start(arguments, format);
        int length = vsnprintf(buffer->bytes + buffer->length, room, format, arguments);
        va_end(arguments);
        needed = (size_t)length; /* an error becomes a size that cannot be reserved */
        if (needed < room) {
            buffer->length += needed;
            return;
        }
        buffer->bytes[buffer->length] = '\0';
    }
}

const char *buffer_string(const struct buffer *buffer) {
    return buffer->length > 0 ? buffer->bytes : "";
}

void buffer_clear(struct buffer *buffer) {
    buffer->length = 0;
    buffer->failed = false;
}

void buffer_free(struct buffer *buffer) {
    free(buffer->bytes);
    *buffer = (struct buffer){0};
}
