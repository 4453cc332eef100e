/* Copies memory that may not be there, without a fault. Any context, the handler included. It changes errno. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* /proc/self/mem where a sandbox forbids process_vm_readv, or else -1. Set while the sampler is off. */
extern int kernel_copy_file;

/* How many bytes were copied before the first unreadable page, or -1 where a sandbox forbids both ways. */
ssize_t kernel_copy(void *to, uintptr_t from, size_t size);

/* The same for such a sandbox. It asks about each page and then reads it, so nobody may be unmapping the memory. */
size_t probing_copy(void *to, uintptr_t from, size_t size);
