#include "collect/follower.h"

#include "base/clock.h"
#include "collect/lifetimes.h"

static struct profile *profile;
static const struct name_filter *filter;
static int64_t reach;
static struct follower *followers;

bool thread_name_equals(const struct thread_name *a, const struct thread_name *b) {
    return a->origin == b->origin && a->is_virtual == b->is_virtual && a->virtual_id == b->virtual_id &&
           a->text.failed == b->text.failed && text_equals(text_of_buffer(&a->text), text_of_buffer(&b->text));
}

static void thread_name_copy(struct thread_name *to, const struct thread_name *from) {
    struct buffer text = to->text;
    buffer_clear(&text);
    buffer_append(&text, from->text.bytes, from->text.length);
    text.failed |= from->text.failed;
    *to = *from;
    to->text = text;
}

void thread_name_set_placeholder(struct thread_name *name, const char *words) {
    *name = (struct thread_name){.text = name->text, .origin = ORIGIN_PLACEHOLDER};
    buffer_clear(&name->text);
    buffer_append_string(&name->text, words);
}

void followers_begin(struct profile *into, const struct name_filter *by, int64_t interval) {
    profile = into;
    filter = by;
    reach = interval;
}

static void take_name(struct follower *follower, const struct thread_name *name) {
    thread_name_copy(&follower->name, name);
    follower->is_selected = name_filter_selects(filter, text_of_buffer(&name->text), follower->thread->slot.tid);
    follower->differs_from_given = !thread_name_equals(name, &follower->given);
    follower->renamed_since_stack[EVENT_CPU] = follower->renamed_since_stack[EVENT_WALL] = true;
    follower->is_carrier |= name->is_virtual;
}

struct follower *follower_of(struct thread *thread) {
    if (thread->follower)
        return thread->follower;
    struct follower *follower = malloc(sizeof *follower);
    if (!follower)
        return NULL;
    *follower = (struct follower){.thread = thread, .next = followers, .label = NO_ID, .last_stack = {NO_ID, NO_ID}};
    if (followers)
        followers->previous = follower;
    followers = thread->follower = follower;

    /* Generation 0 is the time before ThreadStart. */
    registry_lock();
    if (thread->first_name)
        thread_name_copy(&follower->given, &(struct thread_name){.text = *thread->first_name});
    else
        follower->given.origin = ORIGIN_PLACEHOLDER;
    follower->span_start_exact = thread->seen_start;
    registry_unlock();
    follower->span_start = follower->last_seen = follower->span_start_exact ? thread->seen : 0;
    take_name(follower, &follower->given);
    return follower;
}

static void add_span(const struct follower *follower, struct profile *into, int64_t end, bool end_exact) {
    if (follower->label != NO_ID)
        profile_add_span(into, (struct span){follower->label, follower->span_start_exact, end_exact,
                                             follower->span_start, MAX(end, follower->span_start)});
}

/* The open span ends with its generation or its thread, or else at `time`. One that was only observed ends sooner. */
static void add_open_span(const struct follower *follower, struct profile *into, int64_t time) {
    if (follower->label == NO_ID)
        return;
    struct thread *thread = follower->thread;
    int64_t end = name_history_end_of(&thread->history, follower->generation);
    bool exact = end != 0;
    if (!exact && thread->slot.ended) {
        end = thread->end;
        exact = thread->seen_end;
    }
    if (end == 0 || end > time) {
        end = time;
        exact = false;
    }
    if (follower->differs_from_given)
        add_span(follower, into, MIN(end, follower->last_seen + reach), false);
    else
        add_span(follower, into, end, exact);
}

void follower_advance(struct follower *follower, uint64_t generation) {
    if (generation <= follower->generation)
        return;
    struct recalled_name recalled = {.text = follower->given.text};
    struct name_history *history = &follower->thread->history;
    int64_t last_end = name_history_end_of(history, follower->generation);
    if (!name_history_recall(history, generation, &recalled)) {
        buffer_clear(&recalled.text);
        recalled.text.failed = true; /* its samples get the placeholder for a lack of memory */
    }
    follower->given = (struct thread_name){.text = recalled.text, .origin = recalled.origin};
    follower->polled_at = 0;

    /* A sample can see the new name in the instant before the hook does. */
    bool goes_on = generation == follower->generation + 1 && (follower->differs_from_given || generation == 1) &&
                   thread_name_equals(&follower->name, &follower->given);
    if (!goes_on) {
        bool exact = last_end != 0 && !follower->differs_from_given;
        int64_t latest = last_end != 0 ? last_end : MAX(recalled.start, follower->last_seen);
        add_span(follower, profile, exact ? last_end : MIN(latest, follower->last_seen + reach), exact);
        follower->label = NO_ID;
    }
    if (follower->label == NO_ID || follower->differs_from_given) {
        follower->span_start = follower->label == NO_ID ? recalled.start : MIN(recalled.start, follower->last_seen);
        follower->span_start_exact = recalled.start != 0;
    }
    follower->generation = generation;
    follower->last_seen = MAX(follower->last_seen, recalled.start);
    take_name(follower, &follower->given);
}

void follower_observe(struct follower *follower, const struct thread_name *name, int64_t time) {
    if (!thread_name_equals(name, &follower->name)) {
        int64_t middle = MIN(time, follower->last_seen + (time - follower->last_seen) / 2);
        add_span(follower, profile, MIN(middle, follower->last_seen + reach), false);
        follower->label = NO_ID;
        follower->span_start = MAX(middle, time - reach);
        follower->span_start_exact = false;
        take_name(follower, name);
    }
    follower->last_seen = MAX(follower->last_seen, time);
}

uint32_t follower_label(struct follower *follower, int64_t time) {
    if (follower->label != NO_ID)
        return follower->label;
    const struct thread_name *name = &follower->name;
    struct label label = {
        .thread = lifetimes_enter(follower->thread, profile, time),
        .name = name->text.failed ? PROFILE_OVERFLOW : profile_add_text(profile, text_of_buffer(&name->text)),
        .origin = name->origin,
        .is_virtual = name->is_virtual,
        .virtual_id = name->virtual_id,
    };
    struct profile_thread *entry = &profile->threads.items[label.thread];
    if (!follower->thread->object && label.thread != PROFILE_OVERFLOW && entry->first_name == profile->empty_text)
        entry->first_name = label.name;
    if (name_was_cut(text_of_buffer(&name->text)))
        counter_add(COUNTER_NAMES_TRUNCATED, 1);

    int64_t earliest = MAX(follower->thread->start, profile->info.start);
    follower->span_start_exact &= follower->span_start >= earliest;
    follower->span_start = MIN(MAX(follower->span_start, earliest), time);
    follower->label = profile_add_label(profile, label);
    return follower->label;
}

static void free_follower(struct follower *follower) {
    if (follower->next)
        follower->next->previous = follower->previous;
    if (follower == followers)
        followers = follower->next;
    else
        follower->previous->next = follower->next;
    follower->thread->follower = NULL;
    buffer_free(&follower->given.text);
    buffer_free(&follower->name.text);
    buffer_free(&follower->polled.text);
    buffer_free(&follower->whole_name);
    free(follower);
}

void follower_finish(struct thread *thread) {
    if (thread->follower) {
        add_open_span(thread->follower, profile, clock_now());
        free_follower(thread->follower);
    }
}

void followers_cut(struct profile *into, int64_t time) {
    for (const struct follower *follower = followers; follower; follower = follower->next)
        add_open_span(follower, into, time);
}

void followers_switch(struct profile *next, int64_t time) {
    for (struct follower *follower = followers; follower; follower = follower->next) {
        if (follower->label != NO_ID) {
            follower->span_start = time;
            follower->span_start_exact = false;
        }
        follower->label = NO_ID;
        for (size_t kind = 0; kind < COUNT_OF(follower->last_stack); kind++)
            if (follower->last_stack[kind] != NO_ID)
                follower->last_stack[kind] = profile_import_stack(next, profile, follower->last_stack[kind]);
    }
    profile = next;
}

void followers_end(void) {
    while (followers)
        free_follower(followers);
    profile = NULL;
}
