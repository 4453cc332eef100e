/*
 * The thread tagent-collect, a daemon of the JVM. It owns the profile and makes all JNI and JVMTI calls of a
 * recording, so others hand it jobs instead of sharing a lock with it. It lives until the JVM ends.
 */
#pragma once

#include <jni.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdint.h>

#include "base/error.h"

#define COLLECTOR_NAME "tagent-collect"

typedef bool collector_job(JNIEnv *jni, void *context, struct error *error);

/* The caller sets the first three fields, zeroes the rest, and keeps it until the JVM ends. */
struct collector_thread {
    JavaVM *vm;
    int64_t (*work)(JNIEnv *jni, void *context); /* what it does between jobs; returns when that is due again */
    void *work_context;

    bool is_launched;
    atomic_bool is_dismissed;
    atomic_bool is_detached;
    sem_t answered;
    _Atomic(struct job_request *) waiting_request;
};

/* Starts the thread if need be, runs the job on it, and waits. One caller at a time, not the handler. */
bool collector_thread_run(struct collector_thread *thread, collector_job *job, void *context, struct error *error);

/* When the JVM ends, after the last job. HotSpot would wait 300 ms at exit for an attached thread in native code. */
void collector_thread_dismiss(struct collector_thread *thread);
