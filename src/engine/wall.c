/*
 * The thread tagent-wall samples every thread at each tick, running or not. A thread whose CPU clock has stood still
 * since it was found waiting is where it was, so its last stack is repeated and it is not disturbed again.
 */
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "engine/backend.h"
#include "signal/sampler.h"
#include "threads/os_thread.h"
#include "threads/registry.h"

/* What it may cost a thread to leave the handler and go back to sleep. */
#define WAY_BACK_TO_SLEEP (50 * NS_PER_US)

struct tick {
    int64_t time;
    uint32_t count; /* more than 1 when this thread was late */
    int pid;
    int32_t own_tid;
};

static pthread_t ticker;
static struct doorbell doorbell;
static atomic_bool stopping;
static int wall_signal;
static int64_t wall_interval;

static bool has_stood_still(struct thread *thread) {
    int64_t asleep = thread->slot.cpu_when_asleep;
    if (asleep == 0)
        return false;
    int64_t cpu = clock_read(clock_of_thread(thread->slot.tid));
    if (cpu == asleep)
        return true;
    /* Only the handler's own reading gets the allowance, and only once. */
    if (asleep == thread->wall_cpu || cpu < asleep || cpu - asleep > WAY_BACK_TO_SLEEP)
        return false;
    /* That is also enough to wake, do a little and wait somewhere else, but then it has gone to sleep twice. */
    int64_t sleeps = os_thread_sleeps(thread->slot.tid);
    if (sleeps < 0 || sleeps > thread->slot.sleeps_when_asleep + 1)
        return false;
    thread->wall_cpu = cpu;
    return atomic_compare_exchange_strong(&thread->slot.cpu_when_asleep, &asleep, cpu);
}

static void signal_thread(struct thread_slot *slot, const struct tick *tick) {
    slot->cpu_when_asleep = 0;
    uint32_t owed = atomic_fetch_add(&slot->wall_ticks_owed, tick->count);
    if (syscall(SYS_tgkill, tick->pid, slot->tid, wall_signal) != 0) {
        slot->wall_ticks_owed = 0; /* it is gone */
        return;
    }
    if (owed * wall_interval >= NS_PER_S && (owed = atomic_exchange(&slot->wall_ticks_owed, 0)) > 0)
        sampler_add_unsignalled(slot, tick->time, owed, RECORD_STACK_NO_SIGNAL, ACTIVITY_NONE);
}

/* Without a signal the state is not known, so as many ticks count as running as the thread's CPU time fills. */
static void count_excluded(struct thread *thread, const struct tick *tick) {
    int64_t cpu = clock_read(clock_of_thread(thread->slot.tid));
    int64_t span = tick->count * wall_interval;
    enum activity activity = ACTIVITY_NONE;
    if (cpu != thread->wall_cpu || thread->slot.cpu_when_asleep) {
        thread->wall_cpu_uncounted += thread->wall_cpu ? MIN(cpu - thread->wall_cpu, span) : 0;
        activity = thread->wall_cpu_uncounted >= span / 2 ? ACTIVITY_RUNNING : ACTIVITY_MOSTLY_WAITING;
        thread->wall_cpu_uncounted -= activity == ACTIVITY_RUNNING ? span : 0;
    }
    thread->wall_cpu = cpu;
    thread->slot.cpu_when_asleep = 0;
    sampler_add_unsignalled(&thread->slot, clock_now(), tick->count, RECORD_STACK_FILTERED, activity);
}

static void sample_thread(struct thread *thread, void *context) {
    struct tick *tick = context;
    if (thread->is_agents || thread->slot.tid == tick->own_tid)
        return;
    tick->time = MAX(tick->time, thread->seen);
    /* Only a carrier's own handler can tell which virtual thread it runs. */
    bool is_excluded = !thread->is_carrier && thread_slot_is_excluded(&thread->slot);
    if (has_stood_still(thread))
        sampler_add_unsignalled(&thread->slot, tick->time, tick->count, RECORD_STACK_LAST, ACTIVITY_NONE);
    else if (is_excluded)
        count_excluded(thread, tick);
    else
        signal_thread(&thread->slot, tick);
}

static void *run(void *unused) {
    struct tick tick = {.pid = getpid(), .own_tid = os_thread_self()};
    int64_t due = clock_now() + wall_interval;
    while (!stopping) {
        tick.time = clock_now();
        if (tick.time < due) {
            doorbell_wait(&doorbell, due);
            continue;
        }
        tick.count = (uint32_t)(1 + (tick.time - due) / wall_interval);
        due += tick.count * wall_interval;
        registry_visit(sample_thread, &tick);
        /* With too many threads for the interval, rest as long as the round took; weights make up for it. */
        int64_t now = clock_now();
        if (now - tick.time > wall_interval / 2)
            doorbell_wait(&doorbell, now + (now - tick.time));
    }
    return unused;
}

static bool start(int signal, int64_t interval, struct error *error) {
    wall_signal = signal;
    wall_interval = interval;
    stopping = false;
    return os_thread_start(&ticker, "tagent-wall", run, error);
}

static void stop(void) {
    stopping = true;
    doorbell_ring(&doorbell);
    pthread_join(ticker, NULL);
}

const struct engine wall_engine = {start, stop};
