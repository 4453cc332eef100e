/*
 * By default the compilers record inlined methods at safepoints only, so a sample between two can blame the wrong one.
 * Such code is called coarse here. Any thread after vm_structs_load, not the handler.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Once. Makes code that is compiled from now on exact, unless the user has set -XX:-DebugNonSafepoints. */
void debug_detail_request(bool at_launch);

bool debug_detail_is_coarse(uint32_t compile_id);

/* Whether there may be coarse code that would be exact if it were compiled again. */
bool debug_detail_can_improve(void);
