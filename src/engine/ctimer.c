/* A timer for each thread's CPU clock. It ticks with the kernel; missed periods become the sample's weight. */
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/hash.h"
#include "engine/backend.h"
#include "engine/thread_timer.h"
#include "threads/os_thread.h"

static int timer_signal;
static int64_t timer_interval;

int64_t thread_timer_first_period(const struct thread *thread, int64_t interval) {
    return 1 + (int64_t)(hash_bytes(&thread->seen, sizeof thread->seen) % (uint64_t)interval);
}

/* A thread that runs in bursts can slip between many ticks, hence the margin. */
void thread_timer_expect_signal(struct thread *thread, int64_t interval) {
    thread->slot.got_cpu_signal = false;
    thread->cpu_due_a_signal = clock_read(clock_of_thread(thread->slot.tid)) + interval + 25 * kernel_tick();
}

void thread_timer_check_signal(struct thread *thread) {
    if (thread->cpu_due_a_signal == 0 || thread->slot.got_cpu_signal ||
        clock_read(clock_of_thread(thread->slot.tid)) < thread->cpu_due_a_signal)
        return;
    counter_add(COUNTER_THREADS_UNSAMPLED, 1);
    thread->cpu_due_a_signal = 0;
}

/* The system calls take the kernel's own small id, which fits the thread's field; timer_t does not. */
void thread_timer_add(struct thread *thread, int signal, int64_t interval) {
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = signal};
    event._sigev_un._tid = thread->slot.tid;
    if (syscall(SYS_timer_create, clock_of_thread(thread->slot.tid), &event, &thread->timer) != 0) {
        counter_add(COUNTER_THREADS_UNSAMPLED, os_thread_exists(thread->slot.tid));
        thread->cpu_due_a_signal = 0;
        return;
    }
    thread->timer_kind = TIMER_POSIX;
    thread_timer_expect_signal(thread, interval);
    /* The time after a thread's last tick is never counted, so it gets the mean of that in advance. */
    int64_t first = MAX(thread_timer_first_period(thread, interval) - kernel_tick() / 2, 1);
    syscall(SYS_timer_settime, thread->timer, 0, &(struct itimerspec){clock_timespec(interval), clock_timespec(first)},
            NULL);
}

void thread_timer_remove(struct thread *thread, void *context) {
    (void)context;
    thread_timer_check_signal(thread);
    if (thread->timer_kind == TIMER_POSIX)
        syscall(SYS_timer_delete, thread->timer);
    thread->timer_kind = TIMER_NONE;
    thread->cpu_due_a_signal = 0;
}

static void add(struct thread *thread, void *context) {
    (void)context;
    thread_timer_add(thread, timer_signal, timer_interval);
}

static bool start(int signal, int64_t interval, struct error *error) {
    static const struct registry_observer observer = {add, thread_timer_remove, NULL};
    (void)error;
    timer_signal = signal;
    timer_interval = interval;
    registry_observe(&observer);
    return true;
}

static void stop(void) {
    registry_observe(NULL);
}

const struct engine ctimer_engine = {start, stop};
