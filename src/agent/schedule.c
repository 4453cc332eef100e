#include "agent/schedule.h"

#include "base/array.h"
#include "base/clock.h"
#include "threads/os_thread.h"

static void *run(void *context) {
    struct schedule *schedule = context;
    for (;;) {
        int64_t time = schedule->due;
        int64_t now = clock_now();
        if (now < time)
            wakeup_wait(&schedule->wakeup, MIN(time, now + 3600 * NS_PER_S));
        else if (atomic_compare_exchange_strong(&schedule->due, &time, NEVER))
            schedule->call();
    }
    return NULL;
}

bool schedule_launch(struct schedule *schedule, void (*call)(void), struct error *error) {
    if (schedule->call)
        return true;
    schedule->call = call;
    schedule->due = NEVER;
    pthread_t thread;
    if (os_thread_start(&thread, "tagent-timer", run, schedule, error))
        return true;
    schedule->call = NULL;
    return false;
}

void schedule_set(struct schedule *schedule, int64_t time) {
    schedule->due = time;
    wakeup_post(&schedule->wakeup);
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
