/* The native side of Tagent.execute in tagent.jar. */
#include <stdlib.h>

#include "agent/agent.h"

JNIEXPORT jbyteArray JNICALL Java_tagent_Tagent_execute(JNIEnv *jni, jclass type, jbyteArray options, jintArray status);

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
    LOCAL_BUFFER(answer);
    struct error error;
    bool ok = execute_bytes(jni, options, &answer, &error);
    struct text text = ok ? text_of_buffer(&answer) : text_of(error.message);
    (*jni)->SetIntArrayRegion(jni, status, 0, 1, &(jint){ok ? STATUS_OK : (jint)error.status});
    jbyteArray reply = (*jni)->NewByteArray(jni, (jsize)text.length);
    if (reply)
        (*jni)->SetByteArrayRegion(jni, reply, 0, (jsize)text.length, (const jbyte *)text.bytes);
    return reply;
}
