#include "jvm/fields.h"

#include <stdint.h>

jfieldID field_find(JNIEnv *jni, const char *class_name, const char *name, const char *signature) {
    jclass type = (*jni)->FindClass(jni, class_name);
    jfieldID field = NULL;
    if (type)
        field = (*jni)->GetFieldID(jni, type, name, signature);
    (*jni)->ExceptionClear(jni);
    (*jni)->DeleteLocalRef(jni, type);
    return field;
}

/* HotSpot's jfieldID of an instance field is its offset, above two tag bits. */
int field_offset(JNIEnv *jni, const char *class_name, const char *name, const char *signature) {
    return (int)((uintptr_t)field_find(jni, class_name, name, signature) >> 2);
}
