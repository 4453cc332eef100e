/*
 * The thread tagent-wall samples every thread at each tick, running or not. A thread whose CPU clock has stood still
 * since it was found waiting is where it was, so its last stack is repeated and it is not disturbed again.
 */
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "events/signals.h"
#include "events/source.h"
#include "signal/sampler.h"
#include "threads/os_thread.h"
#include "threads/registry.h"

/* What it may cost a thread to leave the handler and go back to sleep. */
#define WAY_BACK_TO_SLEEP (50 * NS_PER_US)

struct ticker {
    pthread_t thread;
    struct wakeup wakeup;
    atomic_bool stopping;
    struct taken_signal signal;
    int64_t interval;
    int pid;
    int32_t own_tid;

    /* The tick under way. */
    int64_t time;
    uint32_t count; /* more than 1 when this thread was late */
};

static bool has_stood_still(struct thread_slot *slot) {
    struct thread *thread = thread_of(slot);
    int64_t asleep = thread->slot.cpu_when_asleep;
    if (asleep == 0)
        return false;
    int64_t cpu = clock_read(clock_of_thread(thread->slot.tid));
    if (cpu == asleep)
        return true;
    /* Only the handler's own reading gets the allowance, and only once. */
    if (asleep == thread->wall_cpu || cpu < asleep || cpu - asleep > WAY_BACK_TO_SLEEP)
        return false;
    /* That is also enough to wake and do a little, but then it is not waiting, or has gone to sleep twice. */
    int64_t sleeps = os_thread_sleeps(thread->slot.tid);
    if (sleeps < 0 || sleeps > thread->slot.sleeps_when_asleep + 1)
        return false;
    thread->wall_cpu = cpu;
    return atomic_compare_exchange_strong(&thread->slot.cpu_when_asleep, &asleep, cpu);
}

/* A sample of a thread that has not run, unless the caller changes that. */
static struct record idle_record(const struct ticker *ticker, uint32_t count, enum record_stack stack) {
    return (struct record){
        .event = EVENT_WALL,
        .time = ticker->time,
        .count = count,
        .value = count * (uint64_t)ticker->interval,
        .detail = STATE_SLEEPING,
        .name = RECORD_NAME_IDLE,
        .stack = (uint8_t)stack,
    };
}

static void signal_thread(struct thread_slot *slot, const struct ticker *ticker) {
    slot->cpu_when_asleep = 0;
    uint32_t owed = atomic_fetch_add(&slot->wall_ticks_owed, ticker->count);
    if (syscall(SYS_tgkill, ticker->pid, slot->tid, ticker->signal.number) != 0) {
        slot->wall_ticks_owed = 0; /* it is gone */
        return;
    }
    if (owed * ticker->interval < NS_PER_S)
        return;
    owed = atomic_exchange(&slot->wall_ticks_owed, 0);
    if (owed > 0)
        sampler_emit_for(slot, idle_record(ticker, owed, RECORD_STACK_NO_SIGNAL));
}

/* Without a signal the state is not known, so as many ticks count as running as the thread's CPU time fills. */
static void count_excluded(struct thread *thread, const struct ticker *ticker) {
    int64_t cpu = clock_read(clock_of_thread(thread->slot.tid));
    int64_t span = ticker->count * ticker->interval;
    struct record record = idle_record(ticker, ticker->count, RECORD_STACK_FILTERED);
    record.time = clock_now();
    if (cpu != thread->wall_cpu || thread->slot.cpu_when_asleep) {
        record.name = RECORD_NAME_UNREAD;
        thread->wall_cpu_uncounted += thread->wall_cpu ? MIN(cpu - thread->wall_cpu, span) : 0;
        if (thread->wall_cpu_uncounted >= span / 2) {
            record.detail = STATE_RUNNING;
            thread->wall_cpu_uncounted -= span;
        }
    }
    thread->wall_cpu = cpu;
    thread->slot.cpu_when_asleep = 0;
    sampler_emit_for(&thread->slot, record);
}

static void sample_thread(struct thread *thread, void *context) {
    struct ticker *ticker = context;
    if (thread->is_agents || thread->slot.tid == ticker->own_tid)
        return;
    ticker->time = MAX(ticker->time, thread->seen);
    struct record repeat = idle_record(ticker, ticker->count, RECORD_STACK_LAST);
    if (thread->slot.cpu_when_asleep && sampler_repeat_for(&thread->slot, repeat, has_stood_still))
        return;
    /* Only a carrier's own handler can tell which virtual thread it runs. */
    if (!thread->is_carrier && thread_slot_is_excluded(&thread->slot))
        count_excluded(thread, ticker);
    else
        signal_thread(&thread->slot, ticker);
}

static void *run(void *context) {
    struct ticker *ticker = context;
    ticker->own_tid = os_thread_self();
    int64_t due = clock_now() + ticker->interval;
    while (!ticker->stopping) {
        ticker->time = clock_now();
        if (ticker->time < due) {
            wakeup_wait(&ticker->wakeup, due);
            continue;
        }
        ticker->count = (uint32_t)(1 + (ticker->time - due) / ticker->interval);
        due += ticker->count * ticker->interval;
        registry_visit(sample_thread, ticker);
        /* With too many threads for the interval, rest as long as the round took; weights make up for it. */
        int64_t now = clock_now();
        if (now - ticker->time > ticker->interval / 2)
            wakeup_wait(&ticker->wakeup, now + (now - ticker->time));
    }
    return NULL;
}

/* Beside a CPU timer, `signal` is that timer's. */
static int signal_of(const struct options *options) {
    return options->signal && !options->events.of[EVENT_CPU].is_on ? (int)options->signal : SIGVTALRM;
}

static bool check(struct options *options, struct error *error) {
    if (options->events.of[EVENT_CPU].is_on && options->signal == SIGVTALRM)
        return error_set(error, STATUS_BAD_OPTION, "signal=%d is the one that wall needs", SIGVTALRM);
    return signal_check(signal_of(options), false, error);
}

static bool needs_native_threads(const struct options *options) {
    (void)options;
    return true;
}

static void forget_ticks(struct thread *thread, void *unused) {
    (void)unused;
    thread->slot.wall_ticks_owed = 0;
}

static bool start(void *state, const struct options *options, struct error *error) {
    struct ticker *ticker = state;
    ticker->interval = options->events.of[EVENT_WALL].interval;
    ticker->pid = getpid();
    registry_visit(forget_ticks, NULL); /* of the last recording */
    if (!signal_take(&ticker->signal, signal_of(options), &wall_trigger, error))
        return false;
    if (os_thread_start(&ticker->thread, "tagent-wall", run, ticker, error))
        return true;
    signal_release(&ticker->signal);
    return false;
}

static void each_second(void *state) {
    struct ticker *ticker = state;
    signal_watch(&ticker->signal);
}

static void stop(void *state) {
    struct ticker *ticker = state;
    ticker->stopping = true;
    wakeup_post(&ticker->wakeup);
    pthread_join(ticker->thread, NULL);
    signal_release(&ticker->signal);
}

const struct event_source wall_source = {sizeof(struct ticker), check, needs_native_threads, start, each_second, stop};
