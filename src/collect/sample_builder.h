/* Turns a record of the ring into a sample of the profile: its thread, its name and its stack. Collector only. */
#pragma once

#include <jni.h>

#include "collect/name_tracker.h"
#include "collect/stack_resolver.h"
#include "signal/record.h"

/* It borrows the options and the resolver. */
struct sample_builder {
    const struct options *options;
    struct stack_resolver *resolver;
    struct profile *profile;
    struct name_trackers trackers;
    uint32_t filtered_label; /* NO_ID until it is needed, like the next */
    uint32_t stray_label;
};

/* The filter may be NULL, and must outlive the builder. */
void sample_builder_begin(struct sample_builder *builder, const struct options *options,
                          const struct name_filter *filter, struct stack_resolver *resolver, struct profile *profile);

/* False when the sample was dropped, which is counted. */
bool sample_builder_add(struct sample_builder *builder, JNIEnv *jni, const struct record *record,
                        struct sample *sample);

/* Ends the spans of names with the profile, and goes on in `next`. */
void sample_builder_switch(struct sample_builder *builder, struct profile *next);

/* Frees what it holds. It warns of each pattern of `filter` that matched no sampled thread. */
void sample_builder_end(struct sample_builder *builder);
