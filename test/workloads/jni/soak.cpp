// The native half of SoakStresses.java: code that holds the locks of malloc, the loader and the C++ unwinder.
#include <dlfcn.h>
#include <jni.h>

#include <cstdlib>
#include <stdexcept>
#include <string>
#include <thread>

namespace {

void *volatile sink;

void allocate() {
    void *blocks[64];
    for (size_t round = 0; round < 40; round++) {
        for (size_t i = 0; i < 64; i++)
            sink = blocks[i] = malloc(size_t{16} << (i + round) % 14);
        for (void *block : blocks)
            free(block);
    }
}

__attribute__((noinline)) void fail(int depth) {
    const std::string reason(100, 'x');
    if (depth == 0)
        throw std::runtime_error(reason);
    if (depth > 0)
        fail(depth - 1);
}

} // namespace

extern "C" {

JNIEXPORT void JNICALL Java_SoakStresses_allocate(JNIEnv *, jclass) {
    std::thread unknown_to_the_jvm(allocate);
    allocate();
    unknown_to_the_jvm.join();
}

JNIEXPORT jint JNICALL Java_SoakStresses_throwAndCatch(JNIEnv *, jclass, jint times) {
    jint caught = 0;
    for (jint i = 0; i < times; i++) {
        try {
            fail(i % 8);
        } catch (const std::runtime_error &) {
            caught++;
        }
    }
    return caught;
}

JNIEXPORT jboolean JNICALL Java_SoakStresses_loadAndUnload(JNIEnv *jni, jclass, jstring path) {
    const char *characters = jni->GetStringUTFChars(path, nullptr);
    void *library = dlopen(characters, RTLD_LAZY);
    jni->ReleaseStringUTFChars(path, characters);
    if (!library)
        return false;
    reinterpret_cast<void (*)(void (*)())>(dlsym(library, "outer_function"))(allocate);
    return dlclose(library) == 0;
}
}
