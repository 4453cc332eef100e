/*
 * Replaces classes by themselves, which makes the JVM discard the compiled code that depends on them. It stops all Java
 * threads meanwhile. On a Java thread.
 */
#pragma once

#include <jni.h>

#include "base/error.h"
#include "base/interner.h"

/* Every loaded class with one of these names, such as java/lang/Thread. Adds the time that it took to `*pause`. */
bool retransform_classes(JNIEnv *jni, const struct interner *names, int64_t *pause, struct error *error);
