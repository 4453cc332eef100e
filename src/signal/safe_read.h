/*
 * Reads this process's memory through the kernel, so that a bad address fails instead of faulting. Each read costs a
 * system call and may change errno. Container sandboxes often forbid process_vm_readv, and some /proc/self/mem too:
 * the functions differ only in what they do then.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Where process_vm_readv is forbidden, opens /proc/self/mem and keeps it. Call it before the handler reads. */
void safe_read_prepare(void);

/* True when all `size` bytes were read. It can open a pipe, so it is for any thread but not for the handler. */
bool safe_read(void *to, uintptr_t from, size_t size);

/* The same for the handler. It fails where both ways are forbidden. */
bool safe_read_in_handler(void *to, uintptr_t from, size_t size);

/* For the handler, and memory that nobody is unmapping. Returns the bytes before the first unreadable page. */
size_t safe_read_own_stack(void *to, uintptr_t from, size_t size);
