#include "output/jfr/schema.h"

#include <stdio.h>

#include "base/hash.h"
#include "output/jfr/types.h"
#include "output/jfr/wire.h"

#define SCHEMA_REVISION 1

/* Metadata is a tree of elements with attributes, all of whose texts are numbers in a table that precedes it. */
struct tree {
    struct interner strings;
    struct buffer elements;
};

static const struct {
    enum jfr_type annotation;
    const char *value;
} units[] = {
    [UNIT_TICKS] = {JFR_TIMESTAMP, "TICKS"},    [UNIT_EPOCH_MS] = {JFR_TIMESTAMP, "MILLISECONDS_SINCE_EPOCH"},
    [UNIT_TICK_SPAN] = {JFR_TIMESPAN, "TICKS"}, [UNIT_MS_SPAN] = {JFR_TIMESPAN, "MILLISECONDS"},
    [UNIT_BYTES] = {JFR_DATA_AMOUNT, "BYTES"},
};

static void add_string(struct tree *tree, const char *string) {
    uint32_t id = interner_add(&tree->strings, string, strlen(string));
    tree->elements.failed |= id == NO_ID;
    wire_number(&tree->elements, id);
}

/* Attributes are pairs of name and value; one with a NULL value is left out. The children follow. */
static void add_element(struct tree *tree, const char *name, const char *const attributes[][2], size_t attribute_count,
                        size_t child_count) {
    size_t present = 0;
    for (size_t i = 0; i < attribute_count; i++)
        present += attributes[i][1] != NULL;
    add_string(tree, name);
    wire_number(&tree->elements, present);
    for (size_t i = 0; i < attribute_count; i++) {
        if (attributes[i][1]) {
            add_string(tree, attributes[i][0]);
            add_string(tree, attributes[i][1]);
        }
    }
    wire_number(&tree->elements, child_count);
}

static void add_annotation(struct tree *tree, enum jfr_type type, const char *value) {
    char id[16];
    snprintf(id, sizeof id, "%d", type);
    const char *const attributes[][2] = {{"class", id}, {type == JFR_CATEGORY ? "value-0" : "value", value}};
    if (value || type == JFR_CONTENT_TYPE)
        add_element(tree, "annotation", attributes, COUNT_OF(attributes), 0);
}

static void add_field(struct tree *tree, const struct jfr_field *field) {
    char id[16];
    snprintf(id, sizeof id, "%d", field->type);
    bool is_pooled = field->type >= JFR_THREAD && field->type != JFR_STACK_FRAME;
    const char *const attributes[][2] = {{"name", field->name},
                                         {"class", id},
                                         {"constantPool", is_pooled ? "true" : NULL},
                                         {"dimension", field->is_array ? "1" : NULL}};
    add_element(tree, "field", attributes, COUNT_OF(attributes), (field->label != NULL) + (field->unit != UNIT_NONE));
    add_annotation(tree, JFR_LABEL, field->label);
    add_annotation(tree, units[field->unit].annotation, units[field->unit].value);
}

static size_t count_fields(const struct jfr_declaration *declaration) {
    size_t count = 0;
    while (count < JFR_MAX_FIELDS && declaration->fields[count].name)
        count++;
    return count;
}

static const char *super_type(enum jfr_type type) {
    if (type >= JFR_FIRST_EVENT)
        return "jdk.jfr.Event";
    return type >= JFR_LABEL && type <= JFR_DATA_AMOUNT ? "java.lang.annotation.Annotation" : NULL;
}

static void add_type(struct tree *tree, enum jfr_type type) {
    const struct jfr_declaration *declaration = &jfr_declarations[type];
    char id[16];
    snprintf(id, sizeof id, "%d", type);
    const char *const attributes[][2] = {{"name", declaration->name},
                                         {"id", id},
                                         {"superType", super_type(type)},
                                         {"simpleType", declaration->is_simple ? "true" : NULL}};
    size_t field_count = count_fields(declaration);
    size_t counter_count = type == JFR_COUNTERS ? COUNTER_COUNT : 0;
    bool is_unit = type >= JFR_TIMESTAMP && type <= JFR_DATA_AMOUNT;
    size_t annotation_count =
        (declaration->label != NULL) + (declaration->category != NULL) + (declaration->description != NULL) + is_unit;

    add_element(tree, "class", attributes, COUNT_OF(attributes), field_count + counter_count + annotation_count);
    for (size_t i = 0; i < field_count; i++)
        add_field(tree, &declaration->fields[i]);
    for (size_t i = 0; i < counter_count; i++)
        add_field(tree, &(struct jfr_field){.name = counter_info[i].name, .type = JFR_LONG});
    add_annotation(tree, JFR_LABEL, declaration->label);
    add_annotation(tree, JFR_CATEGORY, declaration->category);
    add_annotation(tree, JFR_DESCRIPTION, declaration->description);
    if (is_unit)
        add_annotation(tree, JFR_CONTENT_TYPE, NULL);
}

static void append_metadata(struct buffer *out, uint64_t id, enum jfr_type type_end, long utc_offset) {
    struct tree tree = {0};
    size_t type_count = 0;
    for (enum jfr_type type = 0; type < type_end; type++)
        type_count += jfr_declarations[type].name != NULL;
    add_element(&tree, "root", NULL, 0, 2);
    add_element(&tree, "metadata", NULL, 0, type_count);
    for (enum jfr_type type = 0; type < type_end; type++)
        if (jfr_declarations[type].name)
            add_type(&tree, type);
    char offset_ms[32];
    snprintf(offset_ms, sizeof offset_ms, "%ld", utc_offset * 1000);
    const char *const region[][2] = {{"locale", "en"}, {"gmtOffset", offset_ms}};
    add_element(&tree, "region", region, COUNT_OF(region), 0);

    size_t event = wire_begin_event(out, JFR_METADATA);
    wire_number(out, 0); /* start time */
    wire_number(out, 0); /* duration */
    wire_number(out, id);
    wire_number(out, interner_count(&tree.strings));
    for (uint32_t i = 0; i < interner_count(&tree.strings); i++)
        wire_text(out, interner_text(&tree.strings, i));
    buffer_append(out, tree.elements.bytes, tree.elements.length);
    wire_end_event(out, event);
    out->failed |= tree.elements.failed;
    interner_free(&tree.strings);
    buffer_free(&tree.elements);
}

static uint64_t mix(uint64_t hash, const char *name) {
    return hash * 31 + (name ? hash_bytes(name, strlen(name)) : 0);
}

uint64_t schema_id(void) {
    uint64_t hash = SCHEMA_REVISION;
    for (enum jfr_type type = 0; type < JFR_TYPE_COUNT; type++) {
        const struct jfr_declaration *declaration = &jfr_declarations[type];
        hash = mix(hash, declaration->name);
        for (size_t i = 0; i < count_fields(declaration); i++)
            hash = mix(hash, declaration->fields[i].name) + declaration->fields[i].type;
    }
    return hash >> 8 | 1;
}

void schema_append_metadata(struct buffer *out, long utc_offset) {
    append_metadata(out, schema_id(), JFR_TYPE_COUNT, utc_offset);
}

void schema_append_blank_metadata(struct buffer *out) {
    append_metadata(out, SCHEMA_BLANK_ID, JFR_BOOLEAN + 1, 0);
}

static void append_pool(struct buffer *out, enum jfr_type type, size_t first_key, const char *const *names,
                        size_t count) {
    wire_number(out, type);
    wire_number(out, count);
    for (size_t i = 0; i < count; i++) {
        wire_number(out, first_key + i);
        wire_string(out, names[i]);
    }
}

unsigned schema_append_fixed_pools(struct buffer *out) {
    static const char *const states[] = {"STATE_DEFAULT", "STATE_RUNNABLE", "STATE_SLEEPING"};
    static const char *const frame_types[] = {"Interpreted", "JIT compiled", "Inlined",    "Native",
                                              "C++",         "Kernel",       "C1 compiled"};
    static const char *const origins[JFR_ORIGIN_COUNT] = {
        [ORIGIN_JAVA] = "java",
        [ORIGIN_OS] = "os",
        [ORIGIN_API] = "api",
        [ORIGIN_DERIVED] = "derived",
        [ORIGIN_INHERITED] = "inherited",
        [ORIGIN_PLACEHOLDER] = "placeholder",
    };
    append_pool(out, JFR_THREAD_STATE, JFR_STATE_CPU, states, COUNT_OF(states));
    append_pool(out, JFR_FRAME_TYPE, 0, frame_types, COUNT_OF(frame_types));
    append_pool(out, JFR_NAME_ORIGIN, 0, origins, COUNT_OF(origins));
    return 3;
}
