/* One timer for the CPU time of the whole process. The kernel signals the thread that is running when it expires. */
#include <sys/time.h>

#include "base/clock.h"
#include "engine/backend.h"

static bool start(int signal, int64_t interval, struct error *error) {
    (void)signal;
    struct timeval period = {interval / NS_PER_S, interval % NS_PER_S / NS_PER_US};
    return setitimer(ITIMER_PROF, &(struct itimerval){period, period}, NULL) == 0 ||
           error_set(error, STATUS_NO_RESOURCES, "cannot set the profiling timer: %m");
}

static void stop(void) {
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
}

const struct engine itimer_engine = {start, stop};
