/* CPU clocks for Meter.java. The JDK's own clock of the process moves in steps of 10 ms. */
#include <jni.h>

#include "base/clock.h"

JNIEXPORT jlong JNICALL Java_Meter_processCpu(JNIEnv *jni, jclass type) {
    (void)jni, (void)type;
    return clock_read(CLOCK_PROCESS_CPUTIME_ID);
}

JNIEXPORT jlong JNICALL Java_Meter_threadCpu(JNIEnv *jni, jclass type) {
    (void)jni, (void)type;
    return clock_read(CLOCK_THREAD_CPUTIME_ID);
}
