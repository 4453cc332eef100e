/* Sees each call of Thread.setNativeName, which setName makes, and tells the thread's history at once. */
#pragma once

#include <jni.h>

#include "base/error.h"

#define RENAME_HOOK_CLASS "tagent/boot/RenameHook"

/* After thread_object_load. The hook stays until the JVM ends; later calls do nothing. */
bool rename_hook_install(JNIEnv *jni, struct error *error);
