/* Turns raw Java frames into frames of a profile, and remembers them. Collector thread only. */
#pragma once

#include <jni.h>

#include "base/map.h"
#include "jvm/stub_names.h"
#include "jvm/vm_methods.h"
#include "jvm/vm_scopes.h"
#include "profile/profile.h"
#include "signal/raw_stack.h"

/* It starts zeroed, but for the layout in `memory`. */
struct java_frames {
    struct vm_memory memory;
    ARRAY(struct known_method) methods;
    struct map method_by_address; /* Method* or jmethodID -> index */
    struct map frame_by_site;     /* method index, type, bci -> frame id */
    struct map frames_by_place;   /* compile id, offset -> start and count in place_frames */
    struct map stub_by_pc;        /* -> frame id */
    ARRAY(uint32_t) place_frames;
    struct stub_names stubs;
    struct method_names names;   /* of the method that was read last */
    struct compiled_place place; /* that was read last */
};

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
};

void frame_list_add(struct frame_list *list, uint32_t id);
void frame_list_add_gap(struct frame_list *list, struct profile *profile, enum marker marker);

void java_frames_add(struct java_frames *cache, struct frame_list *list, struct java_sample sample,
                     const struct raw_frame *frames, size_t count);

/* With `jni`, names come from JVMTI. Without, they come from the JVM's metadata, which is safer. */
void java_frames_add_asgct(struct java_frames *cache, struct frame_list *list, struct java_sample sample,
                           const struct asgct_frame *frames, size_t count, JNIEnv *jni);

/* Forgets every id of the profile. */
void java_frames_forget(struct java_frames *cache);
void java_frames_free(struct java_frames *cache);
