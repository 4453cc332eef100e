/* The native halves of NativeNames and Tasks. As in Tasks, the function on the stack tells which name is right. */
#include <jni.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <tagent.h>

static volatile uint64_t sink;

static int64_t cpu_microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void burn(int64_t microseconds) {
    for (int64_t end = cpu_microseconds() + microseconds; cpu_microseconds() < end;)
        for (int i = 0; i < 2000; i++)
            sink += (uint64_t)i;
}

JNIEXPORT __attribute__((noinline)) void work_a(void) {
    burn(200);
    sink = 1;
}

JNIEXPORT __attribute__((noinline)) void work_b(void) {
    burn(200);
    sink = 2;
}

static void *rename_often(void *through_api) {
    for (int i = 0; i < 2000; i++) {
        char name[64];
        snprintf(name, sizeof name, through_api ? "api task with a long name %c" : "os task %c", 'a' + i % 2);
        if (through_api)
            tagent_set_thread_name(name);
        else
            pthread_setname_np(pthread_self(), name);
        (i % 2 ? work_b : work_a)();
    }
    return NULL;
}

static void *name_in_chinese(void *unused) {
    char os_name[16];
    int result = tagent_set_thread_name("x任务任务任务任务");
    pthread_getname_np(pthread_self(), os_name, sizeof os_name);
    printf("set %d, OS name %s\n", result, os_name);
    burn(100000);
    pthread_setname_np(pthread_self(), "later");
    burn(100000);
    return unused;
}

static void print_first_word(const char *text, size_t length, void *prefix) {
    const char *space = memchr(text, ' ', length);
    printf("%s %.*s\n", (const char *)prefix, (int)(space ? (size_t)(space - text) : length), text);
}

static void *give_commands(void *unused) {
    printf("status %d\n", tagent_execute("status", print_first_word, "answer"));
    printf("nonsense %d\n", tagent_execute("nonsense", print_first_word, "error"));
    return unused;
}

static void run_thread(void *(*body)(void *), void *argument) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, body, argument) == 0)
        pthread_join(thread, NULL);
}

JNIEXPORT void JNICALL Java_NativeNames_run(JNIEnv *jni, jclass type) {
    (void)type;
    run_thread(rename_often, NULL);
    run_thread(rename_often, jni);
    run_thread(name_in_chinese, NULL);
    run_thread(give_commands, NULL);
    tagent_set_thread_name("a Java thread named from C");
    burn(100000);
    fflush(stdout);
}

static void sleep_for(long milliseconds) {
    for (struct timespec left = {0, milliseconds * 1000000}; nanosleep(&left, &left) != 0;)
        continue;
}

JNIEXPORT __attribute__((noinline)) void sleep_after_leaving(void) {
    sleep_for(300);
    sink = 3;
}

static void *visit_the_jvm(void *argument) {
    JavaVM *vm = argument;
    JNIEnv *jni;
    pthread_setname_np(pthread_self(), "own name");
    if ((*vm)->AttachCurrentThread(vm, (void **)&jni, &(JavaVMAttachArgs){JNI_VERSION_1_6, "own name", NULL}) == JNI_OK)
        (*vm)->DetachCurrentThread(vm);
    burn(5000);
    sleep_after_leaving();
    return NULL;
}

static void *sleep_long(void *unused) {
    sleep_for(800);
    return unused;
}

JNIEXPORT void JNICALL Java_NativeNames_runSleepers(JNIEnv *jni, jclass type) {
    (void)type;
    pthread_t sleeper;
    JavaVM *vm;
    if ((*jni)->GetJavaVM(jni, &vm) != JNI_OK || pthread_create(&sleeper, NULL, sleep_long, NULL) != 0)
        return;
    run_thread(visit_the_jvm, vm);
    pthread_setname_np(sleeper, "named asleep");
    pthread_join(sleeper, NULL);
}

static int64_t nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

JNIEXPORT void JNICALL Java_Tasks_spinInNativeCode(JNIEnv *jni, jclass type, jlong nanos) {
    (void)jni, (void)type;
    for (int64_t end = nanoseconds() + nanos; nanoseconds() < end;)
        sink++;
}
