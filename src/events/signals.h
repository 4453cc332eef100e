/* Installs and removes the sampler's handler. One caller at a time, not the handler. */
#pragma once

#include "base/error.h"
#include "signal/sampler.h"

struct taken_signal {
    int number;
    const char *advice;
    atomic_bool is_lost; /* to other code, and the user has been told */
};

/* Whether the signal is fit for sampling, and nobody else handles it. `advice`: options that choose another. */
bool signal_check(int signal, bool may_be_real_time, const char *advice, struct error *error);

/* From now on the signal takes a sample for `trigger`. */
bool signal_take(struct taken_signal *signal, int number, const struct trigger *trigger, const char *advice,
                 struct error *error);

/* False once someone else has taken the signal over, and it warns the first time. One thread for each signal. */
bool signal_watch(struct taken_signal *signal);

/* Leaves the signal ignored, if it is still ours: by default, one that is on its way would kill the JVM. */
void signal_release(const struct taken_signal *signal);
