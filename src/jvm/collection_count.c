#include "jvm/collection_count.h"

#include "jvm/jvmti_env.h"
#include "jvm/vm_structs.h"

/* Only the JVM's VM thread writes them. */
static volatile bool in_pause;
static volatile uint32_t pauses;

static void JNICALL on_pause_start(jvmtiEnv *jvmti) {
    (void)jvmti;
    in_pause = true;
    atomic_thread_fence(memory_order_release); /* with java_name_copy's first: the flag before the count */
    pauses++;
    atomic_thread_fence(memory_order_release); /* with its third: both before any object moves */
}

static void JNICALL on_pause_end(jvmtiEnv *jvmti) {
    (void)jvmti;
    atomic_thread_fence(memory_order_release); /* with java_name_copy's second and fourth: all else before the flag */
    in_pause = false;
}

static bool count_pauses(void) {
    static bool counting;
    jvmtiEnv *jvmti = jvmti_env_of(JVMTI_FOR_PAUSES);
    jvmtiCapabilities capabilities = {.can_generate_garbage_collection_events = 1};
    jvmtiEventCallbacks callbacks = {.GarbageCollectionStart = on_pause_start, .GarbageCollectionFinish = on_pause_end};
    if (!counting && (*jvmti)->AddCapabilities(jvmti, &capabilities) == JVMTI_ERROR_NONE)
        counting =
            jvmti_listen(jvmti, callbacks, JVMTI_EVENT_GARBAGE_COLLECTION_FINISH, JVMTI_EVENT_GARBAGE_COLLECTION_START);
    return counting;
}

static const void *heap_field(struct layout_lookup *lookup, const char *field) {
    uintptr_t heap = layout_pointer(lookup, "Universe", "_collectedHeap");
    return (const void *)(heap + layout_offset(lookup, "CollectedHeap", field));
}

const volatile uint32_t *collection_count_find(struct layout_lookup *lookup) {
    /* These two leave their concurrent cycles out of the heap's own count. */
    if ((vm_flag_is_on("UseShenandoahGC") || vm_flag_is_on("UseConcMarkSweepGC")) && count_pauses())
        return &pauses;
    return heap_field(lookup, "_total_collections");
}

struct collection_signs collection_signs_find(void) {
    /* These move objects at any time, but what leads to the new copies lasts until after the next pause. */
    if (vm_flag_is_on("UseShenandoahGC") || vm_flag_is_on("UseZGC"))
        return count_pauses() ? (struct collection_signs){&in_pause, &pauses} : (struct collection_signs){0};
    struct layout_lookup lookup = {0};
    const char *flag = layout_has("CollectedHeap", "_is_gc_active") ? "_is_gc_active" : "_is_stw_gc_active";
    struct collection_signs signs = {heap_field(&lookup, flag), heap_field(&lookup, "_total_collections")};
    return layout_is_whole(&lookup) ? signs : (struct collection_signs){0};
}
