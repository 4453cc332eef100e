#include "jvm/heap_layout.h"

#include <string.h>

#include "base/array.h"
#include "jvm/collection_count.h"
#include "jvm/fields.h"
#include "jvm/layout_lookup.h"
#include "jvm/thread_object.h"
#include "jvm/vm_structs.h"
#include "jvm/zgc_layout.h"
#include "signal/safe_read.h"

static bool learn_compression(struct reference_layout *layout) {
    static const char *const places[][3] = {
        {"CompressedOops", "_base", "_shift"},
        {"CompressedOops", "_narrow_oop._base", "_narrow_oop._shift"},
        {"Universe", "_narrow_oop._base", "_narrow_oop._shift"},
    };
    layout->compressed = vm_flag_is_on("UseCompressedOops");
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const uintptr_t *base = vm_static_address(places[i][0], places[i][1]);
        const int *shift = vm_static_address(places[i][0], places[i][2]);
        if (base && shift) {
            layout->narrow_base = *base;
            layout->narrow_shift = *shift;
            return true;
        }
    }
    return false;
}

bool heap_layout_learn_references(struct reference_layout *layout) {
    if (!learn_compression(layout))
        return false;
    layout->has_forwarding = vm_flag_is_on("UseShenandoahGC");
    if (!vm_flag_is_on("UseZGC"))
        return true;
    return zgc_layout_learn_colours(layout);
}

static bool leads_to(const struct heap_layout *layout, const void *vm_thread, const char *expected) {
    struct java_name found;
    char bytes[2 * OS_NAME_SIZE];
    if (!java_name_follow(layout, vm_thread, safe_read, &found))
        return false;
    size_t unit = found.name.encoding == ENCODING_UTF16 ? 2 : 1;
    if (found.name.size != unit * strlen(expected) || found.name.size > sizeof bytes)
        return false;
    if (!safe_read(bytes, (uintptr_t)found.name.bytes, found.name.size))
        return false;
    for (size_t i = 0; expected[i]; i++)
        if (bytes[i * unit] != expected[i])
            return false;
    return true;
}

/* ZGC mends a stale reference only when it is used. */
static void use_own_name(JNIEnv *jni) {
    jobject(JNICALL * current_thread)(JNIEnv * jni, jclass unused);
    *(void **)&current_thread = vm_symbol("JVM_CurrentThread");
    if (!current_thread)
        return;
    jobject self = current_thread(jni, NULL);
    uint16_t units[NAME_MAX_UNITS];
    if (self)
        thread_object_name(jni, self, units);
}

static bool learn_arrays(JNIEnv *jni, struct heap_layout *layout, const void *vm_thread, const char *own_name) {
    if (vm_flag_is_on("UseCompactObjectHeaders"))
        layout->array_length = 8;
    else
        layout->array_length = vm_flag_is_on("UseCompressedClassPointers") ? 12 : 16;
    /* The data may be padded to 8 bytes. Several tries, because a collection can move the name meanwhile. */
    for (int attempt = 0; attempt < 6; attempt++) {
        layout->array_data = layout->array_length + (attempt % 2 ? 8 : 4);
        use_own_name(jni);
        if (leads_to(layout, vm_thread, own_name))
            return true;
    }
    return false;
}

void heap_layout_learn(JNIEnv *jni, const void *vm_thread, const char *own_name, struct heap_layout *layout) {
    long current_thread = vm_field_offset("JavaThread", "_vthread");
    *layout = (struct heap_layout){
        .state = vm_field_offset("JavaThread", "_thread_state"),
        .state_in_java = (int32_t)vm_constant("_thread_in_Java", -1),
        .platform_thread = vm_field_offset("JavaThread", "_threadObj"),
        .current_thread = MAX(current_thread, 0),
        .continuation = MAX(vm_field_offset("JavaThread", "_cont_entry"), 0),
        .has_handles = vm_field_has_type("JavaThread", "_threadObj", "OopHandle"),
        .thread_name = field_offset(jni, "java/lang/Thread", "name", "Ljava/lang/String;"),
        .thread_id = field_offset(jni, "java/lang/Thread", "tid", "J"),
        .string_coder = field_offset(jni, "java/lang/String", "coder", "B"),
    };
    layout->string_value = field_offset(jni, "java/lang/String", "value", layout->string_coder ? "[B" : "[C");
    if (layout->platform_thread < 0 || !layout->has_handles)
        layout->current_thread = 0;
    if (!layout_release_is_known() || layout->state < 0 || layout->platform_thread < 0)
        return;
    if (!heap_layout_learn_references(&layout->references))
        return;
    if (layout->references.stale_colours)
        zgc_layout_learn_forwarding(&layout->references, &layout->zgc);
    layout->collections = collection_signs_find();
    layout->readable = learn_arrays(jni, layout, vm_thread, own_name);
}
