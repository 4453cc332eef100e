#include "jvm/jvm_info.h"

#include "jvm/jvmti_env.h"
#include "jvm/vm_structs.h"

const char *jvm_property(const char *name) {
    jvmtiEnv *jvmti = jvmti_env_of(JVMTI_FOR_AGENT);
    char *value;
    return (*jvmti)->GetSystemProperty(jvmti, name, &value) == JVMTI_ERROR_NONE ? value : NULL;
}

static const char *join_arguments(void) {
    char **const *arguments = vm_static_address("Arguments", "_jvm_args_array");
    const int *count = vm_static_address("Arguments", "_num_jvm_args");
    static struct buffer joined;
    for (int i = 0; arguments && count && i < *count; i++)
        buffer_printf(&joined, i > 0 ? " %s" : "%s", (*arguments)[i]);
    return buffer_string(&joined);
}

void jvm_describe(struct profile_info *info) {
    static struct profile_info known;
    if (!known.jvm_arguments) {
        known.jvm_name = jvm_property("java.vm.name");
        known.jvm_version = jvm_property("java.vm.version");
        known.java_command = jvm_property("sun.java.command");
        known.jvm_arguments = join_arguments();
    }
    info->jvm_name = known.jvm_name;
    info->jvm_version = known.jvm_version;
    info->java_command = known.java_command;
    info->jvm_arguments = known.jvm_arguments;
}
