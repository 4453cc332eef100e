/*
 * Reads the JVM's own data, which may have been freed, without a fault. Related data lies close together and a system
 * call costs a microsecond, so what was read is kept for a moment. Collector thread only.
 */
#pragma once

#include "jvm/vm_layout.h"
#include "native/read_cache.h"

struct vm_memory {
    const struct vm_layout *layout; /* reads of its code cache, which stays mapped, skip the kernel */
    struct read_cache recent;       /* clear it for each sample */
};

bool vm_memory_read(struct vm_memory *memory, void *to, uintptr_t from, size_t size);

/* 0 if it cannot be read. */
uintptr_t vm_memory_pointer(struct vm_memory *memory, uintptr_t address);

/* The caller frees the copy. NULL if it is empty or cannot be read, or memory ran out. */
void *vm_memory_copy(struct vm_memory *memory, uintptr_t address, size_t size);
