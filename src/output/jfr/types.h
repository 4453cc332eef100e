/* The declaration of each JFR type, as constant data for schema.c and the encoder. */
#pragma once

#include "output/jfr/schema.h"

enum jfr_unit {
    UNIT_NONE,
    UNIT_TICKS,
    UNIT_EPOCH_MS,
    UNIT_TICK_SPAN,
    UNIT_MS_SPAN,
    UNIT_BYTES,
};

/* What the encoder puts into a field of a sample, after the first, which is its time. */
enum jfr_content {
    CONTENT_ZERO,
    CONTENT_VALUE,
    CONTENT_THREAD,
    CONTENT_STACK,
    CONTENT_STATE,
    CONTENT_COUNT, /* with this field, successive equal samples of a thread become one event */
    CONTENT_TIME_SPAN,
};

struct jfr_field {
    const char *name;
    enum jfr_type type;
    const char *label;
    enum jfr_unit unit;
    bool is_array;
    enum jfr_content content;
};

enum {
    JFR_MAX_FIELDS = 12
};

struct jfr_declaration {
    const char *name; /* NULL for an id that is no type */
    const char *label;
    const char *category; /* of an event */
    const char *description;
    bool is_simple;                          /* readers show it as its one field */
    struct jfr_field fields[JFR_MAX_FIELDS]; /* up to the first without a name; JFR_COUNTERS adds the counters */
};

extern const struct jfr_declaration jfr_declarations[JFR_PLAIN_SAMPLE + 1];

static inline const struct jfr_declaration *jfr_declaration_of(enum jfr_type type) {
    return &jfr_declarations[MIN(type, JFR_PLAIN_SAMPLE)];
}
