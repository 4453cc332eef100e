/* Signs of the garbage collector's work. Ask in the live phase; the answers can be read from any context, for ever. */
#pragma once

#include "jvm/layout_lookup.h"
#include "signal/java_name.h"

/* A number that moves at the start of every garbage collection that can unload classes. */
const volatile uint32_t *collection_count_find(struct layout_lookup *lookup);

/* What tells that objects may have left their places. Zeroed where nothing does. */
struct collection_signs collection_signs_find(void);
