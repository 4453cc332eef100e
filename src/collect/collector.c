#include "collect/collector.h"

#include <poll.h>

#include "base/clock.h"
#include "collect/collector_thread.h"
#include "collect/follower.h"
#include "collect/intake.h"
#include "collect/lifetimes.h"
#include "collect/sampler_supplies.h"
#include "collect/stack_resolver.h"
#include "jvm/heap_layout.h"
#include "signal/sampler.h"
#include "threads/java_threads.h"
#include "threads/native_threads.h"

#define REAP_DELAY (50 * NS_PER_MS) /* lets an ended thread finish its exit under its own name */
#define DOZE (250 * NS_PER_MS)

static const struct collector_listener *listener;
static struct profile *profile;
static struct name_filter *filter;
static struct stack_resolver *resolver;
static int64_t period;
static int64_t next_second;
static int64_t last_sample;
static int64_t cpu_counted;

bool collector_load(JNIEnv *jni, struct error *error) {
    static bool loaded;
    if (loaded)
        return true;
    if (!java_threads_track(jni, error))
        return false;
    void *vm_thread = pthread_getspecific(slot_table.vm_thread_key);
    heap_layout_learn(jni, vm_thread, COLLECTOR_NAME, &sampler.heap);
    registry_lock();
    if (registry_find_java(vm_thread))
        registry_find_java(vm_thread)->is_agents = true;
    registry_unlock();
    loaded = true;
    return true;
}

static void prefetch(const void *start, size_t size) {
    for (size_t at = 0; at < size + 64; at += 64)
        __builtin_prefetch((const char *)start + at);
}

/* A wall tick brings a record for each of thousands of threads, and each would wait for three cache misses. */
static void look_ahead(struct record *record) {
    for (int distance = 1; distance <= 3 && (record = ring_following(&sampler.ring, record)) && record->slot;
         distance++) {
        const struct thread *thread = thread_of(record->slot);
        if (distance == 3) {
            prefetch(thread, sizeof *thread);
        } else if (thread->follower && distance == 2) {
            prefetch(thread->follower, sizeof *thread->follower);
        } else if (thread->follower) {
            __builtin_prefetch(thread->follower->name.text.bytes);
            __builtin_prefetch(thread->follower->given.text.bytes);
            __builtin_prefetch(thread->follower->polled.text.bytes);
        }
    }
}

/* No more than is there now, so that jobs get their turn however fast samples come. */
static bool drain(JNIEnv *jni) {
    size_t backlog = ring_used(&sampler.ring);
    size_t drained = 0;
    for (struct record *record; drained < backlog && (record = ring_peek(&sampler.ring));) {
        struct sample sample;
        if (record->name == RECORD_NAME_IDLE)
            look_ahead(record);
        if (intake_add(jni, record, profile, &sample) && listener->sample)
            listener->sample(&sample);
        if (record->slot)
            record->slot->records_in_ring--;
        drained += ring_release(&sampler.ring, record);
    }
    return drained > 0;
}

static void note_ended(struct thread *thread, void *into) {
    if (listener->wants_every_thread && thread->object && into == profile)
        lifetimes_enter(thread, profile, thread->seen);
    lifetimes_note_end(thread, into);
}

static void last_look(struct thread *thread, void *into) {
    follower_finish(thread);
    note_ended(thread, into);
}

static void update_info(void) {
    int64_t cpu = clock_read(CLOCK_THREAD_CPUTIME_ID);
    counter_add(COUNTER_COLLECTOR_NS, (uint64_t)(cpu - cpu_counted));
    cpu_counted = cpu;
    counters_read(profile->info.counters);
    profile->info.end = clock_now();
    if (listener->wants_every_thread)
        lifetimes_enter_all(profile);
}

static int64_t work(JNIEnv *jni) {
    int64_t now = clock_now();
    sampler.collector_dozes = false;
    bool has_drained = drain(jni);
    if (has_drained)
        last_sample = now;
    registry_reap(jni, now - REAP_DELAY, last_look, profile);
    if (listener->needs_native_threads)
        native_threads_discover(false);
    listener->drained(jni);
    if (now >= next_second) {
        next_second = now + NS_PER_S;
        java_threads_sweep(jni);
        native_threads_sweep();
        update_info();
        listener->each_second();
    }
    /* Behind a record whose thread has lost its processor, spinning would only keep that thread from it. */
    if (has_drained && ring_used(&sampler.ring) > sampler.ring.size / 16)
        return now;
    sampler.collector_dozes = now - last_sample > 5 * period;
    bool dozes = sampler.collector_dozes && ring_used(&sampler.ring) == 0;
    return MIN(clock_now() + (dozes ? DOZE : period), next_second);
}

void collector_forget_profile(void) {
    lifetimes_forget_profile();
    intake_forget_profile();
    if (resolver)
        stack_resolver_forget_profile(resolver);
}

static void forget_samples(struct thread *thread, void *unused) {
    (void)unused;
    name_history_forget_samples(&thread->history, &thread->slot);
    thread->slot.wall_ticks_owed = 0;
    thread->slot.cpu_when_asleep = 0;
    thread->slot.next_walk = 0;
}

static void drop_filter(void) {
    registry_set_filter(NULL);
    name_filter_free(filter);
    filter = NULL;
}

bool collector_begin(JNIEnv *jni, const struct options *options, struct profile *into, bool resumes,
                     const struct collector_listener *to, struct error *error) {
    if (!name_filter_new(&options->filter, &filter, error))
        return false;
    resolver = stack_resolver_new(jni, options, error);
    if (!resolver || !sampler_supplies_get(error)) {
        stack_resolver_free(resolver);
        resolver = NULL;
        drop_filter();
        return false;
    }
    profile = into;
    listener = to;
    registry_keep_ended(true);
    java_threads_sweep(jni);
    registry_reap(jni, INT64_MAX, NULL, NULL);
    registry_set_filter(filter);
    if (listener->needs_native_threads)
        native_threads_discover(true);
    if (resumes)
        lifetimes_resume(profile);
    else
        collector_forget_profile();
    int64_t longest = 0;
    sampler.shortest_interval = INT64_MAX;
    for (enum event event = 0; event < EVENT_COUNT; event++) {
        if (options->events.of[event].is_on) {
            longest = MAX(longest, options->events.of[event].interval);
            sampler.shortest_interval = MIN(sampler.shortest_interval, options->events.of[event].interval);
        }
    }
    followers_begin(profile, filter, longest);
    intake_begin(options, resolver);

    period = MIN(20 * NS_PER_MS, 50 * sampler.shortest_interval);
    cpu_counted = clock_read(CLOCK_THREAD_CPUTIME_ID);
    last_sample = clock_now();
    next_second = last_sample + NS_PER_S;
    sampler.on = true;
    collector_thread_set_work(work);
    return true;
}

void collector_catch_up(JNIEnv *jni) {
    drain(jni);
    update_info();
}

static void finish(struct profile *into) {
    followers_cut(into, into->info.end);
    registry_visit_ended(note_ended, into);
}

struct profile *collector_snapshot(JNIEnv *jni) {
    collector_catch_up(jni);
    struct profile *copy = profile_copy(profile);
    if (copy)
        finish(copy);
    return copy;
}

void collector_switch(JNIEnv *jni, struct profile *next) {
    collector_catch_up(jni);
    /* A thread that has ended but is not reaped yet gets its end in the next profile, and only there. */
    followers_cut(profile, profile->info.end);
    next->info = profile->info;
    next->info.start = profile->info.end;
    collector_forget_profile();
    followers_switch(next, profile->info.end);
    profile = next;
}

void collector_end(JNIEnv *jni) {
    collector_thread_set_work(NULL);
    sampler.on = false;
    while (sampler.handlers_running[0] > 0 || sampler.handlers_running[1] > 0)
        poll(NULL, 0, 1);
    native_threads_sweep();
    collector_catch_up(jni);
    finish(profile);
    intake_report_unmatched_filter();

    followers_end();
    drop_filter();
    registry_visit(forget_samples, NULL);
    registry_keep_ended(false);
    registry_reap_unless_kept(jni);
    stack_resolver_free(resolver);
    resolver = NULL;
    sampler_supplies_release();
    profile = NULL;
}
