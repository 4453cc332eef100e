/* Threads that have ended, until no handler and no record in the ring can refer to them. The registry's own part. */
#pragma once

#include "threads/thread.h"

/* Guarded by the registry's lock. It owns its threads, which are linked by `next_ended`. */
struct ended_threads {
    struct thread *oldest, *newest;
    int64_t hidden_before[2]; /* no handler on that side of the sampler has a thread that ended before this */
};

/* Ends the thread now. */
void ended_threads_add(struct ended_threads *ended, struct thread *thread);

/* Hands over those that ended before `time` and are out of use. Without JNI, Java's threads stay. */
struct thread *ended_threads_take_unused(struct ended_threads *ended, int64_t time, bool has_jni);

/* Frees what was handed over, after `last_look` unless that is NULL. Not under the lock: JNI can block. */
void ended_threads_free(JNIEnv *jni, struct thread *threads, thread_visitor *last_look, void *context);
