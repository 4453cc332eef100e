#include "engine/engine.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

#include "base/clock.h"
#include "base/log.h"
#include "engine/backend.h"
#include "engine/signals.h"
#include "engine/thread_timer.h"
#include "signal/sampler.h"

struct use {
    const struct engine *engine; /* NULL when unused */
    int signal;
    int64_t interval;
};

enum {
    CPU,
    WALL,
    USES
};

static struct use running[USES];
static bool warned_of_theft;

static bool uses_timer(const struct options *options, const char *variant) {
    return options->events.of[EVENT_CPU].is_on && strcmp(options->events.of[EVENT_CPU].variant, variant) == 0;
}

static void plan(const struct options *options, struct use uses[USES]) {
    const struct event_setting *of = options->events.of;
    const struct engine *cpu = uses_timer(options, "itimer")   ? &itimer_engine
                               : uses_timer(options, "ctimer") ? &ctimer_engine
                                                               : &perf_engine;
    uses[CPU] = (struct use){of[EVENT_CPU].is_on ? cpu : NULL, options->signal ? (int)options->signal : SIGPROF,
                             of[EVENT_CPU].interval};
    uses[WALL] = (struct use){of[EVENT_WALL].is_on ? &wall_engine : NULL,
                              !of[EVENT_CPU].is_on && options->signal ? (int)options->signal : SIGVTALRM,
                              of[EVENT_WALL].interval};
}

int64_t kernel_tick(void) {
    struct timespec step;
    return clock_getres(CLOCK_MONOTONIC_COARSE, &step) == 0 ? step.tv_nsec : 0;
}

/* Without the right to see the kernel, perf misses system time. That is worth it only where ctimer is too coarse. */
static void settle_perf(struct options *options) {
    errno = perf_refusal(true);
    if (errno == 0)
        return;
    if (options->events.of[EVENT_CPU].interval < kernel_tick() && perf_refusal(false) == 0) {
        log_warn(
            "event=cpu: perf may not see the kernel here (kernel.perf_event_paranoid), so system time is not sampled");
        return;
    }
    log_warn("event=cpu: perf is not available (%m), so event=ctimer is used");
    options->events.of[EVENT_CPU].variant = "ctimer";
}

bool engines_check(struct options *options, struct error *error) {
    if (uses_timer(options, "itimer") && options->signal && options->signal != SIGPROF)
        return error_set(error, STATUS_BAD_OPTION,
                         "event=itimer can only use SIGPROF: add event=ctimer to choose a signal");
    struct use uses[USES];
    plan(options, uses);
    if (uses[CPU].engine && uses[WALL].engine && uses[CPU].signal == uses[WALL].signal)
        return error_set(error, STATUS_BAD_OPTION, "signal=%d is the one that wall needs", uses[WALL].signal);
    /* They pile up for a thread that blocks them, until the program can send none. perf then kills it with SIGIO. */
    if (options->signal >= SIGRTMIN && !uses_timer(options, "ctimer"))
        return error_set(error, STATUS_BAD_OPTION,
                         "signal=%d is a real-time signal, which only event=ctimer can use safely: choose %d or %d",
                         (int)options->signal, SIGUSR1, SIGSTKFLT);
    for (int i = 0; i < USES; i++)
        if (uses[i].engine && !signal_check(uses[i].signal, error))
            return false;

    if (uses_timer(options, "cpu"))
        settle_perf(options);
    if (uses_timer(options, "itimer") && options->events.of[EVENT_CPU].interval < kernel_tick()) {
        options->events.of[EVENT_CPU].interval = kernel_tick();
        log_warn("itimer ticks with the kernel, so the interval is %d us; event=cpu goes down to 100us",
                 (int)(options->events.of[EVENT_CPU].interval / NS_PER_US));
    }
    return true;
}

bool engines_need_threads(const struct options *options) {
    return !uses_timer(options, "itimer") || options->events.of[EVENT_WALL].is_on;
}

bool engines_start(const struct options *options, struct error *error) {
    struct use uses[USES];
    plan(options, uses);
    sampler.wall_signal = uses[WALL].engine ? uses[WALL].signal : 0;
    warned_of_theft = false;
    for (int i = 0; i < USES; i++) {
        if (!uses[i].engine)
            continue;
        if (!signal_take(uses[i].signal, error) || !uses[i].engine->start(uses[i].signal, uses[i].interval, error)) {
            signal_release(uses[i].signal);
            engines_stop();
            return false;
        }
        running[i] = uses[i];
    }
    return true;
}

void engines_stop(void) {
    engines_watch();
    for (int i = 0; i < USES; i++) {
        if (!running[i].engine)
            continue;
        running[i].engine->stop();
        signal_release(running[i].signal);
        running[i].engine = NULL;
    }
}

/* Nothing tells of a native thread's end, and its clock goes with it. */
static void check_native_thread(struct thread *thread, void *unused) {
    (void)unused;
    if (!thread->slot.vm_thread)
        thread_timer_check_signal(thread);
}

void engines_watch(void) {
    if (running[CPU].engine && running[CPU].engine != &itimer_engine)
        registry_visit(check_native_thread, NULL);
    for (int i = 0; i < USES; i++) {
        if (running[i].engine && !warned_of_theft && !signal_is_ours(running[i].signal)) {
            warned_of_theft = true;
            log_warn("another profiler has taken signal %d over, so tagent gets no more samples; "
                     "to run beside it, start with event=ctimer,signal=40",
                     running[i].signal);
        }
    }
}
