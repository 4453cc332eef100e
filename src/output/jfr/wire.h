/*
 * JFR's compressed numbers, strings and event frames, both ways. Writing appends to a buffer, whose `failed` the caller
 * checks. Reading never leaves its bytes: it sets the cursor's `failed` and gives zeros. Not for the handler.
 */
#pragma once

#include <stdint.h>

#include "base/text.h"

enum {
    WIRE_MAX_NUMBER_SIZE = 9
};

/* A negative `long` is passed as it is, a negative `int` as uint32_t. */
void wire_number(struct buffer *out, uint64_t value);

/* A number in exactly `size` bytes, which must be enough. */
void wire_wide_number(struct buffer *out, uint64_t value, size_t size);
void wire_text(struct buffer *out, struct text text);

/* Always as UTF-8, even when empty: the converter accepts nothing else in the symbol pool. */
void wire_symbol(struct buffer *out, struct text text);

/* NULL becomes null. */
void wire_string(struct buffer *out, const char *string);

/* An event's fields go between these two. The second takes what the first gave, and fills in the size. */
size_t wire_begin_event(struct buffer *out, uint64_t type);
void wire_end_event(struct buffer *out, size_t start);

struct cursor {
    const uint8_t *at;
    const uint8_t *end;
    bool failed;
};

uint64_t cursor_number(struct cursor *cursor);

/* Fails on a number that is not below `bound`. */
uint64_t cursor_below(struct cursor *cursor, uint64_t bound);

/* Replaces the content of `out`. Null is empty. */
void cursor_text(struct cursor *cursor, struct buffer *out);
