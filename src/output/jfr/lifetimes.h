/* Writes each thread's start and end once in a file, through all its profiles. Zeroed at first. Not for the handler. */
#pragma once

#include "output/jfr/thread_pool.h"

struct lifetimes {
    ARRAY(uint8_t) progress; /* for each thread of the profile: what the file has of it */
    struct map carried;      /* the same for the threads of the last profile, by tid and start */
    size_t live_count;       /* at the last call of lifetimes_append */
};

/* Appends the events that are new. A thread older than `file_start` is marked as already running. */
void lifetimes_append(struct lifetimes *lifetimes, struct thread_pool *threads, struct profile *profile,
                      int64_t file_start, struct buffer *out);

/* Later calls bring another profile. False when memory ran out. */
bool lifetimes_end_profile(struct lifetimes *lifetimes, const struct profile *profile);
void lifetimes_free(struct lifetimes *lifetimes);
