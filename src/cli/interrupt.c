#include "cli/interrupt.h"

#include <signal.h>

#include "base/clock.h"

static volatile sig_atomic_t count;

static void on_interrupt(int signal) {
    (void)signal;
    count++;
}

void interrupt_catch(void) {
    struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    struct sigaction inherited;
    if (sigaction(SIGHUP, NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN) /* nohup */
        sigaction(SIGHUP, &action, NULL);
    signal(SIGPIPE, SIG_IGN);
}

static void do_nothing(int signal) {
    (void)signal;
}

/* A handler, because the command of `run` would inherit an ignored signal. */
void interrupt_survive_size_limit(void) {
    struct sigaction inherited;
    if (sigaction(SIGXFSZ, NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
        sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = do_nothing, .sa_flags = SA_RESTART}, NULL);
}

int interrupt_count(void) {
    return count;
}

void interrupt_sleep(int64_t ns) {
    struct timespec time = clock_timespec(ns);
    nanosleep(&time, NULL);
}
