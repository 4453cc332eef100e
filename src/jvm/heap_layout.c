#include "jvm/heap_layout.h"

#include <string.h>

#include "base/array.h"
#include "base/safe_read.h"
#include "jvm/fields.h"
#include "jvm/vm_structs.h"

/* HotSpot's jfieldID of an instance field is its offset, above two tag bits. 0 when there is no such field. */
static long field_offset(JNIEnv *jni, const char *class_name, const char *name, const char *signature) {
    return (long)((uintptr_t)field_find(jni, class_name, name, signature) >> 2);
}

static bool learn_compression(struct heap_layout *layout) {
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

/* A list of those known to be safe: ZGC and Shenandoah move objects while Java code runs. */
static bool objects_move_only_at_safepoints(void) {
    return vm_flag_is_on("UseG1GC") || vm_flag_is_on("UseParallelGC") || vm_flag_is_on("UseSerialGC") ||
           vm_flag_is_on("UseConcMarkSweepGC") || vm_flag_is_on("UseEpsilonGC") ||
           (!vm_flag_address("UseZGC") && !vm_flag_is_on("UseShenandoahGC")); /* JDK 8 leaves UseSerialGC unset */
}

static bool leads_to(const struct heap_layout *layout, const void *vm_thread, const char *expected) {
    struct java_name found;
    char bytes[2 * OS_NAME_SIZE];
    if (!java_name_follow(layout, vm_thread, safe_read, &found))
        return false;
    size_t unit = found.name.encoding == ENCODING_UTF16 ? 2 : 1;
    if (found.name.size != unit * strlen(expected) || found.name.size > sizeof bytes ||
        !safe_read(bytes, (uintptr_t)found.name.bytes, found.name.size))
        return false;
    for (size_t i = 0; expected[i]; i++)
        if (bytes[i * unit] != expected[i])
            return false;
    return true;
}

static bool learn_arrays(struct heap_layout *layout, const void *vm_thread, const char *own_name) {
    if (vm_flag_is_on("UseCompactObjectHeaders"))
        layout->array_length = 8;
    else
        layout->array_length = vm_flag_is_on("UseCompressedClassPointers") ? 12 : 16;
    /* The data may be padded to 8 bytes. Several tries, because a collection can move the name meanwhile. */
    for (int attempt = 0; attempt < 6; attempt++) {
        layout->array_data = layout->array_length + (attempt % 2 ? 8 : 4);
        if (leads_to(layout, vm_thread, own_name))
            return true;
    }
    return false;
}

static bool is_release_known(void) {
    const int *major = vm_static_address("Abstract_VM_Version", "_vm_major_version");
    return major && *major <= 25; /* JDK 8's HotSpot calls itself 25 too */
}

void heap_layout_learn(JNIEnv *jni, const void *vm_thread, const char *own_name, struct heap_layout *layout) {
    long current_thread = vm_field_offset("JavaThread", "_vthread");
    bool colours_are_low =
        vm_flag_is_on("UseZGC") && (vm_flag_is_on("ZGenerational") || !vm_flag_address("ZGenerational"));
    *layout = (struct heap_layout){
        .state = vm_field_offset("JavaThread", "_thread_state"),
        .state_in_java = (int32_t)vm_constant("_thread_in_Java", -1),
        .platform_thread = vm_field_offset("JavaThread", "_threadObj"),
        .current_thread = MAX(current_thread, 0),
        .has_handles = vm_field_has_type("JavaThread", "_threadObj", "OopHandle"),
        .colour_bits = colours_are_low ? 0xfff : 0,
        .thread_name = field_offset(jni, "java/lang/Thread", "name", "Ljava/lang/String;"),
        .thread_id = field_offset(jni, "java/lang/Thread", "tid", "J"),
        .string_coder = field_offset(jni, "java/lang/String", "coder", "B"),
    };
    layout->string_value = field_offset(jni, "java/lang/String", "value", layout->string_coder ? "[B" : "[C");
    if (layout->platform_thread < 0 || !layout->has_handles)
        layout->current_thread = 0;
    layout->readable = is_release_known() && objects_move_only_at_safepoints() && layout->state >= 0 &&
                       layout->platform_thread >= 0 && learn_compression(layout) &&
                       learn_arrays(layout, vm_thread, own_name);
}
