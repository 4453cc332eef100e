/*
 * Names of the code that the JVM generates for itself: copy loops, intrinsics, adapters, dispatch stubs. Collector
 * thread only.
 */
#pragma once

#include "base/buffer.h"
#include "jvm/layout_lookup.h"

void stub_names_load(struct layout_lookup *lookup);
void stub_names_release(void);

/* Replaces the content of `name`. False if the blob is gone. */
bool stub_name(uintptr_t blob, uintptr_t pc, struct buffer *name);
