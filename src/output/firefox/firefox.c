#include "output/firefox/firefox.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/map.h"
#include "base/version.h"
#include "output/firefox/tables.h"

enum {
    PROCESSED_VERSION = 60, /* the profiler upgrades older versions and refuses newer ones, so this stays put */
    GECKO_VERSION = 33,
    PHASE_INTERVAL = 1,
    VISIBLE_TRACKS = 20,
};

/* A real thread that has samples. Its points and spans are indexes into the profile's. */
struct track {
    uint32_t thread;
    uint32_t reuse; /* how many earlier tracks have the same tid */
    uint64_t running_ns;
    ARRAY(uint32_t) points;
    ARRAY(uint32_t) spans;
};

struct writer {
    const struct view *view;
    const struct profile *profile;
    struct buffer *out;
    struct firefox_tables tables;
    ARRAY(struct track) tracks;
    uint32_t *stack_of_tally;
    int64_t origin; /* time 0: early enough for every thread's true start */
};

static uint32_t thread_of_tally(const struct profile *profile, uint32_t tally) {
    return profile_label(profile, profile_tally(profile, tally)->label)->thread;
}

static struct track *add_track(struct writer *writer, struct map *track_of_thread, uint32_t thread) {
    const uint64_t *known = map_find(track_of_thread, thread);
    if (known)
        return &writer->tracks.items[*known];
    if (!map_put(track_of_thread, thread, writer->tracks.count) ||
        !ARRAY_PUSH(&writer->tracks, (struct track){.thread = thread}))
        return NULL;
    int64_t start = writer->profile->threads.items[thread].start;
    writer->origin = start > 0 ? MIN(writer->origin, start) : writer->origin;
    return &writer->tracks.items[writer->tracks.count - 1];
}

/* The CPU time that a point stands for. */
static uint64_t running_ns(const struct profile *profile, struct timeline_point point) {
    struct tally_sum sum = profile->tally_sums.items[point.tally];
    return tally_state(profile_tally(profile, point.tally)) == STATE_RUNNING ? sum.value / sum.count * point.count : 0;
}

static bool fill_tracks(struct writer *writer, struct map *track_of_thread, bool *label_is_kept) {
    const struct profile *profile = writer->profile;
    for (uint32_t tally = 0; tally < interner_count(&profile->tallies); tally++) {
        if (writer->view->kept[tally]) {
            writer->stack_of_tally[tally] = firefox_add_stack(&writer->tables, writer->view, tally);
            label_is_kept[profile_tally(profile, tally)->label] = true;
        }
    }
    for (uint32_t i = 0; i < profile->timeline.points.count; i++) {
        struct timeline_point point = profile->timeline.points.items[i];
        if (!writer->view->kept[point.tally])
            continue;
        struct track *track = add_track(writer, track_of_thread, thread_of_tally(profile, point.tally));
        if (!track || !ARRAY_PUSH(&track->points, i))
            return false;
        track->running_ns += running_ns(profile, point);
        writer->origin = MIN(writer->origin, point.time);
    }
    for (uint32_t i = 0; i < profile->spans.count; i++) {
        uint32_t label = profile->spans.items[i].label;
        const uint64_t *track = map_find(track_of_thread, profile_label(profile, label)->thread);
        if (track && *track < writer->tracks.count && label_is_kept[label] &&
            !ARRAY_PUSH(&writer->tracks.items[*track].spans, i))
            return false;
    }
    return true;
}

/* The profiler tells tracks apart by their tid, which the kernel reuses. */
static bool number_reused_tids(struct writer *writer) {
    struct map uses = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < writer->tracks.count; i++) {
        struct track *track = &writer->tracks.items[i];
        uint32_t tid = (uint32_t)writer->profile->threads.items[track->thread].tid;
        const uint64_t *before = map_find(&uses, tid);
        track->reuse = before ? (uint32_t)*before : 0;
        ok = map_put(&uses, tid, track->reuse + 1);
    }
    map_free(&uses);
    return ok;
}

static int compare_tracks(const void *left, const void *right) {
    const struct track *a = left;
    const struct track *b = right;
    if (a->running_ns != b->running_ns)
        return a->running_ns > b->running_ns ? -1 : 1;
    return (a->thread > b->thread) - (a->thread < b->thread);
}

static bool collect_tracks(struct writer *writer) {
    struct map track_of_thread = {0};
    bool *label_is_kept = calloc(interner_count(&writer->profile->labels), sizeof *label_is_kept);
    writer->stack_of_tally = calloc(interner_count(&writer->profile->tallies), sizeof *writer->stack_of_tally);
    bool ok = label_is_kept && writer->stack_of_tally && fill_tracks(writer, &track_of_thread, label_is_kept) &&
              number_reused_tids(writer);
    if (ok && writer->tracks.count > 0)
        qsort(writer->tracks.items, writer->tracks.count, sizeof *writer->tracks.items, compare_tracks);
    map_free(&track_of_thread);
    free(label_is_kept);
    return ok;
}

/* Whole microseconds, written from integers. */
static void append_milliseconds(struct buffer *out, const char *before, int64_t ns) {
    int64_t us = MAX(ns, 0) / NS_PER_US;
    int digits = 3;
    int64_t fraction = us % 1000;
    for (; digits > 0 && fraction % 10 == 0; digits--)
        fraction /= 10;
    buffer_printf(out, "%s%" PRId64 "%s%.*" PRId64, before, us / 1000, digits ? "." : "", digits, fraction);
}

static void append_time(const struct writer *writer, const char *before, int64_t time) {
    append_milliseconds(writer->out, before, time - writer->origin);
}

static const char *comma(size_t index) {
    return index > 0 ? "," : "";
}

static void append_samples(const struct writer *writer, const struct track *track) {
    const struct timeline_point *points = writer->profile->timeline.points.items;
    const uint32_t *ids = track->points.items;
    size_t count = track->points.count;
    struct buffer *out = writer->out;
    buffer_printf(out, ",\n\"samples\":{\"length\":%zu,\"weightType\":\"samples\",\"stack\":[", count);
    for (size_t i = 0; i < count; i++)
        buffer_printf(out, "%s%u", comma(i), writer->stack_of_tally[points[ids[i]].tally]);
    buffer_append_string(out, "],\"time\":[");
    for (size_t i = 0; i < count; i++)
        append_time(writer, comma(i), points[ids[i]].time);
    buffer_append_string(out, "],\"weight\":[");
    for (size_t i = 0; i < count; i++)
        buffer_printf(out, "%s%u", comma(i), points[ids[i]].count);
    /* Without this column a track is drawn as busy between its samples, however far apart they are. */
    buffer_append_string(out, "],\"threadCPUDelta\":[");
    for (size_t i = 0; i < count; i++) {
        uint64_t elapsed = i > 0 ? (uint64_t)(points[ids[i]].time - points[ids[i - 1]].time) : 0;
        uint64_t running = running_ns(writer->profile, points[ids[i]]);
        buffer_printf(out, "%s%" PRIu64, comma(i), MIN(running, elapsed) / NS_PER_US);
    }
    buffer_append_string(out, "]}");
}

static void append_markers(struct writer *writer, const struct track *track) {
    const struct view *view = writer->view;
    const struct span *spans = writer->profile->spans.items;
    const uint32_t *ids = track->spans.items;
    size_t count = track->spans.count;
    struct buffer *out = writer->out;
    buffer_printf(out, ",\n\"markers\":{\"length\":%zu,\"startTime\":[", count);
    for (size_t i = 0; i < count; i++)
        append_time(writer, comma(i), spans[ids[i]].start);
    buffer_append_string(out, "],\"endTime\":[");
    for (size_t i = 0; i < count; i++)
        append_time(writer, comma(i), spans[ids[i]].end);
    buffer_append_string(out, "],\"data\":[");
    for (size_t i = 0; i < count; i++) {
        const struct span *span = &spans[ids[i]];
        uint32_t text = view->names.items[view->labels[span->label].name].text;
        buffer_printf(out, "%s{\"type\":\"ThreadName\",\"name\":%u,\"bounds\":\"%s\"}", comma(i),
                      firefox_add_string(&writer->tables, text),
                      span->start_exact && span->end_exact ? "exact" : "approximate");
    }
    buffer_append_string(out, "],\"name\":[");
    for (size_t i = 0; i < count; i++)
        buffer_printf(out, "%s%u", comma(i), firefox_add_string(&writer->tables, NO_ID));
    buffer_append_string(out, "],\"phase\":[");
    for (size_t i = 0; i < count; i++)
        buffer_printf(out, "%s%d", comma(i), PHASE_INTERVAL);
    buffer_append_string(out, "],\"category\":[");
    for (size_t i = 0; i < count; i++)
        buffer_printf(out, "%s%d", comma(i), CATEGORY_NAME);
    buffer_append_string(out, "]}");
}

/* Only the main class: arguments can hold passwords. */
static void append_program(const struct writer *writer, const char *before) {
    const char *command = writer->profile->info.java_command;
    struct text rest = text_of(command && command[0] ? command : "JVM");
    buffer_append_string(writer->out, before);
    text_append_json(writer->out, text_cut(&rest, ' '));
}

static void append_track(struct writer *writer, const struct track *track) {
    const struct profile_thread *thread = &writer->profile->threads.items[track->thread];
    struct buffer *out = writer->out;
    buffer_append_string(out, "\n{\"name\":");
    struct text name = view_text(writer->view, writer->view->thread_texts[track->thread]);
    text_append_json(out, track->points.count > 0 ? name : text_of("No samples"));
    if (track->reuse == 0)
        buffer_printf(out, ",\"tid\":%d", thread->tid);
    else
        buffer_printf(out, ",\"tid\":\"%d.%u\"", thread->tid, track->reuse);
    append_program(writer, ",\"processName\":");
    buffer_printf(out,
                  ",\"pid\":\"%d\",\"processType\":\"default\",\"isMainThread\":false,\"showMarkersInTimeline\":true,"
                  "\"pausedRanges\":[],\"processStartupTime\":0,\"processShutdownTime\":null",
                  writer->profile->info.pid);
    append_time(writer, ",\"registerTime\":", thread->start);
    if (thread->end != 0)
        append_time(writer, ",\"unregisterTime\":", thread->end);
    else
        buffer_append_string(out, ",\"unregisterTime\":null");
    append_samples(writer, track);
    append_markers(writer, track);
    buffer_append_byte(out, '}');
}

static void append_categories(struct buffer *out) {
    static const struct {
        const char *name;
        const char *color;
    } categories[CATEGORY_COUNT] = {
        [FRAME_INTERPRETED] = {"Interpreted", "brown"},
        [FRAME_COMPILED] = {"Compiled", "green"},
        [FRAME_INLINED] = {"Inlined", "lightblue"},
        [FRAME_NATIVE] = {"Native", "red"},
        [FRAME_CPP] = {"C++", "yellow"},
        [FRAME_C1] = {"C1", "blue"},
        [CATEGORY_NAME] = {"Thread name", "purple"},
        [CATEGORY_WAITING] = {"Waiting", "transparent"},
        [CATEGORY_OTHER] = {"Other", "grey"}, /* the profiler needs a grey one as its default */
    };
    buffer_append_string(out, ",\n\"categories\":[");
    for (size_t i = 0; i < CATEGORY_COUNT; i++)
        buffer_printf(out, "%s{\"name\":\"%s\",\"color\":\"%s\",\"subcategories\":[\"Other\"]}", comma(i),
                      categories[i].name, categories[i].color);
    buffer_append_byte(out, ']');
}

static void append_note(struct buffer *out, const char *label, uint64_t value) {
    if (value == 0)
        return;
    buffer_append_string(out, ",{\"label\":");
    text_append_json(out, text_of(label));
    buffer_printf(out, ",\"format\":\"integer\",\"value\":%" PRIu64 "}", value);
}

static void append_notes(const struct writer *writer) {
    const struct profile *profile = writer->profile;
    struct buffer *out = writer->out;
    buffer_append_string(out, ",\n\"extra\":[{\"label\":\"tagent " TAGENT_VERSION "\",\"entries\":["
                              "{\"label\":\"event\",\"format\":\"string\",\"value\":");
    const char *variant = view_setting(writer->view).variant;
    text_append_json(out, text_of(variant ? variant : ""));
    buffer_append_byte(out, '}');
    for (int i = 0; i < COUNTER_COUNT; i++)
        append_note(out, counter_info[i].meaning, counter_info[i].is_loss ? profile->info.counters[i] : 0);
    append_note(out, "samples left out by include or exclude", writer->view->left_out);
    append_note(out, "samples missing here for lack of memory", profile->timeline.dropped);
    append_note(out, "name markers past the limit", profile->spans_dropped);
    append_note(out, "milliseconds to which sample times are rounded", (uint64_t)(profile->timeline.step / NS_PER_MS));
    buffer_append_string(out, "]}]");
}

static void append_meta(const struct writer *writer) {
    const struct profile_info *info = &writer->profile->info;
    struct buffer *out = writer->out;
    buffer_printf(out,
                  "{\"preprocessedProfileVersion\":%d,\"version\":%d,\"processType\":0,\"stackwalk\":1,"
                  "\"symbolicated\":true,\"symbolicationNotSupported\":true,\"sourceCodeIsNotOnSearchfox\":true,"
                  "\"keepProfileThreadOrder\":true,"
                  "\"sampleUnits\":{\"time\":\"ms\",\"eventDelay\":\"ms\",\"threadCPUDelta\":\"\\u00b5s\"}",
                  PROCESSED_VERSION, GECKO_VERSION);
    append_program(writer, ",\"product\":");
    append_milliseconds(out, ",\"interval\":", view_setting(writer->view).interval);
    append_milliseconds(out, ",\"startTime\":", writer->origin + info->epoch_offset);
    append_time(writer, ",\"profilingStartTime\":", info->start);
    append_time(writer, ",\"profilingEndTime\":", info->end);
    buffer_append_string(out, ",\"initialVisibleThreads\":[");
    for (size_t i = 0; i < MIN(writer->tracks.count, VISIBLE_TRACKS); i++)
        buffer_printf(out, "%s%zu", comma(i), i);
    buffer_append_string(out, "],\"initialSelectedThreads\":[0]");
    append_categories(out);
    buffer_append_string(out, ",\n\"markerSchema\":[{\"name\":\"ThreadName\",\"chartLabel\":\"{marker.data.name}\","
                              "\"tooltipLabel\":\"{marker.data.name}\",\"tableLabel\":\"{marker.data.name}\","
                              "\"display\":[\"marker-chart\",\"marker-table\",\"timeline-overview\"],"
                              "\"fields\":[{\"key\":\"name\",\"label\":\"Name\",\"format\":\"unique-string\"},"
                              "{\"key\":\"bounds\",\"label\":\"Start and end\",\"format\":\"string\"}]}]");
    append_notes(writer);
    buffer_append_byte(out, '}');
}

static bool append_profile(struct writer *writer) {
    /* The profiler refuses a profile without threads. */
    if (writer->tracks.count == 0 && !ARRAY_PUSH(&writer->tracks, (struct track){.thread = PROFILE_OVERFLOW}))
        return false;
    buffer_append_string(writer->out, "{\"meta\":");
    append_meta(writer);
    buffer_append_string(writer->out, ",\n\"libs\":[],\"threads\":[");
    for (size_t i = 0; i < writer->tracks.count; i++) {
        buffer_append_string(writer->out, comma(i));
        append_track(writer, &writer->tracks.items[i]);
    }
    buffer_append_string(writer->out, "],\n\"shared\":");
    firefox_append_tables(writer->out, &writer->tables, writer->view);
    buffer_append_string(writer->out, "}\n");
    return !writer->tables.failed;
}

bool firefox_write(const struct view *view, struct buffer *out, struct error *error) {
    struct writer writer = {.view = view, .profile = view->profile, .out = out, .origin = view->profile->info.start};
    bool ok = collect_tracks(&writer) && append_profile(&writer);
    for (size_t i = 0; i < writer.tracks.count; i++) {
        ARRAY_FREE(&writer.tracks.items[i].points);
        ARRAY_FREE(&writer.tracks.items[i].spans);
    }
    ARRAY_FREE(&writer.tracks);
    firefox_free_tables(&writer.tables);
    free(writer.stack_of_tally);
    return ok || error_no_memory(error);
}
