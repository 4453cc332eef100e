/* What the handler is handed for a recording: the ring, room for walks, and a way to read the heap. Collector only. */
#pragma once

#include "base/error.h"

/* While the sampler is off, after the stack capture is configured. */
bool sampler_memory_allocate(struct error *error);

/* After the last handler has left. */
void sampler_memory_free(void);
