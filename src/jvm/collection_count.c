#include "jvm/collection_count.h"

#include <jvmti.h>

#include "jvm/vm_structs.h"

static volatile uint32_t pauses; /* only the JVM's VM thread writes it */

static void JNICALL on_pause(jvmtiEnv *jvmti) {
    (void)jvmti;
    pauses++;
}

static bool count_pauses(JavaVM *vm) {
    jvmtiEnv *jvmti;
    jvmtiCapabilities capabilities = {.can_generate_garbage_collection_events = 1};
    jvmtiEventCallbacks callbacks = {.GarbageCollectionStart = on_pause};
    return (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_0) == JNI_OK &&
           (*jvmti)->AddCapabilities(jvmti, &capabilities) == JVMTI_ERROR_NONE &&
           (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) == JVMTI_ERROR_NONE &&
           (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_GARBAGE_COLLECTION_START, NULL) ==
               JVMTI_ERROR_NONE;
}

const volatile uint32_t *collection_count_find(JavaVM *vm, struct layout_lookup *lookup) {
    /* These two leave their concurrent cycles out of the heap's own count. */
    if ((vm_flag_is_on("UseShenandoahGC") || vm_flag_is_on("UseConcMarkSweepGC")) && count_pauses(vm))
        return &pauses;
    return (const uint32_t *)(layout_pointer(lookup, "Universe", "_collectedHeap") +
                              layout_offset(lookup, "CollectedHeap", "_total_collections"));
}
