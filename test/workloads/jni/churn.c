/* The native part of Churn. As an agent, it hides a field from HotSpot's tables, as an unknown JVM would. */
#include <dlfcn.h>
#include <jvmti.h>
#include <stdint.h>
#include <string.h>

static jvmtiEnv *jvmti;

JNIEXPORT jint JNICALL Java_Churn_redefine(JNIEnv *jni, jclass churn, jclass class, jbyteArray bytes) {
    (void)churn;
    if (!jvmti) {
        JavaVM *vm;
        jvmtiCapabilities capabilities = {.can_redefine_classes = 1};
        if ((*jni)->GetJavaVM(jni, &vm) != JNI_OK || (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_0) != JNI_OK)
            return JVMTI_ERROR_INTERNAL;
        (*jvmti)->AddCapabilities(jvmti, &capabilities);
    }
    jbyte *content = (*jni)->GetByteArrayElements(jni, bytes, NULL);
    jvmtiClassDefinition definition = {class, (*jni)->GetArrayLength(jni, bytes), (unsigned char *)content};
    jvmtiError error = (*jvmti)->RedefineClasses(jvmti, 1, &definition);
    (*jni)->ReleaseByteArrayElements(jni, bytes, content, JNI_ABORT);
    return (jint)error;
}

static uintptr_t exported(const char *name) {
    return *(const uintptr_t *)dlsym(RTLD_DEFAULT, name);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *field, void *reserved) {
    (void)vm, (void)reserved;
    uintptr_t column = exported("gHotSpotVMStructEntryFieldNameOffset");
    for (uintptr_t entry = exported("gHotSpotVMStructs");; entry += exported("gHotSpotVMStructEntryArrayStride")) {
        const char **name = (const char **)(entry + column);
        if (!*name)
            return JNI_OK;
        if (strcmp(*name, field) == 0)
            *name = "hidden";
    }
}
