/*
 * Names of the code that the JVM generates for itself: copy loops, intrinsics, adapters, dispatch stubs. Collector
 * thread only.
 */
#pragma once

#include "base/array.h"
#include "base/buffer.h"
#include "jvm/layout_lookup.h"
#include "jvm/vm_memory.h"

/* What JVMTI has listed so far. A zeroed one is empty. */
struct stub_names {
    ARRAY(struct stub) stubs;
    uintptr_t listed_blobs[16];
    size_t listed_count;
};

void stub_names_load(struct layout_lookup *lookup);
void stub_names_free(struct stub_names *names);

/* Replaces the content of `name`. False if the blob is gone. */
bool stub_name(struct vm_memory *memory, struct stub_names *names, uintptr_t blob, uintptr_t pc, struct buffer *name);
