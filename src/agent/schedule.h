/* The thread tagent-timer, which calls back at a set time, for `timeout` and `loop`. Not the handler. */
#pragma once

#include "options/options.h"

#define NEVER INT64_MAX

/* One caller at a time. Later calls do nothing: the thread lives until the JVM ends. */
bool schedule_launch(void (*call)(void), struct error *error);

/* Replaces the time, which is on clock_now's clock. Any thread. */
void schedule_set(int64_t time);

/* When the duration has passed, or the time of day comes next. NEVER if it is not set. */
int64_t schedule_next(struct option_time time);
