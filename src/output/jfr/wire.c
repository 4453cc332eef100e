#include "output/jfr/wire.h"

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
