/* Takes the interrupted thread's raw stack. Only collect/stack_resolver.h understands the bytes. Handler only. */
#pragma once

#include <stddef.h>
#include <ucontext.h>

/* The scratch memory that stack_capture needs. Any thread, after stack_resolver_prepare. */
size_t stack_capture_size(void);

/*
 * Fills the start of `scratch`, which is 16-byte aligned, and returns how many bytes the collector needs.
 * `vm_thread` is HotSpot's JavaThread, or NULL for a thread that runs no Java code.
 */
size_t stack_capture(const ucontext_t *context, void *vm_thread, void *scratch);
