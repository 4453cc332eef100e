/* Starts and stops the sources of a recording's events. One caller at a time, not the handler. */
#pragma once

#include "options/options.h"

/* Zeroed while none runs. */
struct running_events {
    void *states[EVENT_COUNT];
};

/* Finds what would make events_start fail, and fits `options->events` to this machine. It needs no JVM. */
bool events_check(struct options *options, struct error *error);

/* Whether native threads must be in the registry before their first sample. */
bool events_need_native_threads(const struct options *options);

/* The rest are for the collector thread. Either all events start or none. */
bool events_start(struct running_events *running, const struct options *options, struct error *error);
void events_each_second(struct running_events *running);
void events_flush(struct running_events *running);
void events_stop(struct running_events *running);
