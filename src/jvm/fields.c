#include "jvm/fields.h"

jfieldID field_find(JNIEnv *jni, const char *class_name, const char *name, const char *signature) {
    jclass type = (*jni)->FindClass(jni, class_name);
    jfieldID field = type ? (*jni)->GetFieldID(jni, type, name, signature) : NULL;
    (*jni)->ExceptionClear(jni);
    (*jni)->DeleteLocalRef(jni, type);
    return field;
}
