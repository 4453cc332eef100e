/*
 * The Java frames of a thread that is in native code and has set no anchor: in a leaf call (arithmetic, a clock, a
 * barrier, a critical downcall) or in another signal's handler. Only the unwind tables tell where the native frames
 * end, and the handler cannot use them. So it walks from each place that may be the one, and the collector chooses.
 */
#pragma once

#include <ucontext.h>

#include "arch/walk.h"

/* The frames that a walk needs room for beyond its limit. */
#define GUESS_ROOM 4096

/* These give the walk its guesses, and return how far up the collector needs the stack. 0 if there is no guess. */
uintptr_t guesses_in_java(struct java_walk *walk, const ucontext_t *context);

/* In the JVM, a thread without an anchor may be about to restore it after a call to Java. */
uintptr_t guesses_in_jvm(struct java_walk *walk);
