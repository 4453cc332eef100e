/* What raises the sampling signals: one engine for CPU time, one for the wall clock, or both. One caller at a time. */
#pragma once

#include "options/options.h"

/*
 * Finds what would make engines_start fail without changing anything, and settles the event and interval that will
 * really be used. It needs no JVM.
 */
bool engines_check(struct options *options, struct error *error);

/* Whether each thread must be in the registry to get signals. */
bool engines_need_threads(const struct options *options);

bool engines_start(const struct options *options, struct error *error);
void engines_stop(void);

/* Warns once if someone else has taken a signal over. */
void engines_watch(void);
