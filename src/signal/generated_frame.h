/* Starts a walk at any instruction of the JVM's generated code. For the handler. */
#pragma once

#include "signal/instructions.h"

/* Replaces the walk's frames. After a failure it keeps at most the frame at the pc. */
bool walk_from_generated_code(struct java_walk *walk, const struct registers *at);

/*
 * Just before and after the JVM calls Java, the anchor is in a JavaCallWrapper that no entry frame points to. If there
 * is one at `slot`, walks from it and returns the anchor's stack pointer. Otherwise 0.
 */
uintptr_t walk_from_call_wrapper(struct java_walk *walk, uintptr_t slot);

/* Whether a stack slot holds the return address of a call from generated code to a library. */
bool returns_from_native_call(const struct java_walk *walk, uintptr_t slot);
