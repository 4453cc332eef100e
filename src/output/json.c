#include "output/json.h"

#include <inttypes.h>

static void begin_value(struct buffer *out, const char *key) {
    if (out->length > 0 && !strchr("[{\n", out->bytes[out->length - 1]))
        buffer_append_byte(out, ',');
    if (key)
        buffer_printf(out, "\"%s\":", key);
}

void json_constant(struct buffer *out, const char *key, const char *json) {
    begin_value(out, key);
    buffer_append_string(out, json);
}

void json_begin_object(struct buffer *out, const char *key) {
    json_constant(out, key, "{");
}

void json_end_object(struct buffer *out) {
    buffer_append_byte(out, '}');
}

void json_begin_array(struct buffer *out, const char *key) {
    json_constant(out, key, "[");
}

void json_end_array(struct buffer *out) {
    buffer_append_byte(out, ']');
}

void json_integer(struct buffer *out, const char *key, int64_t number) {
    begin_value(out, key);
    buffer_printf(out, "%" PRId64, number);
}

void json_flag(struct buffer *out, const char *key, bool flag) {
    json_constant(out, key, flag ? "true" : "false");
}

void json_text(struct buffer *out, const char *key, struct text text) {
    begin_value(out, key);
    text_append_json(out, text);
}

void json_string(struct buffer *out, const char *key, const char *string) {
    json_text(out, key, text_of(string ? string : ""));
}

void json_thousandths(struct buffer *out, const char *key, int64_t thousandths) {
    json_integer(out, key, thousandths / 1000);
    int digits = 3;
    int fraction = (int)(thousandths % 1000);
    for (; fraction > 0 && fraction % 10 == 0; fraction /= 10)
        digits--;
    if (fraction > 0)
        buffer_printf(out, ".%0*d", digits, fraction);
}

void json_new_line(struct buffer *out) {
    json_constant(out, NULL, "\n");
}
