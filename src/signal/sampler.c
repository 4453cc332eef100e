#include "signal/sampler.h"

#include <errno.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "arch/arch.h"
#include "base/clock.h"
#include "base/counters.h"
#include "signal/perf_clock.h"

struct sampler sampler;

/* On the interrupted thread's stack, so it is small: a longer name is left to the poller. */
struct name_room {
    char bytes[512];
};

static atomic_bool scratch_taken[SAMPLER_SCRATCH_COUNT];

/* The lowest free area, so that few are ever touched. -1 when there is none. */
static int take_scratch(void) {
    for (int i = 0; i < SAMPLER_SCRATCH_COUNT; i++)
        if (!atomic_load_explicit(&scratch_taken[i], memory_order_relaxed) && !atomic_exchange(&scratch_taken[i], true))
            return i;
    return -1;
}

static void submit(const struct record *header, const void *stack, const void *name) {
    struct record *record = ring_reserve(&sampler.ring, sizeof *record + header->stack_size + header->name_size);
    struct thread_slot *slot = header->slot;
    if (!record) {
        counter_add(COUNTER_DROPPED_RING_FULL, 1);
        if (slot)
            slot->cpu_when_asleep = 0; /* there is no stack to repeat */
        return;
    }
    *record = *header;
    if (stack)
        memcpy(record + 1, stack, header->stack_size);
    if (name)
        memcpy((char *)(record + 1) + header->stack_size, name, header->name_size);
    bool poller_needed = false;
    if (slot) {
        slot->records_in_ring++;
        record->generation = atomic_fetch_or(&slot->name_word, NAME_SAMPLED) >> 1;
        poller_needed = slot->renames_unseen && header->name <= RECORD_NAME_UNREAD_VIRTUAL;
    }
    ring_commit(record);
    if (poller_needed || sampler.collector_dozes || ring_used(&sampler.ring) > sampler.ring.size / 8)
        doorbell_ring(&sampler.doorbell);
}

/* Outside Java code the read costs microseconds, so it is made only where the generation may not be the whole truth. */
static bool read_java_name(struct record *record, void *vm_thread, struct name_room *room, struct java_name *found) {
    if (java_name_read(&sampler.heap, vm_thread, found))
        return true;
    bool may_be_virtual = java_name_may_be_virtual(&sampler.heap, vm_thread);
    if ((may_be_virtual || record->slot->renames_unseen) &&
        java_name_copy(&sampler.heap, vm_thread, room, sizeof *room, found))
        return true;
    *found = (struct java_name){0};
    record->name = may_be_virtual ? RECORD_NAME_UNREAD_VIRTUAL : RECORD_NAME_UNREAD;
    return false;
}

static const void *read_name(struct record *record, void *vm_thread, struct name_room *room) {
    struct java_name found = {0};
    if (!vm_thread) {
        memset(room->bytes, 0, OS_NAME_SIZE);
        prctl(PR_GET_NAME, room->bytes);
        found.name = (struct raw_name){room->bytes, (uint32_t)strnlen(room->bytes, OS_NAME_SIZE), ENCODING_UTF8};
        record->name = RECORD_NAME_OS;
        record->os_name_lags = record->slot && record->slot->os_name_lags;
    } else if (thread_slot_scope(record->slot, &found.name)) {
        record->name = RECORD_NAME_SCOPE;
    } else if (read_java_name(record, vm_thread, room, &found)) {
        record->name = RECORD_NAME_JAVA;
        record->virtual_id = found.java_id != record->slot->java_id ? found.java_id : 0;
    }
    record->name_size = found.name.size;
    record->name_encoding = (uint8_t)found.name.encoding;
    return found.name.bytes;
}

static enum record_stack plan_stack(const struct record *record, void *vm_thread) {
    struct thread_slot *slot = record->slot;
    if (vm_thread && thread_slot_is_excluded(slot) && record->name != RECORD_NAME_UNREAD_VIRTUAL && !record->virtual_id)
        return RECORD_STACK_FILTERED;
    if (slot && record->time < slot->next_walk) {
        counter_add(COUNTER_STACKS_REUSED, 1);
        return RECORD_STACK_LAST;
    }
    /* The last quarter of the ring is kept for samples without stacks, which are a hundredth of the size. */
    return ring_used(&sampler.ring) > sampler.ring.size - sampler.ring.size / 4 ? RECORD_STACK_SHED : RECORD_STACK_RAW;
}

/*
 * The handler's own time counts towards the next signal, so walks that take an interval would stop the thread for good.
 * One slow walk proves nothing: the thread may have lost its processor.
 */
static void pace_walks(struct thread_slot *slot, int64_t cost, int64_t now) {
    int64_t usual_cost = cost < slot->last_walk_cost ? cost : slot->last_walk_cost;
    slot->last_walk_cost = cost;
    if (usual_cost > sampler.shortest_interval / 2)
        slot->next_walk = now + 4 * usual_cost;
}

/* What the wall engine needs to tell later that the thread is still where this sample found it. */
static void note_sleep(struct thread_slot *slot, bool can_repeat) {
    struct rusage usage;
    can_repeat = can_repeat && syscall(SYS_getrusage, RUSAGE_THREAD, &usage) == 0;
    if (can_repeat)
        slot->sleeps_when_asleep = usage.ru_nvcsw;
    slot->cpu_when_asleep = can_repeat ? clock_read(CLOCK_THREAD_CPUTIME_ID) : 0;
}

static void take_sample(struct record *record, const ucontext_t *context) {
    struct thread_slot *slot = record->slot;
    void *vm_thread = slot && !slot->ended ? slot->vm_thread : NULL;
    struct name_room room;
    const void *name = read_name(record, vm_thread, &room);

    record->stack = (uint8_t)plan_stack(record, vm_thread);
    int scratch = record->stack == RECORD_STACK_RAW ? take_scratch() : -1;
    char *stack = NULL;
    if (scratch >= 0) {
        stack = sampler.scratch + (size_t)scratch * sampler.scratch_size;
        record->stack_size = (uint32_t)(stack_capture(&sampler.capture, context, vm_thread, stack) + 7) & ~7U;
    } else if (record->stack == RECORD_STACK_RAW) {
        record->stack = RECORD_STACK_SHED;
    }
    if (slot && record->is_wall)
        note_sleep(slot, stack && record->is_waiting);
    submit(record, stack, name);

    int64_t now = clock_now();
    counter_add(COUNTER_HANDLER_NS, (uint64_t)(now - record->time));
    if (scratch >= 0) {
        atomic_store_explicit(&scratch_taken[scratch], false, memory_order_release);
        if (slot)
            pace_walks(slot, now - record->time, now);
    }
}

/* If the running thread blocks itimer's signal, the kernel wakes another with it, one that no tick has found running.
 */
static bool is_stray(struct thread_slot *slot, const ucontext_t *context) {
    if (!slot || !arch_was_in_system_call(context))
        return false;
    int64_t before = slot->ticks_when_woken;
    slot->ticks_when_woken = clock_read(clock_of_own_ticks());
    return slot->ticks_when_woken == before && before >= 0;
}

static void handle(int signal, const siginfo_t *info, const ucontext_t *context) {
    struct record record = {.time = clock_now(), .tid = (int32_t)syscall(SYS_gettid), .count = 1};
    record.slot = thread_slot_current(record.tid);
    if (signal == sampler.wall_signal) {
        record.is_wall = true;
        record.is_waiting = arch_was_in_system_call(context);
        record.count = record.slot ? atomic_exchange(&record.slot->wall_ticks_owed, 0) : 0;
        if (record.count == 0)
            return; /* an earlier signal took this one's weight */
    } else if (info->si_code == SI_TIMER && info->si_overrun > 0) {
        record.count += (uint32_t)info->si_overrun;
    } else if (info->si_code == SI_KERNEL) {
        record.is_stray = is_stray(record.slot, context);
    }
    if (record.slot && !record.is_wall)
        atomic_store_explicit(&record.slot->got_cpu_signal, true, memory_order_relaxed);
    counter_add(COUNTER_SIGNALS, 1);
    if (record.count > 1)
        counter_add(COUNTER_OVERRUNS, record.count - 1);
    if (record.is_stray) {
        record.slot = NULL;
        submit(&record, NULL, NULL);
    } else {
        take_sample(&record, context);
    }
    perf_clock_continue(info);
}

void sampler_handle(int signal, siginfo_t *info, void *context) {
    int saved_errno = errno;
    /* Counted before the test, so that whoever turns the sampler off and then sees 0 knows that none is inside. */
    _Atomic uint32_t *running = &sampler.handlers_running[atomic_load(&sampler.side)];
    ++*running;
    if (sampler.on)
        handle(signal, info, context);
    --*running;
    errno = saved_errno;
}

void sampler_add_unsignalled(struct thread_slot *slot, int64_t time, uint32_t count, enum record_stack stack,
                             enum activity activity) {
    struct record record = {
        .slot = slot,
        .time = time,
        .tid = slot->tid,
        .count = count,
        .name = activity == ACTIVITY_NONE ? RECORD_NAME_IDLE : RECORD_NAME_UNREAD,
        .stack = (uint8_t)stack,
        .is_wall = true,
        .is_waiting = activity != ACTIVITY_RUNNING,
    };
    counter_add(COUNTER_REPEATS, 1);
    if (count > 1)
        counter_add(COUNTER_OVERRUNS, count - 1);
    submit(&record, NULL, NULL);
}
