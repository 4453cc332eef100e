/* Appends JFR's compressed numbers, strings and events. The caller checks `failed`. Not for the handler. */
#pragma once

#include "base/text.h"
#include "formats/jfr_chunk.h"

/* A negative `long` is passed as it is, a negative `int` as uint32_t. */
void wire_number(struct buffer *out, uint64_t value);

/* A number in exactly `size` bytes, which must be enough. */
void wire_wide_number(struct buffer *out, uint64_t value, size_t size);
void wire_text(struct buffer *out, struct text text);

/* Always as UTF-8, even when empty: the converter accepts nothing else in the symbol pool. */
void wire_symbol(struct buffer *out, struct text text);

/* NULL becomes null. */
void wire_string(struct buffer *out, const char *string);

/* The fields after an event's time go between these two. The second takes what the first gave, and sets the size. */
size_t wire_begin_event(struct buffer *out, uint64_t type, int64_t ticks);
void wire_end_event(struct buffer *out, size_t start);
