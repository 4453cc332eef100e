/*
 * Merges what chunks say about their recordings into the `info` of the profile that they are read into: one clock, the
 * whole time, all events, the sum of all JVMs' counters, and the JVM if there is only one. It owns the strings of that
 * `info`, and is zeroed at first. One thread at a time, not the handler.
 */
#pragma once

#include "input/jfr/events.h"

struct recorded_jvm {
    int64_t shift; /* from its clock to the profile's */
    uint64_t counters[COUNTER_COUNT];
};

struct recordings {
    ARRAY(struct recorded_jvm) jvms;
    struct map jvm_indexes;
    struct buffer jvm_version;
    struct buffer java_command;
};

/* After description_read: gives the chunk its JVM and its place on the profile's clock. False without memory. */
bool recordings_begin_chunk(struct recordings *recordings, struct chunk *chunk);

/* After events_read. */
void recordings_end_chunk(struct recordings *recordings, const struct chunk *chunk, const struct events_read *read);

void recordings_free(struct recordings *recordings);
