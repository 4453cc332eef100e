/* Drains the ring into a profile while a recording runs. It owns the sampler's memory. Collector thread only. */
#pragma once

#include <jni.h>

#include "options/options.h"
#include "profile/profile.h"

/* Who else hears of the recording. */
struct collector_listener {
    void (*sample)(const struct sample *sample); /* may be NULL */
    void (*drained)(JNIEnv *jni);
    void (*each_second)(void); /* profile->info is up to date */
    bool wants_every_thread;   /* also Java threads that were never sampled */
    bool needs_native_threads; /* in the registry before their first sample */
};

/* Starts tracking threads. It is needed once, and later calls do nothing. */
bool collector_load(JNIEnv *jni, struct error *error);

/* Turns the sampler on. The arguments must live until collector_end. `resumes`: the profile is the last one. */
bool collector_begin(JNIEnv *jni, const struct options *options, struct profile *profile, bool resumes,
                     const struct collector_listener *listener, struct error *error);

/* Collects what is in the ring now, and brings the profile's end and counters up to date. */
void collector_catch_up(JNIEnv *jni);

/* A finished copy of the profile so far, or NULL without memory. */
struct profile *collector_snapshot(JNIEnv *jni);

/* Finishes the profile, and goes on in `next` with the very next sample. */
void collector_switch(JNIEnv *jni, struct profile *next);

/* After the timers stopped: turns the sampler off, and finishes the profile. */
void collector_end(JNIEnv *jni);

/* Drops all ids of the last profile, so that an older one can be resumed. */
void collector_forget_profile(void);
