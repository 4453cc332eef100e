#include "jvm/asgct.h"

#include "base/text.h"
#include "jvm/jvmti_env.h"
#include "jvm/thread_object.h"
#include "jvm/vm_structs.h"

#define MAX_ENV_OFFSET (1 << 16)

static void deallocate(jvmtiEnv *jvmti, void *memory) {
    (*jvmti)->Deallocate(jvmti, memory);
}

/* Listing a class's methods makes their jmethodIDs. */
static void JNICALL on_class_prepare(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jclass class) {
    (void)jni, (void)thread;
    jint count;
    jmethodID *methods;
    if ((*jvmti)->GetClassMethods(jvmti, class, &count, &methods) == JVMTI_ERROR_NONE)
        deallocate(jvmti, methods);
}

/* AsyncGetCallTrace refuses to work unless someone listens to this event. */
static void JNICALL on_class_load(jvmtiEnv *env, JNIEnv *jni, jthread thread, jclass class) {
    (void)env, (void)jni, (void)thread, (void)class;
}

bool asgct_start(JNIEnv *jni, struct asgct_setup *setup, struct error *error) {
    jvmtiEnv *jvmti = jvmti_env_of(JVMTI_FOR_ASGCT);
    *(void **)&setup->function = vm_symbol("AsyncGetCallTrace");
    jthread self;
    if ((*jvmti)->GetCurrentThread(jvmti, &self) == JVMTI_ERROR_NONE) /* a JNIEnv is a field of its JavaThread */
        setup->env_offset = (intptr_t)jni - (intptr_t)thread_object_vm_thread(jni, self);
    if (!setup->function || setup->env_offset <= 0 || setup->env_offset > MAX_ENV_OFFSET)
        return error_set(error, STATUS_UNSUPPORTED_JVM, "this JVM has no usable AsyncGetCallTrace");
    jvmtiCapabilities capabilities = {.can_get_line_numbers = 1};
    jvmtiEventCallbacks callbacks = {.ClassLoad = on_class_load, .ClassPrepare = on_class_prepare};
    (*jvmti)->AddCapabilities(jvmti, &capabilities);
    jvmti_listen(jvmti, callbacks, JVMTI_EVENT_CLASS_LOAD, JVMTI_EVENT_CLASS_PREPARE);
    jvmti_visit_classes(jvmti, jni, on_class_prepare);
    return true;
}

void asgct_stop(void) {
    jvmtiEnv *jvmti = jvmti_env_of(JVMTI_FOR_ASGCT);
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_DISABLE, JVMTI_EVENT_CLASS_LOAD, NULL);
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_DISABLE, JVMTI_EVENT_CLASS_PREPARE, NULL);
}

static void set_text(struct buffer *out, struct text modified_utf8) {
    buffer_clear(out);
    text_append_modified_utf8(out, modified_utf8);
}

bool asgct_method_names(JNIEnv *jni, jmethodID method, struct method_names *names) {
    jvmtiEnv *jvmti = jvmti_env_of(JVMTI_FOR_ASGCT);
    jclass class;
    if ((*jvmti)->GetMethodDeclaringClass(jvmti, method, &class) != JVMTI_ERROR_NONE)
        return false;
    char *holder = NULL, *name = NULL, *signature = NULL;
    (*jvmti)->GetClassSignature(jvmti, class, &holder, NULL);
    (*jvmti)->GetMethodName(jvmti, method, &name, &signature, NULL);
    bool found = holder && name && signature;
    if (found) {
        set_text(&names->holder, (struct text){holder + 1, strlen(holder) - 2}); /* without L and ; */
        set_text(&names->name, text_of(name));
        set_text(&names->signature, text_of(signature));
    }
    deallocate(jvmti, holder);
    deallocate(jvmti, name);
    deallocate(jvmti, signature);
    (*jni)->DeleteLocalRef(jni, class);
    return found && !names->holder.failed && !names->name.failed && !names->signature.failed;
}

int asgct_method_line(jmethodID method, int bci) {
    jvmtiEnv *jvmti = jvmti_env_of(JVMTI_FOR_ASGCT);
    jint count;
    jvmtiLineNumberEntry *table;
    if ((*jvmti)->GetLineNumberTable(jvmti, method, &count, &table) != JVMTI_ERROR_NONE)
        return 0;
    jvmtiLineNumberEntry best = {.start_location = -1};
    for (jint i = 0; i < count; i++)
        if (table[i].start_location <= bci && table[i].start_location > best.start_location)
            best = table[i];
    deallocate(jvmti, table);
    return best.line_number;
}

enum marker asgct_error_marker(int error) {
    long marker = MARKER_ASGCT_NO_CLASS_LOAD - (error + 1L);
    return marker <= MARKER_ASGCT_SAFEPOINT ? (enum marker)marker : MARKER_ASGCT_UNKNOWN_STATE;
}
