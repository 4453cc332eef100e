/* Threads that have ended, until no handler and no record in the ring can refer to them. The registry's own part. */
#pragma once

#include "threads/thread.h"

TAILQ_HEAD(thread_queue, thread);

/* Guarded by the registry's lock. It owns its threads. */
struct ended_threads {
    struct thread_queue threads; /* in the order of their ends */
    int64_t hidden_before[2];    /* no handler on that side of the sampler has a thread that ended before this */
};

/* Ends the thread now. */
void ended_threads_add(struct ended_threads *ended, struct thread *thread);

/* Moves those that ended before `time` and are out of use to `unused`. Without JNI, Java's threads stay. */
void ended_threads_take_unused(struct ended_threads *ended, int64_t time, bool has_jni, struct thread_queue *unused);

/* Frees them, after `last_look` unless that is NULL. Not under the lock: JNI can block. */
void ended_threads_free(JNIEnv *jni, struct thread_queue *unused, thread_visitor *last_look, void *context);
