/* Where the JVM calls the agent: -agentpath, attach, and the start and end of its life. */
#include <poll.h>

#include "agent/agent.h"
#include "agent/reply_file.h"
#include "base/log.h"
#include "jvm/jvmti_env.h"
#include "jvm/vm_scopes.h"
#include "jvm/vm_structs.h"

static void JNICALL on_vm_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread) {
    (void)jvmti, (void)jni, (void)thread;
    agent_vm_started();
}

static void JNICALL on_vm_death(jvmtiEnv *jvmti, JNIEnv *jni) {
    (void)jvmti, (void)jni;
    agent_vm_ending();
}

/* The JVM listens for an attach a little before it is ready for one. */
static bool open_jvmti(JavaVM *vm, bool at_launch) {
    for (int waited_ms = 0; waited_ms < 10000; waited_ms += 10) {
        jint result = jvmti_env_open_all(vm, at_launch);
        if (at_launch || (result != JNI_OK && result != JNI_EDETACHED))
            return result == JNI_OK;
        jvmtiEnv *jvmti = jvmti_env_of(JVMTI_FOR_AGENT);
        jvmtiPhase phase;
        if (result == JNI_OK && (*jvmti)->GetPhase(jvmti, &phase) == JVMTI_ERROR_NONE &&
            (phase == JVMTI_PHASE_LIVE || phase == JVMTI_PHASE_DEAD))
            return true;
        poll(NULL, 0, 10);
    }
    return jvmti_env_open_all(vm, false) == JNI_OK;
}

/* Each attach comes here again, with the same statics. */
static bool load(JavaVM *vm, bool at_launch) {
    if ((!agent_is_loaded() && !vm_structs_load(vm)) || !open_jvmti(vm, at_launch)) {
        log_error("this JVM is not a HotSpot with JVMTI");
        return false;
    }
    if (agent_is_loaded())
        return true;
    vm_scopes_request_detail();
    agent_load(vm);
    jvmtiEventCallbacks callbacks = {.VMInit = on_vm_init, .VMDeath = on_vm_death};
    jvmti_listen(jvmti_env_of(JVMTI_FOR_AGENT), callbacks, JVMTI_EVENT_VM_INIT, JVMTI_EVENT_VM_DEATH);
    return true;
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
    (void)reserved;
    struct error error;
    if (!load(vm, true))
        return STATUS_UNSUPPORTED_JVM;
    return agent_launch(options ? options : "", &error) ? STATUS_OK : (jint)error.status;
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *options, void *reserved) {
    (void)reserved;
    if (!load(vm, false))
        return STATUS_UNSUPPORTED_JVM;
    return reply_file_execute(options ? options : "");
}
