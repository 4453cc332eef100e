/* What compiled code has on the stack beyond its frame size. For the handler: it reads only the blob. */
#pragma once

#include "arch/code_cache.h"

/*
 * Slow paths push arguments and save registers, and HotSpot records none of it. The code that follows `pc` shows how
 * much it takes off again. 0 if it shows nothing.
 */
int pushed_bytes_at(const struct code_blob *blob, uintptr_t pc);
