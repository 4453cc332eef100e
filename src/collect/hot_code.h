/* What `recompile` learns from samples about the compiled code that is running. Collector thread only. */
#pragma once

#include "base/interner.h"
#include "jvm/vm_scopes.h"

/* Zeroed at first. Classes are named as java/lang/Thread. */
struct hot_code {
    /* The caller resets these three. */
    uint32_t stacks;
    uint32_t coarse;
    uint32_t unoptimised; /* in the interpreter or in C1's code */

    struct interner to_replace; /* replacing one of these classes discards coarse code that was sampled */
    struct interner looping;    /* a running loop of such a class could never be compiled again after that */
};

/* `top` is the innermost Java frame of a sample, and `is_coarse` says whether the sample may blame the wrong method. */
void hot_code_note(struct hot_code *hot, struct vm_memory *memory, const struct raw_frame *top, bool is_coarse);

void hot_code_free(struct hot_code *hot);
