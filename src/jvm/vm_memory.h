/*
 * Reads the JVM's own data, which may have been freed, without a fault. Related data lies close together and a system
 * call costs a microsecond, so what was read is kept for a moment. Collector thread only.
 */
#pragma once

#include "arch/hotspot_layout.h"

/* Lets reads of the code cache, which stays mapped, skip the kernel. The layout must outlive this module. */
void vm_memory_use(const struct hotspot_layout *layout);

/* Forgets what was kept. Call it for each sample. */
void vm_memory_refresh(void);

bool vm_memory_read(void *to, uintptr_t from, size_t size);

/* 0 if it cannot be read. */
uintptr_t vm_memory_pointer(uintptr_t address);

/* The caller frees the copy. NULL if it is empty or cannot be read, or memory ran out. */
void *vm_memory_copy(uintptr_t address, size_t size);
