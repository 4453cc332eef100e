/* What a signal of a CPU timer is worth. The handler runs it. */
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "arch/arch.h"
#include "signal/sampler.h"

/* If the running thread blocks itimer's signal, the kernel wakes another with it, which no tick has found running. */
static bool is_stray(struct thread_slot *slot, const ucontext_t *context) {
    if (!slot || !arch_was_in_system_call(context))
        return false;
    int64_t before = slot->ticks_when_woken;
    slot->ticks_when_woken = clock_read(clock_of_own_ticks());
    return slot->ticks_when_woken == before && before >= 0;
}

/*
 * perf has no first period of its own, so a clock halts after one short period and is set going here. A stop may have
 * closed the descriptor meanwhile. Any file but perf's refuses these requests.
 */
static void continue_perf_clock(int descriptor, int64_t period) {
    if (syscall(SYS_ioctl, descriptor, PERF_EVENT_IOC_PERIOD, &period) == 0)
        syscall(SYS_ioctl, descriptor, PERF_EVENT_IOC_ENABLE, 0);
}

static bool weigh(struct record *record, const void *cause, const ucontext_t *context) {
    const siginfo_t *info = cause;
    int64_t interval = sampler.intervals[EVENT_CPU];
    if (info->si_code == SI_TIMER && info->si_overrun > 0)
        record->count += (uint32_t)info->si_overrun;
    else if (info->si_code == SI_KERNEL)
        record->is_stray = is_stray(record->slot, context);
    else if (info->si_code == POLL_HUP)
        continue_perf_clock(info->si_fd, interval);
    if (record->slot)
        atomic_store_explicit(&record->slot->got_cpu_signal, true, memory_order_relaxed);
    record->value = record->count * (uint64_t)interval;
    return true;
}

const struct trigger cpu_trigger = {EVENT_CPU, weigh};
