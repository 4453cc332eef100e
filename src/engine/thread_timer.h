/* A POSIX timer on one thread's CPU clock. Called under the registry's lock. */
#pragma once

#include "threads/registry.h"

/* What `thread->timer` is. */
enum timer_kind {
    TIMER_NONE,
    TIMER_POSIX,
    TIMER_PERF,
};

/* A time up to `interval`. With a whole one to go first, a thread that lives less than that would never be sampled. */
int64_t thread_timer_first_period(const struct thread *thread, int64_t interval);

/* A failure is counted, unless the thread is gone. */
void thread_timer_add(struct thread *thread, int signal, int64_t interval);

/* For either kind of timer. The second counts the thread, once, if it has used much CPU and taken no signal. */
void thread_timer_expect_signal(struct thread *thread, int64_t interval);
void thread_timer_check_signal(struct thread *thread);

void thread_timer_remove(struct thread *thread, void *context);
