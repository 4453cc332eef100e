/* A POSIX timer on one thread's CPU clock, which perf falls back on too. Called under the registry's lock. */
#pragma once

#include "threads/registry.h"

/* What `thread->timer` is. */
enum timer_kind {
    TIMER_NONE,
    TIMER_POSIX,
    TIMER_PERF,
};

/* A time up to `interval`. With a whole one to go first, a thread that lives less than that would never be sampled. */
int64_t ctimer_first_period(const struct thread *thread, int64_t interval);

/* A failure is counted, unless the thread is gone. */
void ctimer_add(struct thread *thread, void *setup);
void ctimer_remove(struct thread *thread, void *setup);

/* For either kind of timer: a thread that then uses much CPU and takes no signal is counted, once. */
void ctimer_expect_signal(struct thread *thread, int64_t interval);

/* For either kind of timer. These take the lock themselves. */
void ctimer_check_native_threads(void);
void ctimer_stop(void);
