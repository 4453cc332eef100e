/* Turns raw Java frames into frames of a profile, and remembers them. Collector thread only. */
#pragma once

#include <jni.h>

#include "profile/profile.h"
#include "signal/raw_stack.h"

/* A stack under construction, the leaf first. Frames beyond the capacity are dropped. */
struct frame_list {
    uint32_t *ids;
    size_t count;
    size_t capacity;
    size_t java_count;
    size_t java_limit;
    bool is_cut;  /* a frame was dropped */
    bool has_gap; /* a marker stands for some frames */
};

struct java_sample {
    struct profile *profile;
    uint32_t collections; /* as in raw_stack */
    const volatile uint32_t *collections_now;
};

void frame_list_add(struct frame_list *list, uint32_t id);
void frame_list_add_gap(struct frame_list *list, struct profile *profile, const char *marker);

void java_frames_add(struct frame_list *list, struct java_sample sample, const struct raw_frame *frames, size_t count);

/* With `jni`, names come from JVMTI. Without, they come from the JVM's metadata, which is safer. */
void java_frames_add_asgct(struct frame_list *list, struct java_sample sample, const struct asgct_frame *frames,
                           size_t count, JNIEnv *jni);

/* Frees everything, ids of the profile included. */
void java_frames_forget(void);
