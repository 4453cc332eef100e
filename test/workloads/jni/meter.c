/* The native methods of the benchmarks. */
#include <dlfcn.h>
#include <jni.h>

#include "base/clock.h"

/* The JDK's own clock of the process moves in steps of 10 ms. */
JNIEXPORT jlong JNICALL Java_Meter_processCpu(JNIEnv *jni, jclass type) {
    (void)jni, (void)type;
    return clock_read(CLOCK_PROCESS_CPUTIME_ID);
}

JNIEXPORT jlong JNICALL Java_Meter_threadCpu(JNIEnv *jni, jclass type) {
    (void)jni, (void)type;
    return clock_read(CLOCK_THREAD_CPUTIME_ID);
}

JNIEXPORT void JNICALL Java_RenameLoad_bindReference(JNIEnv *jni, jclass type) {
    JNINativeMethod method = {"setNameUnhooked", "(Ljava/lang/String;)V",
                              dlsym(RTLD_DEFAULT, "JVM_SetNativeThreadName")};
    (*jni)->RegisterNatives(jni, type, &method, 1);
}
