/* The native side of the Java API in tagent.jar. Any Java thread, not the handler. */
#pragma once

#include <jni.h>

/* Once, when tracking has begun: connects copies of the API that were loaded earlier, with their open scopes. */
void java_api_connect(JNIEnv *jni);
