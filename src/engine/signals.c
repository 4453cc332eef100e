#include "engine/signals.h"

#include <dlfcn.h>
#include <stdio.h>

#include "base/array.h"
#include "signal/sampler.h"

static bool is_fit(int signal) {
    return signal == SIGPROF || signal == SIGVTALRM || signal == SIGUSR1 || signal == SIGSTKFLT ||
           (signal >= SIGRTMIN && signal <= SIGRTMAX - 3); /* java.nio interrupts I/O with one of the last */
}

bool signal_check(int signal, struct error *error) {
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

bool signal_take(int signal, struct error *error) {
    /* The JVM must still get its faults. Any other handler would find a context inside ours, so it waits. */
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    struct sigaction action = {.sa_sigaction = sampler_handle, .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        sigdelset(&action.sa_mask, faults[i]);
    return signal_check(signal, error) &&
           (sigaction(signal, &action, NULL) == 0 ||
            error_set(error, STATUS_NO_RESOURCES, "cannot handle signal %d: %m", signal));
}

bool signal_is_ours(int signal) {
    struct sigaction current;
    return sigaction(signal, NULL, &current) == 0 && current.sa_sigaction == sampler_handle;
}

void signal_release(int signal) {
    if (signal_is_ours(signal))
        sigaction(signal, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
}
