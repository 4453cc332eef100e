#include "jvm/jvmti_env.h"

#include "jvm/layout_lookup.h"
#include "jvm/vm_structs.h"

static jvmtiEnv *environments[JVMTI_USER_COUNT];

static jint open_all(JavaVM *vm) {
    jint result = JNI_OK;
    for (int i = 0; i < JVMTI_USER_COUNT && result == JNI_OK; i++)
        if (!environments[i])
            result = (*vm)->GetEnv(vm, (void **)&environments[i], JVMTI_VERSION_1_0);
    return result;
}

/*
 * If continuations are enabled, GetEnv makes every virtual thread report its mounts to JVMTI, which slows it and which
 * tagent does not need. At launch no other thread reads the flag yet. Another agent's GetEnv turns the reports on.
 */
jint jvmti_env_open_all(JavaVM *vm, bool at_launch) {
    bool *continuations = at_launch && layout_release_is_known() ? vm_flag_address("VMContinuations") : NULL;
    if (!continuations || !*continuations)
        return open_all(vm);
    *continuations = false;
    jint result = open_all(vm);
    *continuations = true;
    return result;
}

jvmtiEnv *jvmti_env_of(enum jvmti_user user) {
    return environments[user];
}
