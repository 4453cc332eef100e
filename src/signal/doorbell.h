/* Wakes one sleeping thread. A ring before the wait is remembered. A zeroed doorbell is ready. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

struct doorbell {
    _Atomic uint32_t state;
};

/* Any context. It makes a system call only if the thread is asleep. */
void doorbell_ring(struct doorbell *doorbell);

/* One thread, not the handler. `deadline` is on clock_now's clock; it may return early. */
void doorbell_wait(struct doorbell *doorbell, int64_t deadline);
