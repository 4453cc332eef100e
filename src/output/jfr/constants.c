#include "output/jfr/constants.h"

#include "base/hash.h"
#include "output/jfr/schema.h"

static uint64_t look_up(const struct map *map, struct cursor *cursor) {
    const uint64_t *value = map_find(map, cursor_number(cursor));
    cursor->failed |= !value;
    return cursor->failed ? 0 : *value;
}

static void remember(struct constants *constants, struct map *map, uint64_t key, uint64_t value) {
    constants->out_of_memory |= !map_put(map, key, value);
}

uint32_t constants_label(const struct constants *constants, struct cursor *cursor) {
    return (uint32_t)look_up(&constants->labels, cursor);
}

uint32_t constants_stack(const struct constants *constants, struct cursor *cursor) {
    return (uint32_t)look_up(&constants->stacks, cursor);
}

int64_t constants_time(const struct constants *constants, struct cursor *cursor) {
    uint64_t ticks = cursor_number(cursor);
    uint64_t time = ticks == (uint64_t)JFR_NO_TIME ? 0 : ticks + (uint64_t)constants->origin;
    cursor->failed |= time >= CONSTANTS_TIME_LIMIT;
    return cursor->failed ? 0 : (int64_t)time;
}

static struct text read_text(struct constants *constants, struct cursor *cursor) {
    cursor_text(cursor, &constants->text);
    constants->out_of_memory |= constants->text.failed;
    return text_of_buffer(&constants->text);
}

static uint32_t find_thread(struct constants *constants, struct profile_thread thread) {
    const int64_t identity[] = {thread.tid, thread.start};
    uint64_t key = hash_bytes(identity, sizeof identity) >> 1;
    const uint64_t *known = map_find(&constants->threads, key);
    uint32_t id = known ? (uint32_t)*known : profile_add_thread(constants->profile, thread);
    if (id == PROFILE_OVERFLOW)
        return id;
    remember(constants, &constants->threads, key, id);
    if (thread.java_id != 0)
        constants->profile->threads.items[id].java_id = thread.java_id;
    return id;
}

static void read_thread(struct constants *constants, struct cursor *cursor, uint64_t key) {
    struct label label = {.name = profile_add_text(constants->profile, read_text(constants, cursor))};
    cursor_number(cursor);        /* the OS id, which `jmc` replaces */
    read_text(constants, cursor); /* the name again */
    int64_t java_id = (int64_t)cursor_below(cursor, INT64_MAX);
    cursor_number(cursor); /* the group */
    label.is_virtual = cursor_below(cursor, 2);
    label.origin = cursor_below(cursor, JFR_ORIGIN_COUNT);
    label.is_grouped = cursor_below(cursor, 2);
    label.virtual_id = label.is_virtual ? java_id : 0;
    struct profile_thread thread = {.first_name = label.name, .java_id = label.is_virtual ? 0 : java_id};
    thread.tid = (int32_t)cursor_below(cursor, INT32_MAX);
    thread.start = constants_time(constants, cursor);
    if (cursor->failed)
        return;
    label.thread = find_thread(constants, thread);
    remember(constants, &constants->labels, key, profile_add_label(constants->profile, label));
}

static void read_symbol(struct constants *constants, struct cursor *cursor, uint64_t key) {
    struct text text = read_text(constants, cursor);
    uint32_t id = interner_add(&constants->symbol_texts, text.bytes, text.length);
    if (id == NO_ID)
        constants->out_of_memory = true;
    else
        remember(constants, &constants->symbols, key, id);
}

static void read_class(struct constants *constants, struct cursor *cursor, uint64_t key) {
    cursor_number(cursor); /* the loader */
    remember(constants, &constants->classes, key, look_up(&constants->symbols, cursor));
    cursor_number(cursor); /* the package */
    cursor_number(cursor); /* modifiers */
}

/* Ids in `symbol_texts`. */
struct function_symbols {
    uint32_t holder;
    uint32_t name;
    uint32_t signature;
};

static struct function_symbols read_symbols(struct constants *constants, struct cursor *cursor,
                                            const struct map *holders) {
    struct function_symbols symbols = {.holder = (uint32_t)look_up(holders, cursor)};
    symbols.name = (uint32_t)look_up(&constants->symbols, cursor);
    symbols.signature = (uint32_t)look_up(&constants->symbols, cursor);
    return symbols;
}

static void add_function(struct constants *constants, uint64_t key, enum function_kind kind,
                         struct function_symbols symbols, bool has_signature) {
    const struct interner *texts = &constants->symbol_texts;
    remember(constants, &constants->methods, key,
             profile_add_function(constants->profile, kind, interner_text(texts, symbols.holder),
                                  interner_text(texts, symbols.name),
                                  has_signature ? interner_text(texts, symbols.signature) : text_of("")));
}

static void read_native_function(struct constants *constants, struct cursor *cursor, uint64_t key) {
    enum function_kind kind = cursor_below(cursor, FUNCTION_VERBATIM + 1);
    struct function_symbols symbols = read_symbols(constants, cursor, &constants->symbols);
    if (!cursor->failed)
        add_function(constants, key, kind, symbols, true);
}

static void read_method(struct constants *constants, struct cursor *cursor, uint64_t key) {
    struct function_symbols symbols = read_symbols(constants, cursor, &constants->classes);
    bool is_java = cursor_number(cursor) != JFR_MODIFIER_NATIVE;
    cursor_number(cursor); /* hidden */
    /* Where a method cannot say everything, a native function came first under the same key. */
    if (!cursor->failed && !map_find(&constants->methods, key))
        add_function(constants, key, is_java ? FUNCTION_JAVA : FUNCTION_NATIVE, symbols, is_java);
}

static void read_stack(struct constants *constants, struct cursor *cursor, uint64_t key) {
    cursor_number(cursor); /* truncated: the root frame says so too */
    uint64_t depth = cursor_below(cursor, (uint64_t)(cursor->end - cursor->at));
    if (!ARRAY_RESERVE(&constants->frames, depth + 1)) {
        constants->out_of_memory = true;
        return;
    }
    for (size_t i = 0; i < depth; i++) {
        struct frame frame = {.function = (uint32_t)look_up(&constants->methods, cursor)};
        frame.line = (int32_t)cursor_number(cursor);
        frame.bci = (int32_t)cursor_number(cursor);
        frame.type = (uint32_t)cursor_below(cursor, JFR_FRAME_C1 + 1);
        if (cursor->failed)
            return;
        frame.type = MIN(frame.type, FRAME_C1);
        constants->frames.items[i] = profile_add_frame(constants->profile, frame);
    }
    remember(constants, &constants->stacks, key, profile_add_stack(constants->profile, constants->frames.items, depth));
}

static void read_entry(struct constants *constants, struct cursor *cursor, uint64_t type) {
    uint64_t key = cursor_below(cursor, MAP_NO_KEY);
    switch (type) {
    case JFR_THREAD:
        read_thread(constants, cursor, key);
        break;
    case JFR_SYMBOL:
        read_symbol(constants, cursor, key);
        break;
    case JFR_CLASS:
        read_class(constants, cursor, key);
        break;
    case JFR_NATIVE_FUNCTION:
        read_native_function(constants, cursor, key);
        break;
    case JFR_METHOD:
        read_method(constants, cursor, key);
        break;
    case JFR_STACK_TRACE:
        read_stack(constants, cursor, key);
        break;
    case JFR_THREAD_STATE:
    case JFR_FRAME_TYPE:
    case JFR_NAME_ORIGIN:
        read_text(constants, cursor);
        break;
    default:
        cursor->failed = true;
    }
}

void constants_read(struct constants *constants, struct cursor *cursor) {
    for (int i = 0; i < 4; i++)
        cursor_number(cursor); /* time, duration, distance and flags */
    for (uint64_t pools = cursor_number(cursor); pools > 0 && !cursor->failed && !constants->out_of_memory; pools--) {
        uint64_t type = cursor_number(cursor);
        for (uint64_t count = cursor_number(cursor); count > 0 && !cursor->failed && !constants->out_of_memory; count--)
            read_entry(constants, cursor, type);
    }
}

void constants_end_chunk(struct constants *constants) {
    map_free(&constants->labels);
    map_free(&constants->stacks);
    map_free(&constants->symbols);
    map_free(&constants->classes);
    map_free(&constants->methods);
    interner_free(&constants->symbol_texts);
}

void constants_free(struct constants *constants) {
    constants_end_chunk(constants);
    map_free(&constants->threads);
    buffer_free(&constants->text);
    ARRAY_FREE(&constants->frames);
}
