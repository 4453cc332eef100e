/*
 * What AsyncGetCallTrace needs around it: jmethodIDs made in advance, and JVMTI to name them on a JVM whose metadata is
 * unknown. Collector thread only.
 */
#pragma once

#include <jni.h>

#include "base/error.h"
#include "jvm/vm_methods.h"
#include "profile/marker.h"
#include "signal/stack_capture.h"

/* Fills in `setup`, and makes jmethodIDs for all classes, now and until asgct_stop, which only follows a success. */
bool asgct_start(JNIEnv *jni, struct asgct_setup *setup, struct error *error);
void asgct_stop(void);

bool asgct_method_names(JNIEnv *jni, jmethodID method, struct method_names *names);

/* 0 when not known. */
int asgct_method_line(jmethodID method, int bci);

/* The marker for a negative frame count. */
enum marker asgct_error_marker(int error);
