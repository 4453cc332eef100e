#include "input/jfr/record.h"

/* NOLINTBEGIN(misc-no-recursion): `depth` is limited. */
static void skip_field(struct jfr_file *file, const struct declared_field *field, struct cursor *cursor, int depth);

static void skip_fields(struct jfr_file *file, const struct declared_type *type, struct cursor *cursor, int depth) {
    if (depth > JFR_MAX_NESTING) {
        jfr_file_refuse(file, "values that are nested deeper", JFR_MAX_NESTING, " levels");
        cursor_fail(cursor);
    }
    for (size_t i = 0; i < type->field_count && !cursor->failed; i++) {
        const struct declared_field *field = &type->fields[i];
        if (field->encoding == ENCODING_NUMBER && !field->is_array)
            cursor_number(cursor);
        else
            skip_field(file, field, cursor, depth);
    }
}

/* Every value takes at least a byte, so the work follows the file's size. */
static void skip_value(struct jfr_file *file, enum encoding encoding, const struct declared_type *type,
                       struct cursor *cursor, int depth) {
    switch (encoding) {
    case ENCODING_NUMBER:
        cursor_number(cursor);
        break;
    case ENCODING_BYTE:
        cursor_skip(cursor, 1);
        break;
    case ENCODING_FLOAT:
        cursor_skip(cursor, 4);
        break;
    case ENCODING_DOUBLE:
        cursor_skip(cursor, 8);
        break;
    case ENCODING_STRING:
        cursor_skip_text(cursor);
        break;
    case ENCODING_FIELDS:
        skip_fields(file, type, cursor, depth + 1);
        break;
    case ENCODING_NONE:
        cursor_fail(cursor);
    }
}

static void skip_field(struct jfr_file *file, const struct declared_field *field, struct cursor *cursor, int depth) {
    uint64_t count = field->is_array ? cursor_number(cursor) : 1;
    if (field->encoding == ENCODING_FIELDS && field->type->is_numbers && depth < JFR_MAX_NESTING &&
        count <= UINT32_MAX) {
        cursor_skip_numbers(cursor, count * field->type->field_count);
        return;
    }
    for (; count > 0 && !cursor->failed; count--)
        skip_value(file, field->encoding, field->type, cursor, depth);
}
/* NOLINTEND(misc-no-recursion) */

void record_skip(struct jfr_file *file, const struct declared_type *type, struct cursor *cursor) {
    skip_value(file, type->encoding, type, cursor, 0);
}

static bool read_fields(struct jfr_file *file, const struct declared_type *type, struct cursor *cursor,
                        struct jfr_record *record, bool skips_last) {
    record->type = type;
    record->bytes = *cursor;
    record->values[0] = 0;
    if (type->encoding != ENCODING_FIELDS)
        cursor_fail(cursor);
    for (size_t i = 0; i < type->field_count && !cursor->failed; i++) {
        const struct declared_field *field = &type->fields[i];
        uint64_t value;
        if (field->encoding == ENCODING_NUMBER && !field->is_array) {
            value = cursor_number(cursor);
        } else if (field->encoding == ENCODING_BYTE && !field->is_array) {
            value = cursor_byte(cursor);
        } else {
            value = (uint64_t)(cursor->at - record->bytes.at);
            if (skips_last || i + 1 < type->field_count)
                skip_field(file, field, cursor, 1);
        }
        if (i < JFR_MAX_READ_FIELDS)
            record->values[i + 1] = value;
    }
    return !cursor->failed;
}

bool record_read(struct jfr_file *file, const struct declared_type *type, struct cursor *cursor,
                 struct jfr_record *record) {
    return read_fields(file, type, cursor, record, true);
}

bool record_read_again(struct jfr_file *file, const struct declared_type *type, struct cursor cursor,
                       struct jfr_record *record) {
    return read_fields(file, type, &cursor, record, false);
}
