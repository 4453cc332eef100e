#include "threads/rename_hook.h"

#include "base/clock.h"
#include "base/embed.h"
#include "jvm/thread_object.h"
#include "jvm/vm_structs.h"
#include "threads/inherited_names.h"
#include "threads/registry.h"

#define BOOT_CLASS "tagent/boot/RenameHook"

EMBED_FILE(boot_class, "build/boot/" BOOT_CLASS ".class");

static void(JNICALL *set_native_name)(JNIEnv *jni, jobject thread, jstring name);
static bool installed;

static void record_rename(JNIEnv *jni, jobject object, jstring string, struct name_note *note) {
    uint16_t units[NAME_MAX_UNITS];
    struct raw_name name = thread_object_read_string(jni, string, units);
    void *vm_thread = thread_object_vm_thread(jni, object);
    *note = inherited_names_prepare(name);

    struct thread *thread = registry_self();
    if (thread && thread->slot.vm_thread == vm_thread) {
        name_history_rename(&thread->history, &thread->slot, name, ORIGIN_JAVA, clock_now());
        return;
    }
    registry_lock();
    thread = registry_find_java(vm_thread);
    if (thread)
        name_history_rename(&thread->history, &thread->slot, name, ORIGIN_JAVA, clock_now());
    if (thread && vm_thread == pthread_getspecific(slot_table.vm_thread_key))
        registry_claim(thread); /* a listed thread: its next rename needs no lock */
    registry_unlock();
}

static void JNICALL on_set_native_name(JNIEnv *jni, jobject object, jstring name) {
    struct name_note note = {0};
    if (name)
        record_rename(jni, object, name, &note);
    set_native_name(jni, object, name);
    inherited_names_note(note);
}

static void JNICALL bind_hook(JNIEnv *jni, jclass boot, jclass thread_class) {
    (void)boot;
    JNINativeMethod hook = {"setNativeName", "(Ljava/lang/String;)V", (void *)on_set_native_name};
    installed = (*jni)->RegisterNatives(jni, thread_class, &hook, 1) == JNI_OK;
}

static bool explain_failure(JNIEnv *jni, struct error *error) {
    (*jni)->ExceptionClear(jni);
    if ((*jni)->FindClass(jni, BOOT_CLASS))
        return error_set(error, STATUS_SIGNAL_IN_USE, "another copy of tagent is loaded in this JVM: use that one");
    (*jni)->ExceptionClear(jni);
    return error_set(error, STATUS_NO_RESOURCES, "cannot define the class that hooks Thread.setName");
}

/* JDK 17 and later warn on stdout when anyone but a boot class rebinds a native method of the JDK. */
bool rename_hook_install(JNIEnv *jni, struct error *error) {
    if (installed)
        return true;
    *(void **)&set_native_name = vm_symbol("JVM_SetNativeThreadName");
    if (!set_native_name)
        return error_set(error, STATUS_UNSUPPORTED_JVM, "this JVM has no JVM_SetNativeThreadName");
    jclass boot =
        (*jni)->DefineClass(jni, BOOT_CLASS, NULL, (const jbyte *)boot_class, (jsize)EMBEDDED_SIZE(boot_class));
    if (!boot)
        return explain_failure(jni, error);

    JNINativeMethod binder = {"bind", "(Ljava/lang/Class;)V", (void *)bind_hook};
    jclass thread_class = (*jni)->FindClass(jni, "java/lang/Thread");
    jmethodID install = thread_class ? (*jni)->GetStaticMethodID(jni, boot, "install", binder.signature) : NULL;
    if (install && (*jni)->RegisterNatives(jni, boot, &binder, 1) == JNI_OK)
        (*jni)->CallStaticVoidMethod(jni, boot, install, thread_class);
    (*jni)->ExceptionClear(jni);
    return installed || error_set(error, STATUS_UNSUPPORTED_JVM, "cannot hook Thread.setNativeName");
}
