/* The timers that can sample CPU time, for the files of this folder. Collector thread only. */
#pragma once

#include <stdint.h>
#include <sys/resource.h>

#include "base/error.h"

/* What a timer is given, and keeps until it stops. */
struct timer_setup {
    int signal;
    int64_t interval;
    bool sees_kernel;          /* perf's */
    rlim_t highest_descriptor; /* perf's */
};

struct cpu_timer {
    const char *variant;
    bool (*start)(struct timer_setup *setup, struct error *error);
    void (*each_second)(void); /* may be NULL */
    void (*stop)(void);
};

extern const struct cpu_timer itimer_timer, ctimer_timer, perf_timer;

/* Why perf's cpu-clock cannot be opened, as an errno; 0 if it can. */
int perf_refusal(bool with_kernel);
