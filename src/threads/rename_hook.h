/* Sees each call of Thread.setNativeName, which setName makes, and tells the thread's history at once. */
#pragma once

#include <jni.h>

#include "base/error.h"

/* After thread_object_load. The hook stays until the JVM ends; later calls do nothing. */
bool rename_hook_install(JNIEnv *jni, struct error *error);
