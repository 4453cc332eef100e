/* `traces` and `flat`, laid out as async-profiler's users know them. */
#include <inttypes.h>

#include "output/summary/figures.h"
#include "output/summary/ranking.h"
#include "output/summary/sections.h"
#include "profile/traces.h"

/* Ties keep the order of the collapsed format. */
static int compare_weights(const void *left, const void *right) {
    const struct trace *a = *(const struct trace *const *)left;
    const struct trace *b = *(const struct trace *const *)right;
    if (a->sum.value != b->sum.value)
        return a->sum.value > b->sum.value ? -1 : 1;
    return (a > b) - (a < b);
}

static void append_trace(const struct view *view, const struct trace *trace, struct buffer *name, struct buffer *out) {
    buffer_append_string(out, "\n--- ");
    if (summary_has_times(view))
        buffer_printf(out, "%" PRIu64 " ns ", trace->sum.value);
    buffer_printf(out, "(%s), %" PRIu64 " sample%s\n", figure_share(trace->sum.value, view->total.value, 2).text,
                  trace->sum.count, trace->sum.count == 1 ? "" : "s");
    for (size_t i = 0; i < trace->depth; i++) {
        buffer_printf(out, "  [%2zu] ", i);
        text_append_escaped(out, view_text(view, trace->frames[trace->depth - 1 - i]), "");
        buffer_append_byte(out, '\n');
    }
    if (trace->name != NO_ID) {
        buffer_clear(name);
        view_append_name(view, trace->name, name);
        buffer_printf(out, "  [%2zu] [", trace->depth);
        text_append_escaped(out, text_of_buffer(name), "");
        buffer_append_string(out, "]\n");
        out->failed |= name->failed;
    }
}

bool summary_write_traces(const struct view *view, struct buffer *out) {
    struct traces traces;
    struct buffer name = {0};
    bool collected = traces_collect(&traces, view);
    const void **order = calloc(traces.list.count + 1, sizeof *order);
    bool ok = collected && order;
    if (ok) {
        for (size_t i = 0; i < traces.list.count; i++)
            order[i] = &traces.list.items[i];
        qsort(order, traces.list.count, sizeof *order, compare_weights);
        for (size_t i = 0; i < MIN(traces.list.count, (size_t)view->options->traces); i++)
            append_trace(view, order[i], &name, out);
    }
    free(order);
    buffer_free(&name);
    traces_free(&traces);
    return ok;
}

bool summary_write_flat(const struct view *view, struct buffer *out) {
    struct ranking leaves;
    bool ok = ranking_build(&leaves, view, RANK_LEAVES);
    bool has_times = summary_has_times(view);
    buffer_printf(out, "\n%s  percent  samples  top\n%s  -------  -------  ---\n", has_times ? "          ns" : "",
                  has_times ? "  ----------" : "");
    for (size_t i = 0; ok && i < MIN(leaves.list.count, (size_t)view->options->flat); i++) {
        const struct rank *leaf = &leaves.list.items[i];
        if (has_times)
            buffer_printf(out, "%12" PRIu64, leaf->total.value);
        buffer_printf(out, "  %7s  %7" PRIu64 "  ", figure_share(leaf->total.value, view->total.value, 2).text,
                      leaf->total.count);
        text_append_escaped(
            out, leaf->text == NO_ID ? text_of(marker_name(MARKER_NO_FRAMES)) : view_text(view, leaf->text), "");
        buffer_append_byte(out, '\n');
    }
    ranking_free(&leaves);
    return ok;
}
