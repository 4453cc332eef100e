#include "signal/reference.h"

#define MARK_FORWARDED 3

bool read_directly(void *to, uintptr_t from, size_t size) {
    memcpy(to, (const void *)from, size);
    return true;
}

bool reference_read(const struct reference_layout *layout, uintptr_t field, memory_reader *read, uintptr_t *reference) {
    if (!layout->compressed)
        return read(reference, field, sizeof *reference);
    uint32_t narrow;
    if (!read(&narrow, field, sizeof narrow))
        return false;
    *reference = narrow == 0 ? 0 : layout->narrow_base + ((uintptr_t)narrow << layout->narrow_shift);
    return true;
}

uintptr_t reference_address(const struct reference_layout *layout, uintptr_t reference) {
    return layout->address_above_colour ? arch_strip_colour(reference) : reference;
}

uintptr_t reference_resolve(const struct reference_layout *layout, uintptr_t reference, memory_reader *read) {
    if (layout->stale_colours && (reference & *layout->stale_colours))
        return 0;
    uintptr_t object = reference_address(layout, reference);
    if (!object || !layout->has_forwarding)
        return object;
    uintptr_t mark;
    if (!read(&mark, object, sizeof mark))
        return 0;
    return (mark & MARK_FORWARDED) == MARK_FORWARDED ? mark - MARK_FORWARDED : object;
}
