/* Picks the right one of the handler's guesses (signal/guesses.h). Any thread. */
#pragma once

#include "native/unwinder.h"
#include "signal/raw_stack.h"

/* Returns the frames that begin where the native ones end, and sets the stack's frame count and outcome to theirs. */
const struct raw_frame *guess_choose(struct raw_stack *stack, const struct raw_frame *frames,
                                     struct unwind_result native);
