/* The few instructions that native frames need recognised. Any address is safe. Any thread, not the handler. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* If `pc` is in a PLT stub: the slot of the global offset table through which it jumps. Otherwise 0. */
uintptr_t machine_code_plt_slot(uintptr_t pc);

/* Whether the bytes before `address` are a call, as they are before a return address. */
bool machine_code_follows_call(uintptr_t address);
