/*
 * One value of a declared type, such as an event or a constant, taken apart into its fields. A record borrows the
 * bytes that it was read from. Damage shows in the cursor. Not for the handler.
 */
#pragma once

#include "input/jfr/metadata.h"

struct jfr_record {
    const struct declared_type *type;
    struct cursor bytes;
    /* By position. A string, an array or a value with fields has its offset in `bytes` here. */
    uint64_t values[1 + JFR_MAX_READ_FIELDS];
};

/* Both move the cursor past the value. Nesting past the limit makes the file fail. */
bool record_read(struct jfr_file *file, const struct declared_type *type, struct cursor *cursor,
                 struct jfr_record *record);
void record_skip(struct jfr_file *file, const struct declared_type *type, struct cursor *cursor);

/* For bytes that record_skip has passed. It saves going through a last field that is long, as a stack's frames are. */
bool record_read_again(struct jfr_file *file, const struct declared_type *type, struct cursor cursor,
                       struct jfr_record *record);

/* NULL if the type lacks it. */
static inline const struct declared_field *record_field(const struct jfr_record *record, enum field_name name) {
    uint8_t position = record->type->position[name];
    return position > 0 ? &record->type->fields[position - 1] : NULL;
}

/* A number, a boolean or a key. 0 if the type lacks the field. */
static inline uint64_t record_number(const struct jfr_record *record, enum field_name name) {
    return record->values[record->type->position[name]];
}

/* The bytes of a string or an array. */
static inline struct cursor record_bytes(const struct jfr_record *record, enum field_name name) {
    return (struct cursor){record->bytes.at + record_number(record, name), record->bytes.end, false};
}
