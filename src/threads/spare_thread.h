/*
 * The thread tagent-spare, a daemon of the JVM, for a call in which HotSpot would abort on an OutOfMemoryError. If the
 * heap runs out there, the thread is held for good just before the error is thrown. The collector's, but for
 * spare_thread_is_self.
 */
#pragma once

#include <jni.h>
#include <stdbool.h>

typedef void spare_job(JNIEnv *jni, void *context);

/* Unless it is there, or was lost too often. Attaching runs Java code, so this is not for the middle of a recording. */
void spare_thread_launch(JNIEnv *jni);

/* Waits for the job. It may not run, or not to its end; after the return it never touches `context`. */
void spare_thread_run(spare_job *job, void *context);

bool spare_thread_is_self(void);

/* The JVM's exit would wait 300 ms for an attached thread. */
void spare_thread_dismiss(void);
