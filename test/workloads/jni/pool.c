/* A pthread pool as libraries have them: two packers and a flusher that never get a name, and a packer that does. */
#include <jni.h>
#include <pthread.h>
#include <time.h>

static long millis_each;
static _Thread_local volatile unsigned long sink;

static long cpu_millis(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static __attribute__((noinline)) void burn(void) {
    while (cpu_millis() < millis_each)
        for (unsigned long i = 0; i < 100000; i++)
            sink += i;
}

static void *pack_loop(void *name) {
    if (name)
        pthread_setname_np(pthread_self(), name);
    burn();
    return name;
}

static void *flush_loop(void *unused) {
    burn();
    return unused;
}

JNIEXPORT jboolean JNICALL Java_NativePool_run(JNIEnv *jni, jclass class, jint millis) {
    (void)jni;
    (void)class;
    millis_each = millis;
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        if (pthread_create(&threads[i], NULL, i == 0 ? flush_loop : pack_loop, i == 3 ? "own-name" : NULL) != 0)
            return JNI_FALSE;
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    return JNI_TRUE;
}
