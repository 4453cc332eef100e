/* Builds small profiles from text, and renders them. */
#pragma once

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "output/output.h"
#include "unit.h"

#define INTERVAL (10 * NS_PER_MS)
#define TEXT(literal) ((struct text){literal, sizeof(literal) - 1})

static inline struct profile *new_profile(void) {
    struct profile *profile = profile_new(SIZE_MAX);
    assert_non_null(profile);
    profile->info = (struct profile_info){.pid = 7,
                                          .events.of[EVENT_CPU] = {true, "itimer", INTERVAL},
                                          .start = NS_PER_S,
                                          .end = 3 * NS_PER_S,
                                          .java_command = "App --password x"};
    return profile;
}

/* Labels with one tid share their thread. */
static inline uint32_t add_label(struct profile *profile, struct text name, int32_t tid, enum name_origin origin) {
    struct label label = {.thread = 1, .name = profile_add_text(profile, name), .origin = origin};
    while (label.thread < profile->threads.count && profile->threads.items[label.thread].tid != tid)
        label.thread++;
    if (label.thread == profile->threads.count)
        profile_add_thread(profile, (struct profile_thread){.tid = tid, .first_name = label.name, .start = NS_PER_S});
    return profile_add_label(profile, label);
}

/* A frame is [marker], library`function(parameters) or class#method(descriptor). */
static inline uint32_t add_frame(struct profile *profile, struct text spec) {
    bool is_native = memchr(spec.bytes, '`', spec.length) != NULL;
    bool is_marker = text_starts_with(spec, "[");
    struct text holder = is_marker ? text_of("") : text_cut(&spec, is_native ? '`' : '#');
    struct text rest = spec;
    struct text name = text_cut(&rest, '(');
    enum function_kind kind = is_marker ? FUNCTION_MARKER : is_native ? FUNCTION_NATIVE : FUNCTION_JAVA;
    uint32_t function = profile_add_function(profile, kind, holder, name, text_from(spec, name.length));
    return profile_add_frame(profile,
                             (struct frame){function, kind == FUNCTION_JAVA ? FRAME_COMPILED : FRAME_NATIVE, 0, 0});
}

/* Frames come root first, with spaces between them. */
static inline struct sample sample_of(struct profile *profile, uint32_t label, const char *frames, uint64_t count) {
    uint32_t ids[16];
    size_t first = COUNT_OF(ids);
    for (struct text rest = text_of(frames); rest.length > 0;)
        ids[--first] = add_frame(profile, text_cut(&rest, ' '));
    uint32_t stack = profile_add_stack(profile, ids + first, COUNT_OF(ids) - first);
    int64_t time = NS_PER_S + (int64_t)(profile->timeline.points.count + 1) * INTERVAL;
    return (struct sample){{label, stack, profile->info.events.main, STATE_RUNNING}, time, count, count * INTERVAL};
}

static inline void add_samples(struct profile *profile, uint32_t label, const char *frames, uint64_t count) {
    struct sample sample = sample_of(profile, label, frames, count);
    profile_add_sample(profile, &sample);
}

static inline void add_named(struct profile *profile, const char *name, int32_t tid, const char *frames,
                             uint64_t count) {
    add_samples(profile, add_label(profile, text_of(name), tid, ORIGIN_JAVA), frames, count);
}

/* A descriptor at the start of this content. */
static inline int file_of(struct text content) {
    int fd = memfd_create("test", 0);
    assert_int_equal(pwrite(fd, content.bytes, content.length, 0), content.length);
    return fd;
}

/* The output, or the error's message, until the next call. */
static inline const char *render(struct profile *profile, const char *option_text) {
    static struct buffer out;
    struct options options;
    struct error error;
    buffer_clear(&out);
    if (!options_parse(&options, option_text, &error) || !output_render(profile, &options, &out, &error))
        buffer_append_string(&out, error.message);
    options_free(&options);
    return buffer_string(&out);
}

static inline const char *render_with_rules(struct profile *profile, const char *option_text, struct text rules) {
    char all[256];
    int fd = file_of(rules);
    snprintf(all, sizeof all, "%s,rules=/proc/self/fd/%d", option_text, fd);
    const char *result = render(profile, all);
    close(fd);
    return result;
}

#define assert_contains(whole, part) check_contains(whole, part, __FILE__, __LINE__)

static inline void check_contains(const char *whole, const char *part, const char *file, int line) {
    if (!strstr(whole, part))
        fail_msg("%s:%d: no '%s' in:\n%s", file, line, part, whole);
}
