/* What a signal's context tells about system calls. Handler only. */
#pragma once

#include <stdbool.h>
#include <ucontext.h>

/* Whether the signal found the thread asleep in one. */
bool system_call_was_interrupted(const ucontext_t *context);
