#include "jvm/vm_memory.h"

#include <stdlib.h>

#include "native/read_cache.h"

static const struct hotspot_layout *code_layout;
static struct read_cache cache;

void vm_memory_use(const struct hotspot_layout *layout) {
    code_layout = layout;
}

void vm_memory_refresh(void) {
    read_cache_clear(&cache);
}

static bool in_committed_code(uintptr_t address, size_t size) {
    for (int i = 0; code_layout && i < code_layout->heap_count; i++) {
        const struct code_heap *heap = &code_layout->heaps[i];
        uintptr_t end = *heap->end;
        if (address >= heap->start && address < end && size <= end - address)
            return true;
    }
    return false;
}

bool vm_memory_read(void *to, uintptr_t from, size_t size) {
    if (in_committed_code(from, size)) {
        memcpy(to, (const void *)from, size);
        return true;
    }
    return read_cache_read(&cache, to, from, size);
}

uintptr_t vm_memory_pointer(uintptr_t address) {
    uintptr_t value;
    return vm_memory_read(&value, address, sizeof value) ? value : 0;
}

void *vm_memory_copy(uintptr_t address, size_t size) {
    void *copy = size > 0 ? malloc(size) : NULL;
    if (copy && vm_memory_read(copy, address, size))
        return copy;
    free(copy);
    return NULL;
}
