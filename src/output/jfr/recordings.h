/*
 * What JFR files say about their recordings, merged into the `info` of the profile that they are read into: the whole
 * time, the sum of all JVMs' counters, and the JVM if there is only one. It owns the strings of that `info`, and is
 * zeroed at first. One thread at a time, not the handler.
 */
#pragma once

#include "base/map.h"
#include "output/jfr/wire.h"
#include "profile/profile.h"

struct recorded_jvm {
    uint64_t counters[COUNTER_COUNT];
};

struct recordings {
    bool mixes_kinds; /* CPU and wall recordings, whose samples cannot be added up */
    bool out_of_memory;

    ARRAY(struct recorded_jvm) jvms;
    struct map jvm_indexes; /* by pid and start */
    size_t current;
    int64_t shift;
    struct buffer event;
    struct buffer jvm_version;
    struct buffer java_command;
    struct buffer text;
};

/*
 * Begins a chunk. Each machine has a clock of its own, so it gives the time of tick 0 on one that all files share.
 * `header` is the chunk's, and `origin` that time on the chunk's own clock.
 */
int64_t recordings_begin_chunk(struct recordings *recordings, struct profile_info *info, const uint8_t *header,
                               int64_t origin);

/* The cursor is past the event's type. */
void recordings_read_event(struct recordings *recordings, struct profile_info *info, uint64_t type,
                           struct cursor *fields);

void recordings_free(struct recordings *recordings);
