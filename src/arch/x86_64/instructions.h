/*
 * Recognises the few instruction sequences of HotSpot's generated code that matter to a stack walk. For the handler: it
 * reads nothing outside the blob that holds the address, and the thread's stack.
 */
#pragma once

#include "arch/x86_64/context.h"

/* What the call before a return address in generated code calls, or 0 if that is not a constant. */
uintptr_t call_target(const struct hotspot_layout *layout, uintptr_t return_address);

/* Whether an address follows a call in generated code that leads, or through a register may lead, to a library. */
bool may_return_from_native_code(const struct hotspot_layout *layout, uintptr_t address);

/* If the code at pc is about to restore all registers: how far above the stack pointer r13 is saved. Else -1. */
int depth_of_saved_r13(const struct code_blob *blob, uintptr_t pc);

/* If the code at the pc does nothing but return, plays it through and gives the frame that it returns to. */
bool play_return(const struct java_walk *walk, const struct code_blob *blob, const struct registers *registers,
                 struct java_frame *caller);

/*
 * How many bytes lie between the stack pointer and the return address, or -1 if the code does not show it: at the first
 * or last instructions of any code, and anywhere in code with a frame size.
 */
int frame_depth_at_edge(const struct code_blob *blob, uintptr_t pc);
int frame_depth_by_size(const struct hotspot_layout *layout, const struct code_blob *blob, uintptr_t pc);

/*
 * Slow paths push arguments and save registers beyond the frame size, and HotSpot records none of it. The code that
 * follows `pc` shows how much it takes off again. 0 if it shows nothing.
 */
int pushed_bytes_at(const struct code_blob *blob, uintptr_t pc);
