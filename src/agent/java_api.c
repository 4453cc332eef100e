#include "agent/java_api.h"

#include "agent/agent.h"
#include "base/log.h"
#include "jvm/jvmti_env.h"
#include "jvm/thread_object.h"
#include "threads/java_threads.h"
#include "threads/registry.h"

JNIEXPORT jbyteArray JNICALL Java_tagent_Tagent_execute(JNIEnv *jni, jclass type, jbyteArray options, jintArray status);
JNIEXPORT jobject JNICALL Java_tagent_TaskName_buffer(JNIEnv *jni, jclass type, jobject object);

static bool execute_bytes(JNIEnv *jni, jbyteArray options, struct buffer *answer, struct error *error) {
    jsize length = (*jni)->GetArrayLength(jni, options);
    char *text = calloc((size_t)length + 1, 1);
    if (!text)
        return error_no_memory(error);
    (*jni)->GetByteArrayRegion(jni, options, 0, length, (jbyte *)text);
    bool ok = agent_execute(text, (struct reply){.answer = answer, .caller_shows_error = true, .answer_is_text = true},
                            error);
    free(text);
    return ok && (answer->length < INT32_MAX ||
                  error_set(error, STATUS_NO_RESOURCES, "the profile is too large for a string: dump it to a file"));
}

JNIEXPORT jbyteArray JNICALL Java_tagent_Tagent_execute(JNIEnv *jni, jclass type, jbyteArray options,
                                                        jintArray status) {
    (void)type;
    struct buffer answer = {0};
    struct error error;
    bool ok = execute_bytes(jni, options, &answer, &error);
    struct text text = ok ? text_of_buffer(&answer) : text_of(error.message);
    (*jni)->SetIntArrayRegion(jni, status, 0, 1, &(jint){ok ? STATUS_OK : (jint)error.status});
    jbyteArray reply = (*jni)->NewByteArray(jni, (jsize)text.length);
    if (reply)
        (*jni)->SetByteArrayRegion(jni, reply, 0, (jsize)text.length, (const jbyte *)text.bytes);
    buffer_free(&answer);
    return reply;
}

JNIEXPORT jobject JNICALL Java_tagent_TaskName_buffer(JNIEnv *jni, jclass type, jobject object) {
    (void)type;
    if (!java_threads_are_tracked())
        return NULL;
    void *vm_thread = thread_object_vm_thread(jni, object);
    int64_t java_id = thread_object_id(jni, object);
    registry_lock();
    struct thread *thread = registry_find_java(vm_thread);
    if (thread && thread->slot.java_id != java_id)
        thread = NULL; /* it has just ended, and another has its JavaThread */
    if (thread && !thread->slot.scope)
        thread->slot.scope = calloc(1, sizeof(struct scope_buffer));
    struct scope_buffer *scope = thread ? thread->slot.scope : NULL;
    registry_unlock();
    static atomic_bool has_warned;
    if (thread && !scope && !atomic_exchange(&has_warned, true))
        log_warn("out of memory: some scopes are left out, and their samples carry the thread's own name");
    jlong size = offsetof(struct scope_buffer, units) + sizeof scope->units;
    return scope ? (*jni)->NewDirectByteBuffer(jni, scope, size) : NULL;
}

/* The JVM finds an agent's native methods by itself only once its first attach has returned. */
static void connect_class(JNIEnv *jni, jclass type) {
    JNINativeMethod method = {"buffer", "(Ljava/lang/Thread;)Ljava/nio/ByteBuffer;",
                              (void *)Java_tagent_TaskName_buffer};
    jmethodID connect = (*jni)->GetStaticMethodID(jni, type, "connect", "()V");
    if (connect && (*jni)->RegisterNatives(jni, type, &method, 1) == JNI_OK)
        (*jni)->CallStaticVoidMethod(jni, type, connect);
    (*jni)->ExceptionClear(jni);
}

void java_api_connect(JNIEnv *jni) {
    jvmtiEnv *jvmti = jvmti_env_of(JVMTI_FOR_AGENT);
    jint count;
    jclass *types;
    if ((*jvmti)->GetLoadedClasses(jvmti, &count, &types) != JVMTI_ERROR_NONE)
        return;
    if ((*jni)->EnsureLocalCapacity(jni, count + 16) != JNI_OK) /* only -Xcheck:jni counts them */
        (*jni)->ExceptionClear(jni);
    registry_keep_ended(true); /* this thread writes to the buffers of others, which may end meanwhile */
    for (jint i = 0; i < count; i++) {
        char *signature;
        if ((*jvmti)->GetClassSignature(jvmti, types[i], &signature, NULL) == JVMTI_ERROR_NONE) {
            if (strcmp(signature, "Ltagent/TaskName;") == 0)
                connect_class(jni, types[i]);
            (*jvmti)->Deallocate(jvmti, (unsigned char *)signature);
        }
        (*jni)->DeleteLocalRef(jni, types[i]);
    }
    registry_keep_ended(false);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)types);
}
