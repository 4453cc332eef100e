#include "agent/xrun.h"

#include <dlfcn.h>
#include <string.h>

#include "base/log.h"
#include "base/text.h"
#include "jvm/jvm_info.h"
#include "jvm/jvmti_env.h"
#include "jvm/vm_structs.h"

typedef jint JNICALL on_load(JavaVM *vm, char *options, void *reserved);

static bool was_asked;

static const char *string_flag(const char *name) {
    const char *const *value = vm_flag_address(name);
    return value && *value ? *value : "";
}

static bool dumps_archive(void) {
    const char *aot_mode = string_flag("AOTMode");
    return *string_flag("ArchiveClassesAtExit") || *string_flag("AOTCacheOutput") || strcmp(aot_mode, "record") == 0 ||
           strcmp(aot_mode, "create") == 0 || vm_flag_is_on("RecordDynamicDumpInfo") ||
           vm_flag_is_on("AutoCreateSharedArchive") || jvm_has_argument("-Xshare:dump");
}

static jint JNICALL stay_out(JavaVM *vm, char *options, void *reserved) {
    (void)vm, (void)options, (void)reserved;
    log_warn("this JVM dumps a class archive, which allows no agent, so it is not profiled");
    return JNI_OK;
}

__attribute__((used)) static on_load *choose_on_load(void) {
    was_asked = true;
    return vm_structs_load(NULL) && dumps_archive() ? stay_out : NULL;
}

JNIEXPORT on_load JVM_OnLoad __attribute__((ifunc("choose_on_load")));

void xrun_restore_path(void) {
    static const char property[] = "sun.boot.library.path";
    char *path = was_asked ? (char *)jvm_property(property) : NULL; /* a copy */
    char *last = path ? strrchr(path, ':') : NULL;
    Dl_info self;
    if (!last || !dladdr(&was_asked, &self) || !text_starts_with(text_of(self.dli_fname), last + 1))
        return;
    *last = '\0';
    jvmtiEnv *jvmti = jvmti_env_of(JVMTI_FOR_AGENT);
    (*jvmti)->SetSystemProperty(jvmti, property, path);
}
