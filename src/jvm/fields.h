/* Looks up fields of the JDK's own classes. Any Java thread, not the handler. */
#pragma once

#include <jni.h>

/* NULL, with no exception pending, when there is no such instance field. */
jfieldID field_find(JNIEnv *jni, const char *class_name, const char *name, const char *signature);

/* The same field's place in its object, in bytes. 0 when there is none. */
int field_offset(JNIEnv *jni, const char *class_name, const char *name, const char *signature);
