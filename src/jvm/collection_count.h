/* A number that moves at the start of every garbage collection that can unload classes. */
#pragma once

#include <jni.h>

#include "jvm/layout_lookup.h"

/* Once, in the live phase. The number can be read from any context, for as long as the process lives. */
const volatile uint32_t *collection_count_find(JavaVM *vm, struct layout_lookup *lookup);
