/* The engines behind engine.h, for the files of this folder. */
#pragma once

#include <stdint.h>

#include "base/error.h"

struct engine {
    bool (*start)(int signal, int64_t interval, struct error *error);
    void (*stop)(void);
};

extern const struct engine itimer_engine, ctimer_engine, perf_engine, wall_engine;

/* How often the kernel looks at itimer and ctimer, in nanoseconds. */
int64_t kernel_tick(void);

/* Why perf's cpu-clock cannot be opened, as an errno; 0 if it can. */
int perf_refusal(bool with_kernel);
