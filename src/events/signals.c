#include "events/signals.h"

#include <dlfcn.h>
#include <stdio.h>

#include "base/array.h"
#include "base/log.h"

static bool is_fit(int signal) {
    return signal == SIGPROF || signal == SIGVTALRM || signal == SIGUSR1 || signal == SIGSTKFLT ||
           (signal >= SIGRTMIN && signal <= SIGRTMAX - 3); /* java.nio interrupts I/O with one of the last */
}

bool signal_check(int signal, bool may_be_real_time, struct error *error) {
    /* They pile up for a thread that blocks them, until the program can send none. perf then kills it with SIGIO. */
    if (signal >= SIGRTMIN && !may_be_real_time)
        return error_set(error, STATUS_BAD_OPTION,
                         "signal=%d is a real-time signal, which only event=ctimer can use safely: choose %d or %d",
                         signal, SIGUSR1, SIGSTKFLT);
    struct sigaction current;
    if (!is_fit(signal) || sigaction(signal, NULL, &current) != 0)
        return error_set(error, STATUS_BAD_OPTION,
                         "signal=%d has another use: choose %d, %d, %d, %d, or one from %d to %d", signal, SIGUSR1,
                         SIGSTKFLT, SIGVTALRM, SIGPROF, SIGRTMIN, SIGRTMAX - 3);
    if (current.sa_handler == SIG_DFL || current.sa_handler == SIG_IGN || current.sa_sigaction == sampler_handle)
        return true;
    char name[16] = "SIGPROF";
    if (signal != SIGPROF)
        snprintf(name, sizeof name, "signal %d", signal);
    Dl_info owner;
    bool is_known = dladdr((void *)current.sa_sigaction, &owner) && owner.dli_fname;
    return error_set(
        error, STATUS_SIGNAL_IN_USE,
        "%s is already in use by %.600s: stop that profiler, or choose a free signal as in event=ctimer,signal=40",
        name, is_known ? owner.dli_fname : "other code");
}

bool signal_take(struct taken_signal *signal, int number, const struct trigger *trigger, struct error *error) {
    if (!signal_check(number, true, error))
        return false;
    /* The JVM must still get its faults. Any other handler would find a context inside ours, so it waits. */
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    struct sigaction action = {.sa_sigaction = sampler_handle, .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        sigdelset(&action.sa_mask, faults[i]);
    *signal = (struct taken_signal){.number = number};
    sampler.trigger_of_signal[number] = trigger;
    if (sigaction(number, &action, NULL) != 0)
        return error_set(error, STATUS_NO_RESOURCES, "cannot handle signal %d: %m", number);
    return true;
}

static bool is_ours(int signal) {
    struct sigaction current;
    return sigaction(signal, NULL, &current) == 0 && current.sa_sigaction == sampler_handle;
}

void signal_watch(struct taken_signal *signal) {
    if (signal->is_lost || is_ours(signal->number))
        return;
    signal->is_lost = true;
    log_warn("another profiler has taken signal %d over, so tagent gets no more samples; "
             "to run beside it, start with event=ctimer,signal=40",
             signal->number);
}

void signal_release(const struct taken_signal *signal) {
    if (is_ours(signal->number))
        sigaction(signal->number, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    sampler.trigger_of_signal[signal->number] = NULL;
}
