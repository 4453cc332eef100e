/* Keeps the registry in step with Java's threads: JVMTI's events, one listing, and the rename hook. Not the handler. */
#pragma once

#include <jni.h>

#include "threads/registry.h"

/* In the live phase. Once it has succeeded, threads are tracked until the JVM ends, and later calls do nothing. */
bool java_threads_track(JNIEnv *jni, struct error *error);

bool java_threads_are_tracked(void);

/* Ends listed threads that were past their ThreadEnd when they were listed. Only while ended threads are kept. */
void java_threads_sweep(JNIEnv *jni);
