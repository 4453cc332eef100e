#include "base/array.h"

#include <stdint.h>
#include <string.h>

bool array_grow(void *items, size_t *capacity, size_t total, size_t item_size) {
    if (total <= *capacity)
        return true;
    size_t grown = MAX(MAX(total, *capacity * 2), 16);
    if (grown > PTRDIFF_MAX / item_size)
        return false;
    void *memory;
    memcpy(&memory, items, sizeof memory);
    memory = realloc(memory, grown * item_size);
    if (!memory)
        return false;
    memcpy(items, &memory, sizeof memory);
    *capacity = grown;
    return true;
}

bool array_copy(void *items, size_t *count, size_t *capacity, const void *from, size_t from_count, size_t item_size) {
    if (!array_grow(items, capacity, from_count, item_size))
        return false;
    void *memory;
    memcpy(&memory, items, sizeof memory);
    if (from_count > 0)
        memcpy(memory, from, from_count * item_size);
    *count = from_count;
    return true;
}
