/* Reads this process's memory through the kernel, so that a bad address fails instead of faulting. Not the handler. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* True when all `size` bytes were read. It costs a system call: cache what it gives. Any thread. */
bool safe_read(void *to, uintptr_t from, size_t size);
