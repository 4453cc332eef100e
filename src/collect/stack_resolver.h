/* Turns raw stacks into stacks of a profile. There is one resolver. Collector thread only, unless noted. */
#pragma once

#include <jvmti.h>

#include "options/options.h"
#include "profile/profile.h"

/* Once, as early as the agent can: in Agent_OnLoad, or at the first attach. The resolver may get its own jvmtiEnv. */
void stack_resolver_load(JavaVM *vm);

/* Before the timers start, in the live phase: applies `walker` and `jstackdepth`. */
bool stack_resolver_prepare(JavaVM *vm, JNIEnv *jni, const struct options *options, struct error *error);

/* `raw` is 8-byte aligned. A failed walk gives a stack with a marker, and is counted. */
uint32_t stack_resolver_resolve(JNIEnv *jni, const void *raw, size_t size, struct profile *profile);

/* Forgets every id of the profile, because the next sample goes into a new one. */
void stack_resolver_forget_profile(void);

/* After the timers stopped and the last sample was resolved: frees caches, turns events off. */
void stack_resolver_release(void);
