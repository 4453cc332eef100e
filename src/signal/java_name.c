#include "signal/java_name.h"

#include <string.h>

#include "signal/safe_read.h"

typedef bool reader(void *to, uintptr_t from, size_t size);

enum {
    MARK_FORWARDED = 3
};

static bool read_directly(void *to, uintptr_t from, size_t size) {
    memcpy(to, (const void *)from, size);
    return true;
}

/* The object that a reference stands for. 0 for null, and where only the collector could tell. */
static uintptr_t resolve(const struct heap_layout *layout, uintptr_t reference, reader *read) {
    if (layout->stale_colours && (reference & *layout->stale_colours))
        return 0;
    uintptr_t object = layout->colour_shift ? reference >> *layout->colour_shift : reference;
    uintptr_t mark;
    if (!object || !layout->has_forwarding)
        return object;
    if (!read(&mark, object, sizeof mark))
        return 0;
    return (mark & MARK_FORWARDED) == MARK_FORWARDED ? mark - MARK_FORWARDED : object;
}

static uintptr_t thread_reference(const struct heap_layout *layout, const void *vm_thread, long field, reader *read) {
    uintptr_t word;
    if (!read(&word, (uintptr_t)vm_thread + (uintptr_t)field, sizeof word))
        return 0;
    return !layout->has_handles || (word && read(&word, word, sizeof word)) ? word : 0;
}

static uintptr_t object_in_field(const struct heap_layout *layout, uintptr_t object, long field, reader *read) {
    uint32_t narrow;
    uintptr_t wide;
    if (!object)
        return 0;
    if (!layout->compressed)
        return read(&wide, object + (uintptr_t)field, sizeof wide) ? resolve(layout, wide, read) : 0;
    if (!read(&narrow, object + (uintptr_t)field, sizeof narrow) || !narrow)
        return 0;
    return resolve(layout, layout->narrow_base + ((uintptr_t)narrow << layout->narrow_shift), read);
}

bool java_name_follow(const struct heap_layout *layout, const void *vm_thread, reader *read, struct java_name *found) {
    long field = layout->current_thread ? layout->current_thread : layout->platform_thread;
    uintptr_t thread = resolve(layout, thread_reference(layout, vm_thread, field, read), read);
    uintptr_t string = object_in_field(layout, thread, layout->thread_name, read);
    uintptr_t array = object_in_field(layout, string, layout->string_value, read);
    uint32_t length;
    uint8_t is_utf16 = 1;
    if (!array || !read(&length, array + (uintptr_t)layout->array_length, sizeof length) ||
        (layout->string_coder && !read(&is_utf16, string + (uintptr_t)layout->string_coder, 1)) ||
        !read(&found->java_id, thread + (uintptr_t)layout->thread_id, sizeof found->java_id))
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

bool java_name_copy(const struct heap_layout *layout, const void *vm_thread, void *copy, size_t size,
                    struct java_name *found) {
    struct collection_signs collections = layout->collections;
    if (!layout->readable || !collections.count)
        return false;
    uint32_t count = *collections.count; /* before the flag, or a collection could pass unseen by both */
    uintptr_t colours = layout->stale_colours ? *layout->stale_colours : 0;
    if (*collections.is_active || !java_name_follow(layout, vm_thread, safe_read_in_handler, found) ||
        found->name.size > size || !safe_read_in_handler(copy, (uintptr_t)found->name.bytes, found->name.size))
        return false;
    found->name.bytes = copy;
    return !*collections.is_active && *collections.count == count &&
           (!layout->stale_colours || *layout->stale_colours == colours);
}

bool java_name_may_be_virtual(const struct heap_layout *layout, const void *vm_thread) {
    if (layout->continuation && !*(void *const *)((const char *)vm_thread + layout->continuation))
        return false;
    return layout->current_thread && thread_reference(layout, vm_thread, layout->current_thread, read_directly) !=
                                         thread_reference(layout, vm_thread, layout->platform_thread, read_directly);
}
