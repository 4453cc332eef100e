#include "output/jfr/lifetimes.h"

#include "base/hash.h"
#include "output/jfr/wire.h"

enum progress {
    WROTE_NOTHING,
    WROTE_START,
    WROTE_END,
};

static uint64_t identity_of(const struct profile_thread *thread) {
    const int64_t identity[] = {thread->tid, thread->start};
    return hash_bytes(identity, sizeof identity) >> 1;
}

static void append_event(struct buffer *out, enum jfr_type type, int64_t ticks, uint64_t key, bool is_exact) {
    size_t event = wire_begin_event(out, type, ticks);
    wire_number(out, key);
    wire_number(out, key);
    wire_number(out, is_exact);
    if (type == JFR_THREAD_START) {
        wire_number(out, 0); /* no stack */
        wire_number(out, 0); /* no parent */
    }
    wire_end_event(out, event);
}

void lifetimes_append(struct lifetimes *lifetimes, struct thread_pool *threads, struct profile *profile,
                      int64_t file_start, struct buffer *out) {
    while (lifetimes->progress.count < profile->threads.count) {
        const struct profile_thread *thread = &profile->threads.items[lifetimes->progress.count];
        const uint64_t *carried = map_find(&lifetimes->carried, identity_of(thread));
        if (!ARRAY_PUSH(&lifetimes->progress, carried ? (uint8_t)*carried : WROTE_NOTHING)) {
            out->failed = true;
            return;
        }
    }
    lifetimes->live_count = 0;
    for (uint32_t id = PROFILE_OVERFLOW + 1; id < profile->threads.count; id++) {
        struct profile_thread thread = profile->threads.items[id];
        uint8_t *progress = &lifetimes->progress.items[id];
        lifetimes->live_count += thread.end == 0;
        if (*progress >= (thread.end == 0 ? WROTE_START : WROTE_END))
            continue;
        /* Without a tid it only stands for other threads. A start after the profile's end belongs to the next. */
        if (thread.tid == 0 || (profile->info.end != 0 && thread.start > profile->info.end))
            continue;
        uint64_t key = thread_pool_first_key(threads, profile, id);
        if (*progress == WROTE_NOTHING)
            append_event(out, thread.start < file_start ? JFR_THREAD_RUNNING : JFR_THREAD_START,
                         MAX(thread.start, file_start) - threads->origin, key, thread.start_exact);
        if (thread.end != 0)
            append_event(out, JFR_THREAD_END, thread.end - threads->origin, key, thread.end_exact);
        *progress = thread.end == 0 ? WROTE_START : WROTE_END;
    }
}

bool lifetimes_end_profile(struct lifetimes *lifetimes, const struct profile *profile) {
    map_free(&lifetimes->carried);
    bool ok = true;
    for (size_t id = PROFILE_OVERFLOW + 1; ok && id < lifetimes->progress.count; id++)
        ok = map_put(&lifetimes->carried, identity_of(&profile->threads.items[id]), lifetimes->progress.items[id]);
    lifetimes->progress.count = 0;
    return ok;
}

void lifetimes_free(struct lifetimes *lifetimes) {
    ARRAY_FREE(&lifetimes->progress);
    map_free(&lifetimes->carried);
}
