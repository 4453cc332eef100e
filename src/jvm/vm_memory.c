#include "jvm/vm_memory.h"

#include <stdlib.h>

static bool in_committed_code(const struct hotspot_layout *layout, uintptr_t address, size_t size) {
    for (int i = 0; i < layout->heap_count; i++) {
        const struct code_heap *heap = &layout->heaps[i];
        uintptr_t end = *heap->end;
        if (address >= heap->start && address < end && size <= end - address)
            return true;
    }
    return false;
}

bool vm_memory_read(struct vm_memory *memory, void *to, uintptr_t from, size_t size) {
    if (in_committed_code(&memory->layout->walker, from, size)) {
        memcpy(to, (const void *)from, size);
        return true;
    }
    return read_cache_read(&memory->recent, to, from, size);
}

uintptr_t vm_memory_pointer(struct vm_memory *memory, uintptr_t address) {
    uintptr_t value;
    return vm_memory_read(memory, &value, address, sizeof value) ? value : 0;
}

void *vm_memory_copy(struct vm_memory *memory, uintptr_t address, size_t size) {
    void *copy = size > 0 ? malloc(size) : NULL;
    if (copy && vm_memory_read(memory, copy, address, size))
        return copy;
    free(copy);
    return NULL;
}
