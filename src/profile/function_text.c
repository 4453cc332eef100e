#include "profile/function_text.h"

#include <ctype.h>

/* A kernel frame's mark is only ever read, from async-profiler's files. */
static const char *const annotations[FRAME_TYPE_COUNT] = {
    [FRAME_INTERPRETED] = "_[0]", [FRAME_C1] = "_[1]",     [FRAME_COMPILED] = "_[j]",
    [FRAME_INLINED] = "_[i]",     [FRAME_NATIVE] = "_[k]", [FRAME_CPP] = "",
};

/* Where a hidden class's own number begins, else the end. JDKs write /1234, /0x12ab, .0x12ab or +0x12ab. */
static size_t hidden_suffix(struct text class) {
    for (size_t i = class.length; i-- > 1;)
        if (class.bytes[i - 1] == '/' || class.bytes[i - 1] == '.' || class.bytes[i - 1] == '+')
            return isdigit((uint8_t) class.bytes[i]) ? i - 1 : class.length;
    return class.length;
}

/* Before JDK 21 a lambda's class also has a serial number. */
static size_t lambda_serial(struct text class) {
    size_t end = class.length;
    while (end > 0 && isdigit((uint8_t) class.bytes[end - 1]))
        end--;
    return text_ends_with((struct text){class.bytes, end}, "$$Lambda$") ? end - 1 : class.length;
}

static void append_class(struct buffer *out, struct text class, const struct options *options) {
    struct text name = {class.bytes, hidden_suffix(class)};
    struct text suffix = text_from(class, name.length);
    if (options->norm)
        name.length = lambda_serial(name);
    if (options->simple) {
        size_t start = name.length;
        while (start > 0 && name.bytes[start - 1] != '/' && name.bytes[start - 1] != '.')
            start--;
        name = text_from(name, start);
    }
    size_t start = out->length;
    text_append(out, name);
    for (size_t i = start; options->dot && i < out->length; i++)
        if (out->bytes[i] == '/')
            out->bytes[i] = '.';
    if (!options->norm)
        text_append(out, suffix);
}

void function_append_text(struct buffer *out, const struct profile *profile, uint32_t id,
                          const struct options *options) {
    const struct function *function = profile_function(profile, id);
    struct text holder = profile_text(profile, function->holder);
    struct text name = profile_text(profile, function->name);
    if (function->kind == FUNCTION_NATIVE && name.length == 0) {
        text_append(out, holder.length > 0 ? holder : text_of(marker_name(MARKER_UNKNOWN)));
        return;
    }
    if (holder.length > 0 && function->kind != FUNCTION_NATIVE) {
        append_class(out, holder, options);
        buffer_append_byte(out, '.');
    } else if (holder.length > 0 && options->lib) {
        text_append(out, holder);
        buffer_append_byte(out, '`');
    }
    text_append(out, name);
    if (options->sig && function->kind != FUNCTION_VERBATIM)
        text_append(out, profile_text(profile, function->signature));
}

struct text frame_annotation(const struct profile *profile, uint32_t id, const struct options *options) {
    const struct frame *frame = profile_frame(profile, id);
    const struct function *function = profile_function(profile, frame->function);
    if (function->kind == FUNCTION_VERBATIM)
        return profile_text(profile, function->signature);
    bool is_marked = options->ann && function->kind == FUNCTION_JAVA && frame->type != FRAME_NATIVE;
    return text_of(is_marked ? annotations[frame->type] : "");
}

int frame_type_of_annotation(struct text text) {
    for (int type = 0; type < FRAME_TYPE_COUNT; type++)
        if (annotations[type][0] && text_ends_with(text, annotations[type]))
            return type;
    return -1;
}
