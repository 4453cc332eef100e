/* A native thread that renames itself without a pause; and, when preloaded, a process whose itimer cannot be set. */
#include <errno.h>
#include <jni.h>
#include <pthread.h>
#include <tagent.h>

JNIEXPORT int setitimer(int which, const void *value, void *old) {
    (void)which, (void)value, (void)old;
    errno = EPERM;
    return -1;
}

static void *rename_forever(void *unused) {
    for (;;) {
        tagent_set_thread_name("first of two names that the OS cuts");
        tagent_set_thread_name("second of two names that the OS cuts");
    }
    return unused;
}

JNIEXPORT void JNICALL Java_Handover_startRenamers(JNIEnv *jni, jclass type, jint count) {
    (void)jni, (void)type;
    pthread_t thread;
    for (jint i = 0; i < count; i++)
        pthread_create(&thread, NULL, rename_forever, NULL);
}
