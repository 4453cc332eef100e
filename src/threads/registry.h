/*
 * The threads of the process, Java's and native, from their start until their last sample is collected. A thread is
 * not its tid: a reused tid, or a thread that attaches to the JVM again, is a new `struct thread`.
 *
 * The registry owns the threads, and only registry_reap frees them. So a pointer is good on the thread itself, on the
 * thread that reaps (the collector, while it runs), and under the lock. Any thread, not the handler.
 */
#pragma once

#include <jni.h>

#include "threads/name_history.h"

/* What HotSpot does to a thread's OS name when the thread renames itself. */
enum os_naming {
    OS_NAMING_UNKNOWN,
    OS_NAMING_FOLLOWS,
    OS_NAMING_NONE,
    OS_NAMING_OTHER
};

struct thread {
    struct thread_slot slot; /* first, so that a slot's address is its thread's */
    struct name_history history;

    jobject object;  /* a global reference; NULL for a native thread */
    int64_t seen;    /* when it was registered */
    bool seen_start; /* by ThreadStart, so `seen` is its start */
    bool was_fresh;  /* it had run next to nothing before that */
    bool is_agents;
    enum os_naming os_naming; /* the thread's own */
    bool is_carrier;          /* of virtual threads */
    _Atomic(struct buffer *) first_name;

    /* Set before slot.ended. */
    int64_t end;
    bool seen_end;
    _Atomic int64_t kernel_start; /* without seen_start: what the kernel said at ThreadEnd, or 0 */

    /* Under the lock. */
    bool pinned; /* a thread-local value points to it */
    uint32_t index;
    struct slot_page *emptied_page; /* that it was the last on; a handler may still be reading it */
    struct thread *next_ended;

    /* Of other modules, which may read them as they read the thread. */
    int timer;
    uint8_t timer_kind;
    int64_t cpu_due_a_signal; /* its CPU clock by which the timer must have signalled, or 0 */
    int64_t wall_cpu;
    int64_t wall_cpu_uncounted;
    struct follower *follower;
    int64_t start;           /* 0 until it is worked out */
    uint64_t profile_serial; /* of the profile in which it is `profile_id` */
    uint32_t profile_id;
};

static inline struct thread *thread_of(struct thread_slot *slot) {
    return (struct thread *)slot;
}

/* Told of every live thread but the collector, under the lock. `removed` may come without `added`. */
struct registry_observer {
    void (*added)(struct thread *thread);
    void (*removed)(struct thread *thread);
};

void registry_lock(void);
void registry_unlock(void);

/* These need the lock. Adding ends the thread that had the tid or the JavaThread; it gives NULL without memory. */
struct thread *registry_add(int32_t tid, void *vm_thread);
struct thread *registry_find(int32_t tid);
struct thread *registry_find_java(const void *vm_thread);
void registry_end(struct thread *thread);

/* Under the lock, on the thread itself: makes registry_self give it. */
void registry_claim(struct thread *thread);

/* Under the lock, on the thread itself: ends it at this exact time. */
void registry_end_self(struct thread *thread);

/* The calling thread, if it claimed itself and has not ended. Needs no lock. */
struct thread *registry_self(void);

/* The rest take the lock themselves. */

/* The live native thread with the tid, or a new one, already ended if a Java thread has it. NULL without memory. */
struct thread *registry_find_or_add_native(int32_t tid);

size_t registry_count(void);

/* Visits the live threads, under the lock but not all in one hold. */
void registry_visit(void (*visit)(struct thread *thread, void *context), void *context);

/* Tells the observer of the live threads, then of changes. With NULL, the last observer sees all threads removed. */
void registry_observe(const struct registry_observer *next);

/* For all threads, now and later. When it returns, the last filter is out of use. */
void registry_set_filter(const struct name_filter *next);

/* While ended threads are kept, only the collector reaps. Otherwise registry_reap_unless_kept does. */
void registry_keep_ended(bool keep);
void registry_reap_unless_kept(JNIEnv *jni);

/* Frees threads that ended before `time` and that no handler or record refers to, calling `last_look` on each. */
void registry_reap(JNIEnv *jni, int64_t time, void (*last_look)(struct thread *thread));

/* The collector's: visits the ended threads that are not freed yet. */
void registry_visit_ended(void (*visit)(struct thread *thread, void *context), void *context);
