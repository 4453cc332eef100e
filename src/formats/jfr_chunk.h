/* The fixed parts of a JFR file, which is chunks, one after the other, each with a header. Any context. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define CHUNK_MAGIC "FLR" /* with its NUL */

enum {
    CHUNK_HEADER_SIZE = 68,
    WIRE_MAX_NUMBER_SIZE = 9,
    /* The two event types that no metadata declares. */
    CHUNK_METADATA_TYPE = 0,
    CHUNK_CHECKPOINT_TYPE = 1,
};

/* The byte with which a string begins. */
enum string_encoding {
    STRING_NULL,
    STRING_EMPTY,
    STRING_POOLED,
    STRING_UTF8,
    STRING_UTF16,
    STRING_LATIN1,
};

/* Offsets count from the chunk's start. The duration is in nanoseconds. */
struct chunk_header {
    uint64_t size;
    uint64_t last_checkpoint;
    uint64_t metadata;
    int64_t start_epoch_ns;
    int64_t duration;
    int64_t start_ticks;
    int64_t ticks_per_second;
};

void chunk_encode_header(const struct chunk_header *header, char bytes[CHUNK_HEADER_SIZE]);

/* False unless the bytes have the magic and the version 1 or 2. Nothing else is checked. */
bool chunk_decode_header(const char bytes[CHUNK_HEADER_SIZE], struct chunk_header *header);
