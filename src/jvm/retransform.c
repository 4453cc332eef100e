#include "jvm/retransform.h"

#include "base/clock.h"
#include "jvm/jvmti_env.h"

static bool is_named(jvmtiEnv *jvmti, jclass type, const struct interner *names) {
    char *signature = NULL;
    jboolean is_modifiable = JNI_FALSE;
    if ((*jvmti)->GetClassSignature(jvmti, type, &signature, NULL) == JVMTI_ERROR_NONE && signature[0] == 'L' &&
        interner_find(names, signature + 1, strlen(signature) - 2) != NO_ID)
        (*jvmti)->IsModifiableClass(jvmti, type, &is_modifiable);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)signature);
    return is_modifiable;
}

bool retransform_classes(JNIEnv *jni, const struct interner *names, int64_t *pause, struct error *error) {
    jvmtiEnv *jvmti = jvmti_env_of(JVMTI_FOR_AGENT);
    jint count = 0;
    jclass *classes = NULL;
    jvmtiError result = (*jvmti)->AddCapabilities(jvmti, &(jvmtiCapabilities){.can_retransform_classes = 1});
    if (result == JVMTI_ERROR_NONE)
        result = (*jvmti)->GetLoadedClasses(jvmti, &count, &classes);
    if (result != JVMTI_ERROR_NONE)
        return error_set(error, STATUS_UNSUPPORTED_JVM, "this JVM cannot retransform classes (JVMTI error %d)", result);
    if ((*jni)->EnsureLocalCapacity(jni, count + 16) != JNI_OK) /* only -Xcheck:jni counts them */
        (*jni)->ExceptionClear(jni);
    jint chosen = 0;
    for (jint i = 0; i < count; i++) {
        if (is_named(jvmti, classes[i], names))
            classes[chosen++] = classes[i];
        else
            (*jni)->DeleteLocalRef(jni, classes[i]);
    }
    int64_t before = clock_now();
    if (chosen > 0)
        result = (*jvmti)->RetransformClasses(jvmti, chosen, classes);
    *pause += clock_now() - before;
    for (jint i = 0; i < chosen; i++)
        (*jni)->DeleteLocalRef(jni, classes[i]);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)classes);
    return result == JVMTI_ERROR_NONE ||
           error_set(error, STATUS_UNSUPPORTED_JVM, "the JVM refused to retransform classes (JVMTI error %d)", result);
}
