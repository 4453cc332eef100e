#include "output/collapsed.h"

#include <inttypes.h>

#include "formats/collapsed.h"
#include "profile/traces.h"

static void append_thread(struct buffer *out, const struct view *view, const struct view_name *name) {
    struct text text = view_text(view, name->text);
    struct text copy = text;
    buffer_append_byte(out, '[');
    if (name->tid != 0) {
        text_append_escaped(out, text, ";");
        buffer_printf(out, "%stid=%d", text.length > 0 ? " " : "", name->tid);
    } else if (collapsed_is_marker(text)) {
        buffer_printf(out, "\\x%02x", text.bytes[0]);
        text_append_escaped(out, text_from(text, 1), ";");
    } else {
        /* A name that itself ends in " tid=7" must not pass for another name on thread 7. */
        text_append_escaped(out, text, collapsed_cut_tid(&copy) ? ";=" : ";");
    }
    buffer_append_byte(out, ']');
}

/* Flame graph tools know the semicolons of a Java descriptor as bars. */
static void append_frame(struct buffer *out, struct text text, bool is_java) {
    while (is_java && memchr(text.bytes, ';', text.length)) {
        text_append_escaped(out, text_cut(&text, ';'), "");
        buffer_append_byte(out, '|');
    }
    text_append_escaped(out, text, ";");
}

/* Frames recur on many lines, so each is escaped once. */
struct escaped_frames {
    struct buffer bytes;
    struct extent {
        size_t start;
        size_t length;
    } * by_text;
};

static bool escape_frames(struct escaped_frames *escaped, const struct view *view) {
    escaped->by_text = calloc(interner_count(&view->texts), sizeof *escaped->by_text);
    if (!escaped->by_text)
        return false;
    for (uint32_t frame = 0; frame < interner_count(&view->profile->frames); frame++) {
        struct extent *extent = &escaped->by_text[view->frame_texts[frame]];
        if (extent->length > 0)
            continue;
        uint32_t kind = profile_function(view->profile, profile_frame(view->profile, frame)->function)->kind;
        extent->start = escaped->bytes.length;
        append_frame(&escaped->bytes, view_text(view, view->frame_texts[frame]), kind == FUNCTION_JAVA);
        extent->length = escaped->bytes.length - extent->start;
    }
    return !escaped->bytes.failed;
}

static void append_line(struct buffer *out, const struct view *view, const struct trace *trace,
                        const struct escaped_frames *escaped) {
    if (trace->name != NO_ID)
        append_thread(out, view, &view->names.items[trace->name]);
    else if (trace->depth == 0)
        buffer_append_string(out, marker_name(MARKER_NO_FRAMES));
    for (size_t i = 0; i < trace->depth; i++) {
        struct extent extent = escaped->by_text[trace->frames[i]];
        if (i > 0 || trace->name != NO_ID)
            buffer_append_byte(out, ';');
        buffer_append(out, buffer_string(&escaped->bytes) + extent.start, extent.length);
    }
    buffer_printf(out, " %" PRIu64 "\n", view_value(view, trace->sum));
}

bool collapsed_write(const struct view *view, struct buffer *out) {
    struct traces traces;
    struct escaped_frames escaped = {0};
    bool ok = traces_collect(&traces, view);
    if (ok)
        ok = escape_frames(&escaped, view);
    for (size_t i = 0; ok && i < traces.list.count; i++)
        append_line(out, view, &traces.list.items[i], &escaped);
    traces_free(&traces);
    buffer_free(&escaped.bytes);
    free(escaped.by_text);
    return ok;
}
