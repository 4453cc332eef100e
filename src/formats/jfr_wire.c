#include "formats/jfr_wire.h"

enum string_encoding {
    STRING_NULL,
    STRING_EMPTY,
    STRING_POOLED,
    STRING_UTF8,
    STRING_UTF16,
    STRING_LATIN1,
};

/* Seven bits a byte, the lowest first. A ninth byte holds all of the last eight. */
static size_t encode(uint64_t value, size_t least_size, uint8_t bytes[WIRE_MAX_NUMBER_SIZE]) {
    size_t size = 0;
    for (; size < WIRE_MAX_NUMBER_SIZE - 1 && (value >= 0x80 || size + 1 < least_size); value >>= 7)
        bytes[size++] = (uint8_t)(value | 0x80);
    bytes[size++] = (uint8_t)value;
    return size;
}

void wire_wide_number(struct buffer *out, uint64_t value, size_t size) {
    uint8_t bytes[WIRE_MAX_NUMBER_SIZE];
    buffer_append(out, bytes, encode(value, size, bytes));
}

void wire_number(struct buffer *out, uint64_t value) {
    wire_wide_number(out, value, 1);
}

static void append_utf16(struct buffer *out, struct text text, size_t unit_count) {
    wire_number(out, STRING_UTF16);
    wire_number(out, unit_count);
    for (size_t at = 0; at < text.length;) {
        int32_t point = text_next(text, &at);
        if (point > 0xffff) {
            wire_number(out, 0xd800 + ((point - 0x10000) >> 10));
            wire_number(out, 0xdc00 + (point & 0x3ff));
        } else {
            wire_number(out, point == TEXT_INVALID ? 0xfffd : point);
        }
    }
}

void wire_symbol(struct buffer *out, struct text text) {
    wire_number(out, STRING_UTF8);
    wire_number(out, text.length);
    buffer_append(out, text.bytes, text.length);
}

void wire_text(struct buffer *out, struct text text) {
    if (text.length == 0) {
        wire_number(out, STRING_EMPTY);
        return;
    }
    /* Half a surrogate pair, whose first byte is 0xed, would not survive Java's UTF-8 decoder. */
    if (memchr(text.bytes, 0xed, text.length)) {
        bool has_surrogate = false;
        size_t unit_count = 0;
        for (size_t at = 0; at < text.length;) {
            int32_t point = text_next(text, &at);
            has_surrogate |= point >= 0xd800 && point <= 0xdfff;
            unit_count += point > 0xffff ? 2 : 1;
        }
        if (has_surrogate) {
            append_utf16(out, text, unit_count);
            return;
        }
    }
    wire_symbol(out, text);
}

void wire_string(struct buffer *out, const char *string) {
    if (string)
        wire_text(out, text_of(string));
    else
        wire_number(out, STRING_NULL);
}

size_t wire_begin_event(struct buffer *out, uint64_t type, int64_t ticks) {
    size_t start = out->length;
    buffer_append_byte(out, 0);
    wire_number(out, type);
    wire_number(out, ticks);
    return start;
}

void wire_end_event(struct buffer *out, size_t start) {
    if (out->failed)
        return;
    size_t body = out->length - start - 1;
    uint8_t bytes[WIRE_MAX_NUMBER_SIZE];
    size_t width = 1; /* the size counts its own bytes */
    while (encode(body + width, width, bytes) > width)
        width++;
    if (width > 1) {
        buffer_append(out, bytes, width - 1);
        if (out->failed)
            return;
        memmove(out->bytes + start + width, out->bytes + start + 1, body);
    }
    memcpy(out->bytes + start, bytes, width);
}

uint64_t cursor_below(struct cursor *cursor, uint64_t bound) {
    uint64_t value = cursor_number(cursor);
    if (value >= bound)
        cursor_fail(cursor);
    return cursor->failed ? 0 : value;
}

static void read_utf16(struct cursor *cursor, size_t count, struct buffer *out) {
    uint16_t pair[2];
    size_t held = 0;
    while (count-- > 0 && !cursor->failed) {
        pair[held++] = (uint16_t)cursor_number(cursor);
        bool starts_pair = (pair[held - 1] & 0xfc00) == 0xd800;
        text_append_utf16(out, pair, held - starts_pair);
        pair[0] = pair[held - 1];
        held = starts_pair;
    }
    text_append_utf16(out, pair, held);
}

/* Leaves the cursor at the characters, whose number it gives. */
static uint64_t begin_text(struct cursor *cursor, enum string_encoding *encoding) {
    *encoding = (enum string_encoding)cursor_below(cursor, STRING_LATIN1 + 1);
    if (*encoding == STRING_POOLED)
        cursor_number(cursor);
    if (*encoding < STRING_UTF8)
        return 0;
    uint64_t length = cursor_number(cursor);
    if (length > (size_t)(cursor->end - cursor->at))
        cursor_fail(cursor);
    return cursor->failed ? 0 : length;
}

void cursor_text(struct cursor *cursor, struct buffer *out) {
    buffer_clear(out);
    enum string_encoding encoding;
    uint64_t length = begin_text(cursor, &encoding);
    if (encoding == STRING_UTF16) {
        read_utf16(cursor, length, out);
        return;
    }
    if (encoding == STRING_LATIN1)
        text_append_latin1(out, cursor->at, length);
    else
        buffer_append(out, cursor->at, length);
    cursor->at += length;
}

void cursor_skip_text(struct cursor *cursor) {
    enum string_encoding encoding;
    uint64_t length = begin_text(cursor, &encoding);
    if (encoding != STRING_UTF16)
        cursor->at += length;
    for (; encoding == STRING_UTF16 && length > 0; length--)
        cursor_number(cursor);
}

bool cursor_is_pooled_text(struct cursor cursor, uint64_t *key) {
    if (cursor_byte(&cursor) != STRING_POOLED)
        return false;
    *key = cursor_number(&cursor);
    return true;
}
