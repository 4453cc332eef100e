/*
 * Reads JFR's compressed numbers and strings. A cursor never leaves its bytes: it sets `failed` and gives zeros.
 * Not for the handler.
 */
#pragma once

#include <endian.h>

#include "base/text.h"
#include "formats/jfr_chunk.h"

struct cursor {
    const uint8_t *at;
    const uint8_t *end;
    bool failed;
};

/* A cursor that has failed is at its end. */
static inline void cursor_fail(struct cursor *cursor) {
    cursor->at = cursor->end;
    cursor->failed = true;
}

static inline void cursor_skip(struct cursor *cursor, size_t size) {
    if (size > (size_t)(cursor->end - cursor->at))
        cursor_fail(cursor);
    else
        cursor->at += size;
}

static inline uint8_t cursor_byte(struct cursor *cursor) {
    cursor_skip(cursor, 1);
    return cursor->failed ? 0 : cursor->at[-1];
}

/* Inline, because reading a file is mostly this. */
static inline uint64_t cursor_number(struct cursor *cursor) {
    uint64_t value = 0;
    const uint8_t *at = cursor->at;
    for (unsigned shift = 0; at < cursor->end; shift += 7) {
        uint64_t byte = *at++;
        if (byte < 0x80 || shift == 7 * (WIRE_MAX_NUMBER_SIZE - 1)) {
            cursor->at = at;
            return value | byte << shift;
        }
        value |= (byte & 0x7f) << shift;
    }
    cursor_fail(cursor);
    return 0;
}

/* Eight bytes at a time: a number ends at a byte whose top bit is clear. */
static inline void cursor_skip_numbers(struct cursor *cursor, uint64_t count) {
    const uint64_t low_bits = UINT64_C(0x0101010101010101);
    while (count > 0 && !cursor->failed) {
        uint64_t word = UINT64_MAX;
        if (cursor->end - cursor->at >= 8)
            memcpy(&word, cursor->at, 8);
        uint64_t ends = ~le64toh(word) >> 7 & low_bits;
        uint64_t found = ends * low_bits >> 56;
        if (found == 0) { /* near the end, or a number of nine bytes */
            cursor_number(cursor);
            count--;
        } else if (found < count) {
            cursor->at += 8 - __builtin_clzll(ends) / 8;
            count -= found;
        } else {
            for (; count > 1; count--)
                ends &= ends - 1;
            cursor->at += __builtin_ctzll(ends) / 8 + 1;
            return;
        }
    }
}

/* Fails on a number that is not below `bound`. */
uint64_t cursor_below(struct cursor *cursor, uint64_t bound);

/* Replaces the content of `out`. Null is empty, and so is a string that stands in the constant pool. */
void cursor_text(struct cursor *cursor, struct buffer *out);
void cursor_skip_text(struct cursor *cursor);

/* Whether the string stands in the constant pool, and under which key. */
bool cursor_is_pooled_text(struct cursor cursor, uint64_t *key);
