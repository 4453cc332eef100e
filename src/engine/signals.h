/* Installs and removes the sampler's handler. One caller at a time, not the handler. */
#pragma once

#include "base/error.h"

/* Whether the signal is fit for sampling, and nobody else handles it. */
bool signal_check(int signal, struct error *error);

bool signal_take(int signal, struct error *error);
bool signal_is_ours(int signal);

/* Leaves the signal ignored, if it is still ours: by default, one that is on its way would kill the JVM. */
void signal_release(int signal);
