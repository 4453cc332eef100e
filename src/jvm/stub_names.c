/*
 * Most blobs are one stub and carry its name. A few hold many, which JVMTI lists on request. Asking only when a sample
 * needs it costs nothing at start-up.
 */
#include "jvm/stub_names.h"

#include <pthread.h>

#include "base/array.h"
#include "jvm/jvmti_env.h"
#include "jvm/vm_memory.h"

enum {
    MAX_NAME = 64,
    MAX_SHARED_BLOBS = 16
};

struct stub {
    uintptr_t start, end;
    char name[MAX_NAME];
};

static int name_field;
static ARRAY(struct stub) stubs;
static uintptr_t listed_blobs[MAX_SHARED_BLOBS];
static size_t listed_count;
static pthread_t listing_thread;

void stub_names_load(struct layout_lookup *lookup) {
    name_field = layout_offset(lookup, "CodeBlob", "_name");
}

void stub_names_release(void) {
    ARRAY_FREE(&stubs);
    listed_count = 0;
}

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool holds_many_stubs(const char *blob_name) {
    return starts_with(blob_name, "StubRoutines");
}

/* Code that other threads generate while the event is on is reported on those threads. */
static void JNICALL on_stub(jvmtiEnv *env, const char *name, const void *address, jint length) {
    (void)env;
    if (!pthread_equal(pthread_self(), listing_thread) || holds_many_stubs(name) || starts_with(name, "I2C/C2I"))
        return;
    struct stub stub = {(uintptr_t)address, (uintptr_t)address + length, ""};
    memcpy(stub.name, name, strnlen(name, MAX_NAME - 1));
    (void)ARRAY_PUSH(&stubs, stub); /* without it, the blob's name stands in */
}

static void list_stubs(void) {
    jvmtiEnv *jvmti = jvmti_env_of(JVMTI_FOR_STUBS);
    jvmtiEventCallbacks callbacks = {.DynamicCodeGenerated = on_stub};
    (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
    stubs.count = 0;
    listing_thread = pthread_self();
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_DYNAMIC_CODE_GENERATED, NULL);
    (*jvmti)->GenerateEvents(jvmti, JVMTI_EVENT_DYNAMIC_CODE_GENERATED);
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_DISABLE, JVMTI_EVENT_DYNAMIC_CODE_GENERATED, NULL);
}

static const char *find_listed(uintptr_t pc) {
    for (size_t i = 0; i < stubs.count; i++)
        if (pc >= stubs.items[i].start && pc < stubs.items[i].end)
            return stubs.items[i].name;
    return NULL;
}

/* Listing walks the whole code cache under a lock, so each blob may cause it once. */
static const char *find_in_shared_blob(uintptr_t blob, uintptr_t pc) {
    const char *name = find_listed(pc);
    if (name || listed_count == MAX_SHARED_BLOBS)
        return name;
    for (size_t i = 0; i < listed_count; i++)
        if (listed_blobs[i] == blob)
            return NULL;
    listed_blobs[listed_count++] = blob;
    list_stubs();
    return find_listed(pc);
}

bool stub_name(uintptr_t blob, uintptr_t pc, struct buffer *name) {
    char own[MAX_NAME] = "";
    uintptr_t address = vm_memory_pointer(blob + name_field);
    for (size_t i = 0; i < MAX_NAME - 1; i++) {
        if (!vm_memory_read(&own[i], address + i, 1))
            return false;
        if (own[i] == '\0')
            break;
    }
    const char *listed = holds_many_stubs(own) ? find_in_shared_blob(blob, pc) : NULL;
    buffer_clear(name);
    buffer_append_string(name, listed ? listed : own);
    return name->length > 0 && !name->failed;
}
