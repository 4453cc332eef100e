#include "input/jfr/cursor.h"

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
