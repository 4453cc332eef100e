/*
 * Names of the code that the JVM generates for itself: copy loops, intrinsics, adapters, dispatch stubs. Collector
 * thread only.
 */
#pragma once

#include "base/array.h"
#include "base/buffer.h"
#include "base/map.h"
#include "jvm/vm_memory.h"

/* What JVMTI has listed so far. A zeroed one is empty, and its owner frees the members. */
struct stub_names {
    ARRAY(struct stub) stubs;
    struct map listed_blobs;
};

/* Replaces the content of `name`. False if the blob is gone. */
bool stub_name(struct vm_memory *memory, struct stub_names *names, uintptr_t blob, uintptr_t pc, struct buffer *name);
