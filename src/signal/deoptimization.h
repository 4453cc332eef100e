/*
 * To deoptimize, the JVM overwrites a compiled frame with interpreted ones, which are not valid until it has finished.
 * Meanwhile the thread keeps a description of the old frame and its caller, and the walk starts from that. Safe in the
 * handler, for its own thread.
 */
#pragma once

#include "arch/walk.h"

/* For a walk without frames. Returns a bound on the native frames, or 0 if it has added nothing. */
uintptr_t walk_from_deoptimization(struct java_walk *walk, uintptr_t pc);
