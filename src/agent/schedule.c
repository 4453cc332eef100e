#include "agent/schedule.h"

#include "base/array.h"
#include "base/clock.h"
#include "signal/doorbell.h"
#include "threads/os_thread.h"

static void (*callback)(void);
static struct doorbell doorbell;
static _Atomic int64_t due = NEVER;

static void *run(void *unused) {
    for (;;) {
        int64_t time = due;
        int64_t now = clock_now();
        if (now < time)
            doorbell_wait(&doorbell, MIN(time, now + 3600 * NS_PER_S));
        else if (atomic_compare_exchange_strong(&due, &time, NEVER))
            callback();
    }
    return unused;
}

bool schedule_launch(void (*call)(void), struct error *error) {
    if (callback)
        return true;
    callback = call;
    pthread_t thread;
    if (os_thread_start(&thread, "tagent-timer", run, error))
        return true;
    callback = NULL;
    return false;
}

void schedule_set(int64_t time) {
    due = time;
    doorbell_ring(&doorbell);
}

int64_t schedule_next(struct option_time time) {
    if (!time.is_time_of_day)
        return time.ns > 0 ? clock_now() + time.ns : NEVER;
    int64_t real_now = clock_read(CLOCK_REALTIME);
    time_t seconds = real_now / NS_PER_S;
    int64_t wait = 0;
    /* mktime knows of days with 23 and 25 hours. The margin keeps a timer that fires early from firing twice. */
    for (int day = 0; day < 3 && wait < NS_PER_S / 10; day++) {
        struct tm local;
        localtime_r(&seconds, &local);
        int wanted = (int)(time.ns / NS_PER_S);
        local = (struct tm){wanted % 60,  wanted / 60 % 60, wanted / 3600, local.tm_mday + day,
                            local.tm_mon, local.tm_year,    .tm_isdst = -1};
        wait = mktime(&local) * NS_PER_S - real_now;
    }
    return clock_now() + wait;
}
