/* Wakes one sleeping thread. A post before the wait is remembered. A zeroed wakeup is ready. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

struct wakeup {
    _Atomic uint32_t state;
};

/* Any context. It makes a system call only if the thread is asleep. */
void wakeup_post(struct wakeup *wakeup);

/* One thread, not the handler. `deadline` is on clock_now's clock; it may return early. */
void wakeup_wait(struct wakeup *wakeup, int64_t deadline);
