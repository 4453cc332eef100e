/* One timer for the CPU time of the whole process. The kernel signals the thread that is running when it expires. */
#include <sys/time.h>

#include "base/clock.h"
#include "events/cpu_timer.h"

static bool start(struct timer_setup *setup, struct error *error) {
    struct timeval period = {setup->interval / NS_PER_S, setup->interval % NS_PER_S / NS_PER_US};
    if (setitimer(ITIMER_PROF, &(struct itimerval){period, period}, NULL) != 0)
        return error_set(error, STATUS_NO_RESOURCES, "cannot set the profiling timer: %m");
    return true;
}

static void stop(void) {
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
}

const struct cpu_timer itimer_timer = {"itimer", start, NULL, stop};
