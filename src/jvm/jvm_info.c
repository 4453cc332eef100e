#include "jvm/jvm_info.h"

#include "jvm/jvmti_env.h"
#include "jvm/vm_structs.h"

const char *jvm_property(const char *name) {
    jvmtiEnv *jvmti = jvmti_env_of(JVMTI_FOR_AGENT);
    char *value;
    return (*jvmti)->GetSystemProperty(jvmti, name, &value) == JVMTI_ERROR_NONE ? value : NULL;
}

/* NULL after the last. */
static const char *argument_at(int index) {
    static char **const *arguments;
    static const int *count;
    if (!arguments) {
        arguments = vm_static_address("Arguments", "_jvm_args_array");
        count = vm_static_address("Arguments", "_num_jvm_args");
    }
    return arguments && count && index < *count ? (*arguments)[index] : NULL;
}

bool jvm_has_argument(const char *wanted) {
    const char *argument;
    for (int i = 0; (argument = argument_at(i)); i++)
        if (strcmp(argument, wanted) == 0)
            return true;
    return false;
}

static const char *join_arguments(void) {
    static struct buffer joined;
    const char *argument;
    for (int i = 0; (argument = argument_at(i)); i++)
        buffer_printf(&joined, i > 0 ? " %s" : "%s", argument);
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
