/*
 * The frames of a running virtual thread that are still in the Java heap. For the handler. The garbage collector may be
 * moving them, so they are copied through the kernel and checked like any other guess.
 */
#pragma once

#include "arch/walk.h"

/* Adds the heap frames of a Continuation object, or RAW_FROZEN for those it cannot read. */
void frozen_frames_add(struct java_walk *walk, uintptr_t continuation);
