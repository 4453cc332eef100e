/*
 * Most blobs are one stub and carry its name. A few hold many, which JVMTI lists on request. Asking only when a sample
 * needs it costs nothing at start-up.
 */
#include "jvm/stub_names.h"

#include <pthread.h>

#include "base/text.h"
#include "jvm/jvmti_env.h"

#define MAX_NAME 64

struct stub {
    uintptr_t start, end;
    char name[MAX_NAME];
};

/* How the JVM's callback finds who asked. */
static struct {
    pthread_t thread;
    struct stub_names *names;
} listing;

static bool holds_many_stubs(const char *blob_name) {
    return text_starts_with(text_of(blob_name), "StubRoutines");
}

/* Code that other threads generate while the event is on is reported on those threads. */
static void JNICALL on_stub(jvmtiEnv *env, const char *name, const void *address, jint length) {
    (void)env;
    if (!pthread_equal(pthread_self(), listing.thread) || holds_many_stubs(name) ||
        text_starts_with(text_of(name), "I2C/C2I"))
        return;
    struct stub stub = {(uintptr_t)address, (uintptr_t)address + length, ""};
    memcpy(stub.name, name, strnlen(name, MAX_NAME - 1));
    (void)ARRAY_PUSH(&listing.names->stubs, stub); /* without it, the blob's name stands in */
}

static void list_stubs(struct stub_names *names) {
    jvmtiEnv *jvmti = jvmti_env_of(JVMTI_FOR_STUBS);
    jvmtiEventCallbacks callbacks = {.DynamicCodeGenerated = on_stub};
    (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
    names->stubs.count = 0;
    listing.names = names;
    listing.thread = pthread_self();
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_DYNAMIC_CODE_GENERATED, NULL);
    (*jvmti)->GenerateEvents(jvmti, JVMTI_EVENT_DYNAMIC_CODE_GENERATED);
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_DISABLE, JVMTI_EVENT_DYNAMIC_CODE_GENERATED, NULL);
}

static const char *find_listed(const struct stub_names *names, uintptr_t pc) {
    for (size_t i = 0; i < names->stubs.count; i++)
        if (pc >= names->stubs.items[i].start && pc < names->stubs.items[i].end)
            return names->stubs.items[i].name;
    return NULL;
}

/* Listing walks the whole code cache under a lock, so each blob may cause it once. */
static const char *find_in_shared_blob(struct stub_names *names, uintptr_t blob, uintptr_t pc) {
    const char *name = find_listed(names, pc);
    if (name || map_find(&names->listed_blobs, blob))
        return name;
    if (!map_put(&names->listed_blobs, blob, true))
        return NULL;
    list_stubs(names);
    return find_listed(names, pc);
}

bool stub_name(struct vm_memory *memory, struct stub_names *names, uintptr_t blob, uintptr_t pc, struct buffer *name) {
    char own[MAX_NAME] = "";
    uintptr_t address = vm_memory_pointer(memory, blob + memory->layout->blob_name);
    for (size_t i = 0; i < MAX_NAME - 1; i++) {
        if (!vm_memory_read(memory, &own[i], address + i, 1))
            return false;
        if (own[i] == '\0')
            break;
    }
    const char *listed = NULL;
    if (holds_many_stubs(own))
        listed = find_in_shared_blob(names, blob, pc);
    buffer_clear(name);
    buffer_append_string(name, listed ? listed : own);
    return name->length > 0 && !name->failed;
}
