/* A POSIX timer on one thread's CPU clock. Called under the registry's lock. */
#pragma once

#include "threads/registry.h"

/* What `thread->timer` is. */
enum timer_kind {
    TIMER_NONE,
    TIMER_POSIX,
    TIMER_PERF,
};

/* A failure is counted, unless the thread is gone. */
void thread_timer_add(struct thread *thread, int signal, int64_t interval);
void thread_timer_remove(struct thread *thread);
