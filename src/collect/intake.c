#include "collect/intake.h"

#include "base/clock.h"
#include "base/log.h"
#include "collect/poller.h"
#include "threads/inherited_names.h"
#include "threads/os_thread.h"

enum {
    NAMES_TO_SHOW = 8,
    LONGEST_NAME_SHOWN = 80
};

static const struct options *options;
static struct stack_resolver *resolver;
static uint32_t filtered_label = NO_ID;
static uint32_t stray_label = NO_ID;
static bool any_selected;
static struct interner unselected_names;

void intake_begin(const struct options *recording_options, struct stack_resolver *recording_resolver) {
    resolver = recording_resolver;
    options = recording_options;
    any_selected = false;
    interner_free(&unselected_names);
}

void intake_forget_profile(void) {
    filtered_label = stray_label = NO_ID;
}

/* A Java thread runs for a moment before its ThreadStart, under the name of its creator. */
static struct thread *java_thread_starting(const struct record *record, struct text os_name) {
    registry_lock();
    struct thread_slot *slot = thread_slot_find(record->tid);
    struct thread *thread = slot ? thread_of(slot) : NULL;
    bool is_starting = thread && thread->was_fresh && thread->seen >= record->time && inherited_names_has(os_name);
    registry_unlock();
    return is_starting ? thread : NULL;
}

/* Nothing tells of a native thread's end, so after a pause or under another name it may be a new one. */
static bool tid_was_reused(struct thread *thread, const struct record *record, struct text os_name) {
    const struct follower *follower = thread->follower;
    if (follower && record->time - follower->last_seen < 100 * NS_PER_MS &&
        text_equals(text_of_buffer(&follower->polled.text), os_name))
        return false;
    int64_t kernel_step = 10 * NS_PER_MS;
    int64_t started_after = os_thread_started_by(record->tid) - kernel_step;
    return started_after > thread->seen && started_after <= record->time;
}

static struct thread *find_thread(const struct record *record) {
    struct thread *thread = record->slot ? thread_of(record->slot) : NULL;
    if (record->name != RECORD_NAME_OS || (thread && thread->slot.vm_thread))
        return thread;
    struct raw_name raw = record_raw_name(record);
    struct text os_name = {raw.bytes, raw.size};
    struct thread *starting = java_thread_starting(record, os_name);
    if (starting)
        return starting;
    if (thread && (record->generation > 0 || !tid_was_reused(thread, record, os_name)))
        return thread;
    if (thread) {
        registry_lock();
        registry_end(thread);
        registry_unlock();
    }
    return registry_find_or_add_native(record->tid);
}

/* Samples from the moments around a Java thread's life count as its first and last. */
static int64_t time_within_life(const struct thread *thread, const struct record *record) {
    if (record->slot != &thread->slot && thread->slot.vm_thread)
        return thread->seen;
    return thread->slot.ended ? MIN(record->time, thread->end) : record->time;
}

static uint32_t marker_stack(struct profile *profile, enum marker marker) {
    uint32_t frame = profile_add_marker(profile, marker);
    return profile_add_stack(profile, &frame, 1);
}

static uint32_t find_stack(JNIEnv *jni, const struct record *record, struct follower *follower,
                           struct profile *profile) {
    uint32_t *last = &follower->last_stack[record->is_wall];
    if (!follower->is_selected) {
        *last = NO_ID;
        return marker_stack(profile, MARKER_FILTERED);
    }
    /* The stack of one task says nothing of the next. Only an idle thread is known to be where it was. */
    if (follower->renamed_since_stack[record->is_wall] && record->name != RECORD_NAME_IDLE)
        *last = NO_ID;
    follower->renamed_since_stack[record->is_wall] = false;
    if (record->stack == RECORD_STACK_RAW)
        *last = stack_resolver_resolve(resolver, jni, record_raw_stack(record), record->stack_size, profile);
    if (record->stack == RECORD_STACK_RAW || (record->stack == RECORD_STACK_LAST && *last != NO_ID))
        return *last;

    follower->thread->slot.cpu_when_asleep = 0; /* its next wall sample takes a signal */
    if (record->stack == RECORD_STACK_NO_SIGNAL)
        return marker_stack(profile, MARKER_SIGNAL_BLOCKED);
    if (record->stack != RECORD_STACK_SHED)
        return marker_stack(profile, MARKER_STACK_NOT_TAKEN);
    counter_add(COUNTER_STACKS_SHED, 1);
    return marker_stack(profile, MARKER_COLLECTOR_BEHIND);
}

static uint32_t label_without_thread(uint32_t *kept, const char *words, struct profile *profile) {
    if (*kept == NO_ID) {
        uint32_t name = profile_add_text(profile, text_of(words));
        uint32_t thread =
            profile_add_thread(profile, (struct profile_thread){.first_name = name, .start = profile->info.start});
        *kept =
            profile_add_label(profile, (struct label){.thread = thread, .name = name, .origin = ORIGIN_PLACEHOLDER});
    }
    return *kept;
}

static uint32_t find_label(struct follower *follower, struct profile *profile, int64_t time) {
    any_selected |= follower->is_selected;
    bool is_scope = follower->name.origin == ORIGIN_API && follower->differs_from_given; /* it ends without a rename */
    if (options->filter.count > 0 && !is_scope)
        follower->thread->slot.excluded_generation = follower->is_selected ? NO_GENERATION : follower->generation;
    if (!any_selected && interner_count(&unselected_names) < NAMES_TO_SHOW) {
        struct text name = text_prefix(text_of_buffer(&follower->name.text), LONGEST_NAME_SHOWN);
        interner_add(&unselected_names, name.bytes, name.length);
    }
    if (follower->is_selected || options->filtered_names)
        return follower_label(follower, time);
    return label_without_thread(&filtered_label, "other threads", profile);
}

static bool describe_sample(JNIEnv *jni, const struct record *record, struct profile *profile, struct sample *sample) {
    if (record->is_stray) {
        counter_add(COUNTER_SAMPLES_STRAY, 1);
        sample->time = record->time;
        sample->key.label = label_without_thread(&stray_label, "unknown thread", profile);
        sample->key.stack = marker_stack(profile, MARKER_SIGNAL_BLOCKED);
        return true;
    }
    struct thread *thread = find_thread(record);
    struct follower *follower = thread ? follower_of(thread) : NULL;
    if (!follower)
        return false;
    poller_name_sample(jni, follower, record);
    sample->time = time_within_life(thread, record);
    sample->key.label = find_label(follower, profile, sample->time);
    sample->key.stack = find_stack(jni, record, follower, profile);
    return true;
}

bool intake_add(JNIEnv *jni, const struct record *record, struct profile *profile, struct sample *sample) {
    if (!describe_sample(jni, record, profile, sample)) {
        counter_add(COUNTER_DROPPED_NO_MEMORY, 1);
        return false;
    }
    int64_t interval = options->events.of[record->is_wall].interval;
    sample->count = record->count;
    sample->value = record->count * (uint64_t)interval;
    sample->key.event = record->is_wall ? EVENT_WALL : EVENT_CPU;
    sample->key.detail = record->is_waiting ? STATE_SLEEPING : STATE_RUNNING;
    profile_add_sample(profile, sample);

    counter_add(COUNTER_SAMPLES, 1);
    if (sample->key.stack == PROFILE_OVERFLOW)
        counter_add(COUNTER_STACKS_MEMLIMIT, 1);
    if (sample->key.label == PROFILE_OVERFLOW)
        counter_add(COUNTER_NAMES_MEMLIMIT, 1);
    return true;
}

void intake_report_unmatched_filter(void) {
    if (any_selected || interner_count(&unselected_names) == 0)
        return;
    struct buffer names = {0};
    for (uint32_t i = 0; i < interner_count(&unselected_names); i++) {
        buffer_append_string(&names, i > 0 ? ", '" : "'");
        text_append_escaped(&names, interner_text(&unselected_names, i), "");
        buffer_append_byte(&names, '\'');
    }
    log_warn("filter matched no thread. A pattern must match the whole name, and * is any text. Names seen: %s",
             buffer_string(&names));
    buffer_free(&names);
}
