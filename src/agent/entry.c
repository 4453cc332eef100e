/* The doors through which the JVM enters: -agentpath, attach, and the start and end of its life. */
#include <poll.h>

#include "agent/agent.h"
#include "agent/reply_file.h"
#include "base/log.h"
#include "collect/stack_resolver.h"
#include "jvm/vm_structs.h"

static void JNICALL on_vm_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread) {
    (void)jvmti, (void)jni, (void)thread;
    agent_vm_started();
}

static void JNICALL on_vm_death(jvmtiEnv *jvmti, JNIEnv *jni) {
    (void)jvmti, (void)jni;
    agent_vm_ending();
}

/* Each attach comes here again, with the same statics. */
static bool load(JavaVM *vm) {
    if (agent_vm)
        return true;
    if (!vm_structs_load(vm) || (*vm)->GetEnv(vm, (void **)&agent_jvmti, JVMTI_VERSION_1_0) != JNI_OK) {
        log_error("this JVM is not a HotSpot with JVMTI");
        return false;
    }
    stack_resolver_load(vm);
    jvmtiEventCallbacks callbacks = {.VMInit = on_vm_init, .VMDeath = on_vm_death};
    (*agent_jvmti)->SetEventCallbacks(agent_jvmti, &callbacks, sizeof callbacks);
    (*agent_jvmti)->SetEventNotificationMode(agent_jvmti, JVMTI_ENABLE, JVMTI_EVENT_VM_INIT, NULL);
    (*agent_jvmti)->SetEventNotificationMode(agent_jvmti, JVMTI_ENABLE, JVMTI_EVENT_VM_DEATH, NULL);
    agent_vm = vm;
    return true;
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
    (void)reserved;
    struct error error;
    if (!load(vm))
        return STATUS_UNSUPPORTED_JVM;
    return agent_launch(options ? options : "", &error) ? STATUS_OK : (jint)error.status;
}

/* The JVM listens for an attach a little before it is ready for one. */
static void await_live_phase(JavaVM *vm) {
    jvmtiEnv *jvmti = agent_jvmti;
    for (int waited_ms = 0; waited_ms < 10000; waited_ms += 10) {
        jvmtiPhase phase;
        if (!jvmti && (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_0) == JNI_EVERSION)
            return;
        if (jvmti && (*jvmti)->GetPhase(jvmti, &phase) == JVMTI_ERROR_NONE && phase >= JVMTI_PHASE_LIVE &&
            phase != JVMTI_PHASE_START)
            break;
        poll(NULL, 0, 10);
    }
    if (jvmti && jvmti != agent_jvmti)
        (*jvmti)->DisposeEnvironment(jvmti);
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *options, void *reserved) {
    (void)reserved;
    await_live_phase(vm);
    if (!load(vm))
        return STATUS_UNSUPPORTED_JVM;
    return reply_file_execute(options ? options : "");
}
