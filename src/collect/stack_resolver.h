/* Turns raw stacks into stacks of a profile. There is one resolver. Collector thread only. */
#pragma once

#include <jni.h>

#include "options/options.h"
#include "profile/profile.h"

/* Before the timers start, in the live phase: applies `walker` and `jstackdepth`. */
bool stack_resolver_prepare(JNIEnv *jni, const struct options *options, struct error *error);

/* `raw` is 8-byte aligned. A failed walk gives a stack with a marker, and is counted. */
uint32_t stack_resolver_resolve(JNIEnv *jni, const void *raw, size_t size, struct profile *profile);

/* Forgets every id of the profile, because the next sample goes into a new one. */
void stack_resolver_forget_profile(void);

/* After the timers stopped and the last sample was resolved: frees caches, turns events off. */
void stack_resolver_release(void);
