/* perf has no first period of its own, so a clock halts after one short period and the handler sets it going. */
#pragma once

#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>

/* In nanoseconds. The engine sets it before it opens a clock. */
extern _Atomic int64_t perf_clock_period;

/* Handler only. It does nothing unless the signal tells of a clock that has halted. */
void perf_clock_continue(const siginfo_t *info);
