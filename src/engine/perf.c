/*
 * perf's cpu-clock for each thread: a high-resolution timer that runs while the thread does. The descriptor signals on
 * every overflow by itself, so there is no buffer to map. It halts only after its first period, which is a shorter one:
 * see signal/perf_clock.h.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "engine/backend.h"
#include "engine/thread_timer.h"
#include "signal/perf_clock.h"

static int perf_signal;
static bool sees_kernel;
static rlim_t highest_descriptor;

static int open_clock(int32_t tid, int64_t interval, bool with_kernel) {
    struct perf_event_attr attributes = {
        .size = sizeof attributes,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .sample_period = (uint64_t)interval,
        .disabled = 1,
        .exclude_kernel = !with_kernel,
    };
    return (int)syscall(SYS_perf_event_open, &attributes, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

int perf_refusal(bool with_kernel) {
    int fd = open_clock(0, 0, with_kernel);
    if (fd < 0)
        return errno;
    close(fd);
    return 0;
}

static bool arm(int fd, int32_t tid) {
    return fcntl(fd, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, tid}) == 0 &&
           fcntl(fd, F_SETSIG, perf_signal) == 0 && fcntl(fd, F_SETFL, O_ASYNC) == 0 &&
           ioctl(fd, PERF_EVENT_IOC_REFRESH, 1) == 0;
}

/* The program needs its descriptors more than we do: past half of the limit, a thread gets a POSIX timer. */
static void add(struct thread *thread, void *context) {
    (void)context;
    int fd = open_clock(thread->slot.tid, thread_timer_first_period(thread, perf_clock_period), sees_kernel);
    thread_timer_expect_signal(thread, perf_clock_period);
    if (fd >= 0 && (rlim_t)fd <= highest_descriptor && arm(fd, thread->slot.tid)) {
        thread->timer = fd;
        thread->timer_kind = TIMER_PERF;
        return;
    }
    if (fd >= 0)
        close(fd);
    thread_timer_add(thread, perf_signal, perf_clock_period);
}

static void remove_clock(struct thread *thread, void *context) {
    if (thread->timer_kind == TIMER_PERF) {
        ioctl(thread->timer, PERF_EVENT_IOC_DISABLE, 0); /* a child between fork and exec shares the descriptor */
        close(thread->timer);
    }
    thread_timer_remove(thread, context);
}

static bool start(int signal, int64_t interval, struct error *error) {
    static const struct registry_observer observer = {add, remove_clock, NULL};
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return error_set(error, STATUS_NO_RESOURCES, "cannot read the limit of descriptors: %m");
    highest_descriptor = limit.rlim_cur / 2;
    perf_signal = signal;
    perf_clock_period = interval;
    sees_kernel = perf_refusal(true) == 0;
    registry_observe(&observer);
    return true;
}

static void stop(void) {
    registry_observe(NULL);
}

const struct engine perf_engine = {start, stop};
