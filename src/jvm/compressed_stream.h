/* Reads the variable-length integers of HotSpot's line tables and debug information, from a private copy. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct compressed_stream {
    const uint8_t *next;
    const uint8_t *end;
    bool avoids_zero; /* since JDK 20, every byte of an integer is one higher */
};

/* 0 past the end. */
static inline uint8_t stream_read_byte(struct compressed_stream *stream) {
    return stream->next < stream->end ? *stream->next++ : 0;
}

/* Up to five bytes, each worth 64 times the one before. The 64 highest byte values say that more follow. */
static inline uint32_t stream_read_unsigned(struct compressed_stream *stream) {
    uint32_t sum = 0;
    for (int i = 0; i < 5; i++) {
        uint32_t byte = stream_read_byte(stream);
        sum += (byte - stream->avoids_zero) << (6 * i);
        if (byte < 256 - 64)
            break;
    }
    return sum;
}

static inline int32_t stream_read_signed(struct compressed_stream *stream) {
    uint32_t value = stream_read_unsigned(stream);
    return (int32_t)((value >> 1) ^ -(value & 1));
}
