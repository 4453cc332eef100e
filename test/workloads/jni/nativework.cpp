// The native half of NativeWork.java.
#include <dlfcn.h>
#include <jni.h>
#include <unwind.h>

#include <ctime>
#include <stdexcept>

namespace {

volatile unsigned long sink;

// Reads the wall clock often, because that call stays in the vDSO.
__attribute__((noinline)) void burn() {
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    const long end = now.tv_sec * 1000 + now.tv_nsec / 1000000 + 250;
    do {
        for (int i = 0; i < 2000; i++)
            clock_gettime(CLOCK_MONOTONIC, &now);
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    } while (now.tv_sec * 1000 + now.tv_nsec / 1000000 < end);
}

__attribute__((noinline)) void fail() {
    throw std::runtime_error("expected");
}

} // namespace

namespace shapes {

struct Mesh {
    __attribute__((noipa)) static void refine(int passes, const char *) {
        burn();
        sink = sink + passes;
    }
};

} // namespace shapes

extern "C" {

JNIEXPORT void JNICALL Java_NativeWork_refine(JNIEnv *, jclass) {
    shapes::Mesh::refine(1, "");
    sink = sink + 1;
}

JNIEXPORT jstring JNICALL Java_NativeWork_throwAndCatch(JNIEnv *jni, jclass) {
    for (int i = 0; i < 50000; i++) {
        try {
            fail();
        } catch (const std::runtime_error &) {
            sink = sink + 1;
        }
    }
    Dl_info unwinder{};
    dladdr(reinterpret_cast<void *>(&_Unwind_RaiseException), &unwinder);
    return jni->NewStringUTF(unwinder.dli_fname);
}

JNIEXPORT jlong JNICALL Java_NativeWork_open(JNIEnv *jni, jclass, jstring path) {
    const char *characters = jni->GetStringUTFChars(path, nullptr);
    void *library = dlopen(characters, RTLD_LAZY);
    jni->ReleaseStringUTFChars(path, characters);
    return reinterpret_cast<jlong>(library);
}

JNIEXPORT void JNICALL Java_NativeWork_burnIn(JNIEnv *, jclass, jlong library) {
    reinterpret_cast<void (*)(void (*)())>(dlsym(reinterpret_cast<void *>(library), "outer_function"))(burn);
    sink = sink + 1;
}

JNIEXPORT void JNICALL Java_NativeWork_close(JNIEnv *, jclass, jlong library) {
    dlclose(reinterpret_cast<void *>(library));
}
}
