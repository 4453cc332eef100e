/*
 * The name in effect on one sampled thread, and the span for which it has been. Collector only.
 *
 * The name of the sample's generation, the given name, is exact. Over it lies whatever was seen to differ from it: a
 * rename that the hook misses, a scope, a virtual thread, an OS name. That belongs to the follower alone and ends with
 * the generation, so an observation can never undo a newer rename.
 */
#pragma once

#include "threads/registry.h"

struct thread_name {
    struct buffer text;
    enum name_origin origin;
    bool is_virtual;
    int64_t virtual_id;
};

struct follower {
    struct thread *thread;
    struct follower *previous, *next;

    uint64_t generation;
    struct thread_name given;

    struct thread_name name;
    bool differs_from_given;
    bool is_selected;  /* by `filter` */
    int64_t last_seen; /* under that name */

    /* The span begins with the name's first sample in this profile. */
    uint32_t label; /* NO_ID until then */
    int64_t span_start;
    bool span_start_exact;

    uint32_t last_stack[2]; /* by enum event; NO_ID when there is none */
    bool renamed_since_stack[2];
    int agreeing_samples; /* in a row, with the given name */
    bool is_carrier;
    uint64_t mounted;      /* a hash of the id and name of the virtual thread that was seen last */
    int64_t mounted_since; /* when it was first seen in a row */

    /* The poller's last reading. For a native thread, its OS name. */
    struct thread_name polled;
    int64_t polled_at;
    int lookups_left; /* of its whole name, in case it is one of the JVM's own */
    struct buffer whole_name;
};

/* What all followers write to. `interval` is how far a name that was only observed is taken to reach. */
void followers_begin(struct profile *into, const struct name_filter *by, int64_t interval);

/* NULL when memory ran out. */
struct follower *follower_of(struct thread *thread);

/* Moves on to a newer generation. An older one changes nothing: the newer name came during that very sample. */
void follower_advance(struct follower *follower, uint64_t generation);

/* The thread was seen under this name. */
void follower_observe(struct follower *follower, const struct thread_name *name, int64_t time);

/* The label of the name in effect, for a sample at `time`. */
uint32_t follower_label(struct follower *follower, int64_t time);

/* Ends the span, and frees the thread's follower if it has one. */
void follower_finish(struct thread *thread);

/* Adds the open spans, cut at `time`, to the profile or to a copy of it. */
void followers_cut(struct profile *into, int64_t time);

/* After followers_cut: goes on in a new profile. The last stacks are carried over from the old one. */
void followers_switch(struct profile *next, int64_t time);

/* After followers_cut: frees all followers. */
void followers_end(void);

bool thread_name_equals(const struct thread_name *a, const struct thread_name *b);
void thread_name_set_placeholder(struct thread_name *name, const char *words);
