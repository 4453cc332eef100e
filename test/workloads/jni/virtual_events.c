/* An agent that counts the starts of virtual threads. It builds with the headers of JDKs that know none. */
#include <jvmti.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

/* As the JVMTI specification numbers them. */
enum {
    VIRTUAL_THREAD_START = 87,
    CAN_SUPPORT_VIRTUAL_THREADS = 44
};

static atomic_int starts;

static void JNICALL on_start(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread) {
    (void)jvmti, (void)jni, (void)thread;
    starts++;
}

static void JNICALL on_death(jvmtiEnv *jvmti, JNIEnv *jni) {
    (void)jvmti, (void)jni;
    printf("%d virtual threads started\n", starts);
    fflush(stdout);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
    (void)options, (void)reserved;
    jvmtiEnv *jvmti;
    jvmtiCapabilities capabilities = {0};
    memcpy(&capabilities, &(unsigned long){1UL << CAN_SUPPORT_VIRTUAL_THREADS}, sizeof(unsigned long));
    void *callbacks[VIRTUAL_THREAD_START - JVMTI_EVENT_VM_INIT + 1] = {
        [JVMTI_EVENT_VM_DEATH - JVMTI_EVENT_VM_INIT] = (void *)on_death,
        [VIRTUAL_THREAD_START - JVMTI_EVENT_VM_INIT] = (void *)on_start,
    };
    return (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_0) || (*jvmti)->AddCapabilities(jvmti, &capabilities) ||
           (*jvmti)->SetEventCallbacks(jvmti, (const jvmtiEventCallbacks *)callbacks, sizeof callbacks) ||
           (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VM_DEATH, NULL) ||
           (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, (jvmtiEvent)VIRTUAL_THREAD_START, NULL);
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *options, void *reserved) {
    return Agent_OnLoad(vm, options, reserved);
}
