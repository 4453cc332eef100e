/* Takes the interrupted thread's raw stack. Only collect/stack_resolver.h understands the bytes. Handler only. */
#pragma once

#include <stddef.h>
#include <ucontext.h>

#include "signal/hotspot_layout.h"
#include "signal/raw_stack.h"

struct asgct_trace {
    void *jni;
    int32_t count; /* negative: why there are no frames */
    struct asgct_frame *frames;
};

struct asgct_setup {
    void (*function)(struct asgct_trace *trace, int32_t depth, const void *context);
    intptr_t env_offset; /* from a JavaThread to its JNIEnv */
};

struct capture_setup {
    const struct hotspot_layout *layout; /* NULL if it is unknown */
    bool walks;                          /* with tagent's walker */
    struct asgct_setup asgct;            /* zeroed if it is not to be called */
    uint32_t depth;
};

/* Any thread, while no timer runs. The layout must outlive the recording. */
void stack_capture_configure(const struct capture_setup *setup);

/* The scratch memory that stack_capture needs. Any thread, after stack_capture_configure. */
size_t stack_capture_size(void);

/*
 * Fills the start of `scratch`, which is 16-byte aligned, and returns how many bytes the collector needs.
 * `vm_thread` is HotSpot's JavaThread, or NULL for a thread that runs no Java code.
 */
size_t stack_capture(const ucontext_t *context, void *vm_thread, void *scratch);
