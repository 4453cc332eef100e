#include "jvm/vm_memory.h"

#include "base/array.h"
#include "base/safe_read.h"

enum {
    BLOCK_SIZE = 1024,
    BLOCK_COUNT = 16
}; /* a block lies within a page, so it is readable as a whole or not at all */

static const struct hotspot_layout *code_layout;
static uintptr_t block_addresses[BLOCK_COUNT];
static char blocks[BLOCK_COUNT][BLOCK_SIZE];
static size_t blocks_read;

void vm_memory_use(const struct hotspot_layout *layout) {
    code_layout = layout;
}

void vm_memory_refresh(void) {
    blocks_read = 0;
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

static const char *block_at(uintptr_t address) {
    for (size_t i = 0; i < MIN(blocks_read, BLOCK_COUNT); i++)
        if (block_addresses[i] == address)
            return blocks[i];
    size_t oldest = blocks_read++ % BLOCK_COUNT;
    bool readable = safe_read(blocks[oldest], address, BLOCK_SIZE);
    block_addresses[oldest] = readable ? address : 1; /* no block starts at 1 */
    return readable ? blocks[oldest] : NULL;
}

bool vm_memory_read(void *to, uintptr_t from, size_t size) {
    if (in_committed_code(from, size)) {
        memcpy(to, (const void *)from, size);
        return true;
    }
    if (size > BLOCK_SIZE)
        return safe_read(to, from, size);
    for (size_t done = 0, part; done < size; done += part) {
        size_t offset = (from + done) % BLOCK_SIZE;
        const char *block = block_at(from + done - offset);
        if (!block)
            return false;
        part = MIN(size - done, BLOCK_SIZE - offset);
        memcpy((char *)to + done, block + offset, part);
    }
    return true;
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
