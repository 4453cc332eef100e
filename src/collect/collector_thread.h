/*
 * The thread tagent-collect, a daemon of the JVM. It owns the profile and makes all JNI and JVMTI calls of a
 * recording, so others hand it jobs instead of sharing a lock with it. It lives until the JVM ends.
 */
#pragma once

#include <jni.h>
#include <stdint.h>

#include "base/error.h"

#define COLLECTOR_NAME "tagent-collect"

typedef bool collector_job(JNIEnv *jni, void *context, struct error *error);

/* Starts the thread if need be, runs the job on it, and waits. One caller at a time, not the handler. */
bool collector_thread_run(JavaVM *vm, collector_job *job, void *context, struct error *error);

/* From a job: what the thread does between jobs, or NULL. `work` returns when it wants to run next. */
void collector_thread_set_work(int64_t (*work)(JNIEnv *jni));

/* When the JVM ends, after the last job. HotSpot would wait 300 ms at exit for an attached thread in native code. */
void collector_thread_dismiss(void);
