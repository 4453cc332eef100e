/* The native part of Chains. */
#include <jni.h>

__attribute__((noinline)) static jint chains_spin(jint n) {
    volatile unsigned sum = (unsigned)n;
    for (int i = 0; i < 200; i++)
        sum = sum * 31 + 1;
    return (jint)(sum >> 1);
}

JNIEXPORT jint JNICALL Java_Chains_run_1jni_1down(JNIEnv *jni, jclass class, jint n) {
    static jmethodID up;
    if (!up)
        up = (*jni)->GetStaticMethodID(jni, class, "run_jni_down_up", "(I)I");
    jint result = (*jni)->CallStaticIntMethod(jni, class, up, chains_spin(n));
    return (*jni)->ExceptionCheck(jni) ? 0 : result;
}
