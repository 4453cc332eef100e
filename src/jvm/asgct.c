#include "jvm/asgct.h"

#include "base/text.h"
#include "jvm/jvmti_env.h"
#include "jvm/vm_structs.h"

static jvmtiEnv *jvmti;

static void deallocate(void *memory) {
    (*jvmti)->Deallocate(jvmti, memory);
}

static void make_method_ids(jclass class) {
    jint count;
    jmethodID *methods;
    if ((*jvmti)->GetClassMethods(jvmti, class, &count, &methods) == JVMTI_ERROR_NONE)
        deallocate(methods);
}

static void JNICALL on_class_prepare(jvmtiEnv *env, JNIEnv *jni, jthread thread, jclass class) {
    (void)env, (void)jni, (void)thread;
    make_method_ids(class);
}

/* AsyncGetCallTrace refuses to work unless someone listens to this event. */
static void JNICALL on_class_load(jvmtiEnv *env, JNIEnv *jni, jthread thread, jclass class) {
    (void)env, (void)jni, (void)thread, (void)class;
}

static void set_events(jvmtiEventMode mode) {
    (*jvmti)->SetEventNotificationMode(jvmti, mode, JVMTI_EVENT_CLASS_LOAD, NULL);
    (*jvmti)->SetEventNotificationMode(jvmti, mode, JVMTI_EVENT_CLASS_PREPARE, NULL);
}

static void make_ids_of_loaded_classes(JNIEnv *jni) {
    jint count;
    jclass *classes;
    if ((*jvmti)->GetLoadedClasses(jvmti, &count, &classes) != JVMTI_ERROR_NONE)
        return;
    for (jint i = 0; i < count; i++) {
        make_method_ids(classes[i]);
        (*jni)->DeleteLocalRef(jni, classes[i]);
    }
    deallocate(classes);
}

static void prepare_jvmti(void) {
    jvmti = jvmti_env_of(JVMTI_FOR_ASGCT);
    jvmtiCapabilities capabilities = {.can_get_line_numbers = 1};
    jvmtiEventCallbacks callbacks = {.ClassLoad = on_class_load, .ClassPrepare = on_class_prepare};
    (*jvmti)->AddCapabilities(jvmti, &capabilities);
    (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
}

/* A JNIEnv is a field of its JavaThread, whose address is in Thread.eetop. Gives 0 on failure. */
static intptr_t find_env_offset(JNIEnv *jni) {
    jclass class = (*jni)->FindClass(jni, "java/lang/Thread");
    jfieldID eetop = class ? (*jni)->GetFieldID(jni, class, "eetop", "J") : NULL;
    if (!eetop)
        return 0;
    jmethodID current = (*jni)->GetStaticMethodID(jni, class, "currentCarrierThread", "()Ljava/lang/Thread;");
    (*jni)->ExceptionClear(jni);
    if (!current)
        current = (*jni)->GetStaticMethodID(jni, class, "currentThread", "()Ljava/lang/Thread;");
    jobject thread = current ? (*jni)->CallStaticObjectMethod(jni, class, current) : NULL;
    if ((*jni)->ExceptionCheck(jni) || !thread)
        return 0;
    return (intptr_t)jni - (intptr_t)(*jni)->GetLongField(jni, thread, eetop);
}

bool asgct_start(JNIEnv *jni, struct asgct_setup *setup, struct error *error) {
    enum {
        MAX_ENV_OFFSET = 1 << 16
    };
    *(void **)&setup->function = vm_symbol("AsyncGetCallTrace");
    setup->env_offset = find_env_offset(jni);
    (*jni)->ExceptionClear(jni);
    if (!setup->function || setup->env_offset <= 0 || setup->env_offset > MAX_ENV_OFFSET)
        return error_set(error, STATUS_UNSUPPORTED_JVM, "this JVM has no usable AsyncGetCallTrace");
    prepare_jvmti();
    set_events(JVMTI_ENABLE);
    make_ids_of_loaded_classes(jni);
    return true;
}

void asgct_stop(void) {
    set_events(JVMTI_DISABLE);
}

static bool set_text(struct buffer *out, struct text modified_utf8) {
    buffer_clear(out);
    text_append_modified_utf8(out, modified_utf8);
    return !out->failed;
}

bool asgct_method_names(JNIEnv *jni, jmethodID method, struct method_names *names) {
    jclass class;
    if ((*jvmti)->GetMethodDeclaringClass(jvmti, method, &class) != JVMTI_ERROR_NONE)
        return false;
    char *holder = NULL, *name = NULL, *signature = NULL;
    bool found = (*jvmti)->GetClassSignature(jvmti, class, &holder, NULL) == JVMTI_ERROR_NONE &&
                 (*jvmti)->GetMethodName(jvmti, method, &name, &signature, NULL) == JVMTI_ERROR_NONE &&
                 set_text(&names->holder, (struct text){holder + 1, strlen(holder) - 2}) && /* without L and ; */
                 set_text(&names->name, text_of(name)) && set_text(&names->signature, text_of(signature));
    deallocate(holder);
    deallocate(name);
    deallocate(signature);
    (*jni)->DeleteLocalRef(jni, class);
    return found;
}

int asgct_method_line(jmethodID method, int bci) {
    jint count;
    jvmtiLineNumberEntry *table;
    if ((*jvmti)->GetLineNumberTable(jvmti, method, &count, &table) != JVMTI_ERROR_NONE)
        return 0;
    jvmtiLineNumberEntry best = {.start_location = -1};
    for (jint i = 0; i < count; i++)
        if (table[i].start_location <= bci && table[i].start_location > best.start_location)
            best = table[i];
    deallocate(table);
    return best.line_number;
}

enum marker asgct_error_marker(int error) {
    long marker = MARKER_ASGCT_NO_CLASS_LOAD - (error + 1L);
    return marker <= MARKER_ASGCT_SAFEPOINT ? (enum marker)marker : MARKER_ASGCT_UNKNOWN_STATE;
}
