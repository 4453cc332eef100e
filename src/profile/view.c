#include "profile/view.h"

#include "base/glob.h"
#include "base/map.h"
#include "profile/function_text.h"
#include "profile/naming.h"

/* Which lists of patterns something matches. */
#define INCLUDED 1
#define EXCLUDED 2

/* What is needed only while the view opens. */
struct builder {
    struct view *view;
    struct naming *naming;
    struct buffer text;
    struct map name_of_key;
    uint8_t *label_matches;
    uint8_t *frame_matches;
    bool failed; /* memory ran out, so some ids of texts are not valid */
};

static uint32_t add_text(struct builder *builder, struct text text) {
    uint32_t id = interner_add(&builder->view->texts, text.bytes, text.length);
    builder->failed |= id == NO_ID || builder->text.failed;
    return id;
}

static bool any_matches(const struct option_list *patterns, struct text text) {
    for (int i = 0; i < patterns->count; i++)
        if (glob_matches(text_of(patterns->items[i]), text, false))
            return true;
    return false;
}

static uint8_t matches(const struct options *options, struct text text) {
    return (any_matches(&options->include, text) ? INCLUDED : 0) |
           (any_matches(&options->exclude, text) ? EXCLUDED : 0);
}

static bool add_label(struct builder *builder, uint32_t label) {
    struct view *view = builder->view;
    struct shown_name shown;
    if (!naming_show(builder->naming, view->profile, label, &shown))
        return false;
    struct view_name name = {.text = add_text(builder, shown.text),
                             .tid = shown.tid,
                             .origin = shown.origin,
                             .is_grouped = shown.is_grouped,
                             .is_virtual = profile_label(view->profile, label)->is_virtual};
    view->labels[label] =
        (struct view_label){.ungrouped = add_text(builder, shown.ungrouped), .is_grouped = shown.is_grouped};
    if (builder->failed)
        return false;

    /* Lines without a thread must stay apart from the empty name, which no tid is needed for. */
    uint64_t key = (uint64_t)name.text << 32 | (view_name_is_absent(view, &name) ? UINT32_MAX : (uint32_t)name.tid);
    const uint64_t *known = map_find(&builder->name_of_key, key);
    view->labels[label].name = (uint32_t)(known ? *known : view->names.count);
    if (known)
        return true;
    if (!map_put(&builder->name_of_key, key, view->names.count))
        return false;
    return ARRAY_PUSH(&view->names, name);
}

static bool add_thread_texts(struct builder *builder) {
    struct view *view = builder->view;
    const struct profile *profile = view->profile;
    for (size_t thread = 0; thread < profile->threads.count; thread++) {
        struct text name = profile_text(profile, profile->threads.items[thread].first_name);
        if (!naming_group(builder->naming, &name))
            return false;
        view->thread_texts[thread] = add_text(builder, name);
    }
    for (uint32_t id = 0; id < interner_count(&profile->labels); id++) {
        const struct label *label = profile_label(profile, id);
        if (!label->is_virtual && label->name == profile->threads.items[label->thread].first_name)
            view->thread_texts[label->thread] = view->names.items[view->labels[id].name].text;
    }
    return !builder->failed;
}

static void add_frame_texts(struct builder *builder) {
    struct view *view = builder->view;
    const struct profile *profile = view->profile;
    for (uint32_t function = 0; function < interner_count(&profile->functions); function++) {
        buffer_clear(&builder->text);
        function_append_text(&builder->text, profile, function, view->options);
        view->function_texts[function] = add_text(builder, text_of_buffer(&builder->text));
    }
    for (uint32_t frame = 0; !builder->failed && frame < interner_count(&profile->frames); frame++) {
        buffer_clear(&builder->text);
        text_append(&builder->text, view_text(view, view->function_texts[profile_frame(profile, frame)->function]));
        text_append(&builder->text, frame_annotation(profile, frame, view->options));
        view->frame_texts[frame] = add_text(builder, text_of_buffer(&builder->text));
    }
}

static bool add_texts(struct builder *builder) {
    struct view *view = builder->view;
    const struct profile *profile = view->profile;
    bool has_names = false;
    bool has_grouped = false;
    for (uint32_t label = 0; label < interner_count(&profile->labels); label++) {
        if (!add_label(builder, label))
            return false;
        has_names |= profile_label(profile, label)->origin != ORIGIN_PLACEHOLDER;
        has_grouped |= view->labels[label].is_grouped;
    }
    view->groups_missed = has_names && !has_grouped && naming_has_groups(builder->naming);
    add_frame_texts(builder);
    return add_thread_texts(builder);
}

/* A pattern may be written for the name before or after grouping, or copied from a collapsed line. */
static bool match_label(struct builder *builder, uint32_t label) {
    const struct view *view = builder->view;
    struct view_label shown = view->labels[label];
    if (view_name_is_absent(view, &view->names.items[shown.name]))
        return true;
    buffer_clear(&builder->text);
    buffer_append_byte(&builder->text, '[');
    view_append_name(view, shown.name, &builder->text);
    buffer_append_byte(&builder->text, ']');
    builder->label_matches[label] = matches(view->options, view_text(view, shown.ungrouped)) |
                                    matches(view->options, view_text(view, view->names.items[shown.name].text)) |
                                    matches(view->options, text_of_buffer(&builder->text));
    return !builder->text.failed;
}

/* A pattern may be written for the frame as it is shown, or for its full name with slashes or dots. */
static bool match_frame(struct builder *builder, uint32_t frame) {
    static const struct options with_slashes = {.dot = false};
    static const struct options with_dots = {.dot = true};
    const struct view *view = builder->view;
    uint32_t function = profile_frame(view->profile, frame)->function;
    builder->frame_matches[frame] = matches(view->options, view_text(view, view->frame_texts[frame])) |
                                    matches(view->options, view_text(view, view->function_texts[function]));
    for (int dots = 0; dots <= 1; dots++) {
        buffer_clear(&builder->text);
        function_append_text(&builder->text, view->profile, function, dots ? &with_dots : &with_slashes);
        if (builder->text.failed)
            return false;
        builder->frame_matches[frame] |= matches(view->options, text_of_buffer(&builder->text));
    }
    return true;
}

static bool apply_patterns(struct builder *builder) {
    const struct view *view = builder->view;
    const struct profile *profile = view->profile;
    builder->label_matches = calloc(interner_count(&profile->labels), 1);
    builder->frame_matches = calloc(interner_count(&profile->frames), 1);
    bool ok = builder->label_matches && builder->frame_matches;
    for (uint32_t label = 0; ok && label < interner_count(&profile->labels); label++)
        ok = match_label(builder, label);
    for (uint32_t frame = 0; ok && frame < interner_count(&profile->frames); frame++)
        ok = match_frame(builder, frame);
    for (uint32_t id = 0; ok && id < interner_count(&profile->tallies); id++) {
        struct stack stack = profile_stack(profile, profile_tally(profile, id)->stack);
        unsigned found = builder->label_matches[profile_tally(profile, id)->label];
        for (size_t i = 0; i < stack.depth; i++)
            found |= builder->frame_matches[stack.frames[i]];
        view->is_left_out[id] = found & EXCLUDED || (!(found & INCLUDED) && view->options->include.count > 0);
    }
    return ok;
}

void view_show_event(struct view *view, enum event event) {
    view->event = event;
    view->total = (struct tally_sum){0};
    view->left_out = 0;
    for (size_t i = 0; i < view->names.count; i++)
        view->names.items[i].total = (struct tally_sum){0};
    for (uint32_t id = 0; id < interner_count(&view->profile->tallies); id++) {
        struct tally_sum sum = view->profile->tally_sums.items[id];
        if (view_keeps(view, id)) {
            tally_sum_add(&view->total, sum);
            tally_sum_add(&view->names.items[view_name_of_tally(view, id)].total, sum);
        } else if (profile_tally(view->profile, id)->event == event) {
            view->left_out += sum.count;
        }
    }
}

static bool build(struct builder *builder) {
    struct view *view = builder->view;
    const struct profile *profile = view->profile;
    view->labels = calloc(interner_count(&profile->labels), sizeof *view->labels);
    view->thread_texts = calloc(profile->threads.count, sizeof *view->thread_texts);
    view->function_texts = calloc(interner_count(&profile->functions), sizeof *view->function_texts);
    view->frame_texts = calloc(interner_count(&profile->frames), sizeof *view->frame_texts);
    view->is_left_out = calloc(interner_count(&profile->tallies), sizeof *view->is_left_out);
    if (!view->labels || !view->thread_texts || !view->function_texts || !view->frame_texts || !view->is_left_out)
        return false;
    if (!add_texts(builder))
        return false;
    if (view->options->include.count + view->options->exclude.count > 0 && !apply_patterns(builder))
        return false;

    const struct event_set *events = &profile->info.events;
    view->events[view->event_count++] = events->main;
    for (enum event event = 0; event < EVENT_COUNT; event++)
        if (events->of[event].is_on && event != events->main)
            view->events[view->event_count++] = event;
    view_show_event(view, events->main);
    return true;
}

bool view_open(struct view *view, const struct profile *profile, const struct options *options, struct error *error) {
    *view = (struct view){.profile = profile, .options = options};
    struct builder builder = {.view = view, .naming = naming_new(options, error)};
    if (!builder.naming)
        return false;
    bool ok = build(&builder);
    naming_free(builder.naming);
    buffer_free(&builder.text);
    map_free(&builder.name_of_key);
    free(builder.label_matches);
    free(builder.frame_matches);
    if (ok)
        return true;
    view_close(view);
    return error_no_memory(error);
}

void view_close(struct view *view) {
    interner_free(&view->texts);
    ARRAY_FREE(&view->names);
    free(view->labels);
    free(view->thread_texts);
    free(view->function_texts);
    free(view->frame_texts);
    free(view->is_left_out);
    *view = (struct view){0};
}

void view_append_name(const struct view *view, uint32_t name, struct buffer *out) {
    const struct view_name *shown = &view->names.items[name];
    struct text text = view_text(view, shown->text);
    text_append(out, text);
    if (shown->tid != 0)
        buffer_printf(out, "%stid=%d", text.length > 0 ? " " : "", shown->tid);
}
