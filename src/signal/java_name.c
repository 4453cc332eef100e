#include "signal/java_name.h"

#include <string.h>

typedef bool reader(void *to, uintptr_t from, size_t size);

static bool read_directly(void *to, uintptr_t from, size_t size) {
    memcpy(to, (const void *)from, size);
    return true;
}

/* 0 for null, and when it cannot be read. */
static inline uintptr_t thread_object(const struct heap_layout *layout, const void *vm_thread, long field,
                                      reader *read) {
    uintptr_t object;
    if (!read(&object, (uintptr_t)vm_thread + (uintptr_t)field, sizeof object))
        return 0;
    return !layout->has_handles || (object && read(&object, object, sizeof object)) ? object : 0;
}

static inline uintptr_t reference_field(const struct heap_layout *layout, uintptr_t object, long field, reader *read) {
    uint32_t narrow;
    uintptr_t wide;
    if (!object)
        return 0;
    if (!layout->compressed)
        return read(&wide, object + (uintptr_t)field, sizeof wide) ? wide : 0;
    if (!read(&narrow, object + (uintptr_t)field, sizeof narrow) || !narrow)
        return 0;
    return layout->narrow_base + ((uintptr_t)narrow << layout->narrow_shift);
}

bool java_name_follow(const struct heap_layout *layout, const void *vm_thread, reader *read, struct java_name *found) {
    uintptr_t platform = thread_object(layout, vm_thread, layout->platform_thread, read);
    uintptr_t current =
        layout->current_thread ? thread_object(layout, vm_thread, layout->current_thread, read) : platform;
    uintptr_t string = reference_field(layout, current, layout->thread_name, read);
    uintptr_t array = reference_field(layout, string, layout->string_value, read);
    uint32_t length;
    uint8_t is_utf16 = 1;
    found->virtual_id = 0;
    if (!array || !read(&length, array + (uintptr_t)layout->array_length, sizeof length) ||
        (layout->string_coder && !read(&is_utf16, string + (uintptr_t)layout->string_coder, 1)) ||
        (current != platform && !read(&found->virtual_id, current + (uintptr_t)layout->thread_id, sizeof(int64_t))))
        return false;
    uint32_t size = layout->string_coder ? length : 2 * length;
    uint32_t limit = is_utf16 ? 2 * NAME_MAX_UNITS : NAME_MAX_UNITS;
    found->name = (struct raw_name){(const void *)(array + (uintptr_t)layout->array_data), size < limit ? size : limit,
                                    is_utf16 ? ENCODING_UTF16 : ENCODING_LATIN1};
    return true;
}

bool java_name_read(const struct heap_layout *layout, const void *vm_thread, struct java_name *found) {
    return layout->readable && *(const int32_t *)((const char *)vm_thread + layout->state) == layout->state_in_java &&
           java_name_follow(layout, vm_thread, read_directly, found);
}

bool java_name_is_virtual(const struct heap_layout *layout, const void *vm_thread) {
    if (!layout->current_thread)
        return false;
    uintptr_t platform = thread_object(layout, vm_thread, layout->platform_thread, read_directly);
    uintptr_t current = thread_object(layout, vm_thread, layout->current_thread, read_directly);
    return current && ((current ^ platform) & ~layout->colour_bits) != 0;
}
