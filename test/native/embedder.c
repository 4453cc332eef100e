/*
 * A C program that starts a JVM, runs Work.burn, and returns from main without DestroyJavaVM.
 * Arguments: libjvm.so, then the JVM's options. With "-" for the library it stands in for a JVM that is not HotSpot:
 * it calls Agent_OnLoad of the library in the next argument, with the options in the one after.
 */
#include <dlfcn.h>
#include <jni.h>
#include <stdio.h>
#include <string.h>

#define MAX_OPTIONS 8

static void *find(const char *library, const char *function) {
    void *handle = dlopen(library, RTLD_NOW | RTLD_GLOBAL);
    return handle ? dlsym(handle, function) : NULL;
}

static int load_into_other_jvm(const char *library, char *options) {
    static const struct JNIInvokeInterface_ functions;
    JavaVM vm = &functions;
    jint (*on_load)(JavaVM *, char *, void *) = find(library, "Agent_OnLoad");
    return on_load ? on_load(&vm, options, NULL) : 1;
}

int main(int argc, char **argv) {
    if (argc == 4 && strcmp(argv[1], "-") == 0)
        return load_into_other_jvm(argv[2], argv[3]);
    jint (*create)(JavaVM **, void **, void *) = argc > 1 ? find(argv[1], "JNI_CreateJavaVM") : NULL;
    JavaVMOption options[MAX_OPTIONS];
    JavaVMInitArgs arguments = {JNI_VERSION_1_8, 0, options, JNI_FALSE};
    for (int i = 2; i < argc && arguments.nOptions < MAX_OPTIONS; i++)
        options[arguments.nOptions++] = (JavaVMOption){argv[i], NULL};
    JavaVM *vm;
    JNIEnv *jni;
    if (!create || create(&vm, (void **)&jni, &arguments) != JNI_OK)
        return 1;
    jclass work = (*jni)->FindClass(jni, "Work");
    if (!work)
        return 1;
    (*jni)->CallStaticVoidMethod(jni, work, (*jni)->GetStaticMethodID(jni, work, "burn", "(J)V"), (jlong)200);
    puts("done");
    return 5;
}
