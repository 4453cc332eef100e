/* How many classes the JVM has unloaded. Collector thread only, while the JVM lives. */
#pragma once

#include <stdint.h>

#define UNLOADED_CLASSES_UNKNOWN UINT64_MAX

/* After vm_structs_load, in the live phase. */
void unloaded_classes_load(void);

/* It moves before a class's memory is freed. UNLOADED_CLASSES_UNKNOWN under -XX:-UsePerfData. */
uint64_t unloaded_classes_count(void);
