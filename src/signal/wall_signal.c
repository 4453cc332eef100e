/* What a signal of the wall clock's ticker is worth. The handler runs it. */
#include "arch/arch.h"
#include "signal/sampler.h"

static bool weigh(struct record *record, const void *cause, const ucontext_t *context) {
    (void)cause;
    struct thread_slot *slot = record->slot;
    record->count = slot ? atomic_exchange(&slot->wall_ticks_owed, 0) : 0;
    if (record->count == 0)
        return false; /* an earlier signal took this one's weight */
    record->value = record->count * (uint64_t)sampler.intervals[EVENT_WALL];
    record->detail = arch_was_in_system_call(context) ? STATE_SLEEPING : STATE_RUNNING;
    slot->cpu_when_asleep = 0;
    return true;
}

const struct trigger wall_trigger = {EVENT_WALL, weigh};
