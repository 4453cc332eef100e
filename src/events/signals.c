#include "events/signals.h"

#include <dlfcn.h>
#include <stdio.h>

#include "base/array.h"
#include "base/log.h"

static bool is_fit(int signal) {
    return signal == SIGPROF || signal == SIGVTALRM || signal == SIGUSR1 || signal == SIGSTKFLT ||
           (signal >= SIGRTMIN && signal <= SIGRTMAX - 3); /* java.nio interrupts I/O with one of the last */
}

struct signal_words {
    char name[16];
    const char *owner;
};

static struct signal_words describe(int signal, const struct sigaction *action) {
    struct signal_words words = {.owner = "other code"};
    if (signal == SIGPROF || signal == SIGVTALRM)
        snprintf(words.name, sizeof words.name, "%s", signal == SIGPROF ? "SIGPROF" : "SIGVTALRM");
    else
        snprintf(words.name, sizeof words.name, "signal %d", signal);
    Dl_info owner;
    if (dladdr((void *)action->sa_sigaction, &owner) && owner.dli_fname)
        words.owner =
            text_ends_with(text_of(owner.dli_fname), "/libjvm.so") ? "the program's Java code" : owner.dli_fname;
    return words;
}

bool signal_check(int signal, bool may_be_real_time, const char *advice, struct error *error) {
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
    struct signal_words words = describe(signal, &current);
    return error_set(error, STATUS_SIGNAL_IN_USE,
                     "%s is already in use by %.600s: stop that, or choose a free signal as in %s", words.name,
                     words.owner, advice);
}

bool signal_take(struct taken_signal *signal, int number, const struct trigger *trigger, const char *advice,
                 struct error *error) {
    if (!signal_check(number, true, advice, error))
        return false;
    /* The JVM must still get its faults. Any other handler would find a context inside ours, so it waits. */
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    struct sigaction action = {.sa_sigaction = sampler_handle, .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        sigdelset(&action.sa_mask, faults[i]);
    *signal = (struct taken_signal){.number = number, .advice = advice};
    sampler.trigger_of_signal[number] = trigger;
    if (sigaction(number, &action, NULL) != 0)
        return error_set(error, STATUS_NO_RESOURCES, "cannot handle signal %d: %m", number);
    return true;
}

static bool is_ours(int signal) {
    struct sigaction current;
    return sigaction(signal, NULL, &current) == 0 && current.sa_sigaction == sampler_handle;
}

bool signal_watch(struct taken_signal *signal) {
    struct sigaction current;
    if (signal->is_lost || sigaction(signal->number, NULL, &current) != 0 || current.sa_sigaction == sampler_handle)
        return !signal->is_lost;
    signal->is_lost = true;
    struct signal_words words = describe(signal->number, &current);
    log_warn("%.600s has taken %s over, so tagent gets no more stacks from it; start again with %s", words.owner,
             words.name, signal->advice);
    return false;
}

void signal_release(const struct taken_signal *signal) {
    if (is_ours(signal->number))
        sigaction(signal->number, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    sampler.trigger_of_signal[signal->number] = NULL;
}
