/*
 * The whole names of the JVM's own threads (compilers, collectors), which JVMTI hides and the OS cuts or, on JDK 8,
 * lacks. HotSpot's management interface lists them with their CPU times but without tids, so a thread is recognised by
 * its CPU clock, to the nanosecond. Collector only.
 */
#pragma once

#include <jni.h>

#include "base/text.h"

/* Before each recording. */
void internal_threads_prepare(JNIEnv *jni);

/* Replaces the content of `name`. False when the thread is not one of them, or the JDK lacks java.management. */
bool internal_thread_name(JNIEnv *jni, int32_t tid, struct buffer *name);
