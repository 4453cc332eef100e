/* How a reference to a Java object becomes its address, under each garbage collector. Safe in the handler. */
#pragma once

#include "arch/arch.h"

/* The full reference in an object's field. False if it cannot be read. */
bool reference_read(const struct reference_layout *layout, uintptr_t field, memory_reader *read, uintptr_t *reference);

/* Where the object was when the reference was last mended. 0 for null. */
uintptr_t reference_address(const struct reference_layout *layout, uintptr_t reference);

/* Where the object is now. 0 for null, and where only the garbage collector could tell. */
uintptr_t reference_resolve(const struct reference_layout *layout, uintptr_t reference, memory_reader *read);

/* The reader for memory that is known to be there. */
bool read_directly(void *to, uintptr_t from, size_t size);
