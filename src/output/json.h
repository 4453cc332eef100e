/*
 * Appends JSON to a buffer, with the commas where they belong. `key` is a plain word of the program's, or NULL for an
 * element of an array. The text is safe inside an HTML script element. One thread at a time, not the handler.
 */
#pragma once

#include "base/text.h"

void json_begin_object(struct buffer *out, const char *key);
void json_end_object(struct buffer *out);
void json_begin_array(struct buffer *out, const char *key);
void json_end_array(struct buffer *out);

void json_integer(struct buffer *out, const char *key, int64_t number);
void json_flag(struct buffer *out, const char *key, bool flag);
void json_text(struct buffer *out, const char *key, struct text text);

/* NULL is written as an empty string. */
void json_string(struct buffer *out, const char *key, const char *string);

/* Writes `thousandths` / 1000, which must not be negative, the same in every locale. */
void json_thousandths(struct buffer *out, const char *key, int64_t thousandths);

/* Text that is JSON already: a value, or without a key also whole members. */
void json_constant(struct buffer *out, const char *key, const char *json);

/* Puts what comes next on a line of its own. */
void json_new_line(struct buffer *out);
