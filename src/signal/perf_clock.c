#include "signal/perf_clock.h"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

_Atomic int64_t perf_clock_period;

/* A stop may have closed the descriptor meanwhile. Any file but perf's refuses these requests. */
void perf_clock_continue(const siginfo_t *info) {
    int64_t period = perf_clock_period;
    if (info->si_code == POLL_HUP && syscall(SYS_ioctl, info->si_fd, PERF_EVENT_IOC_PERIOD, &period) == 0)
        syscall(SYS_ioctl, info->si_fd, PERF_EVENT_IOC_ENABLE, 0);
}
