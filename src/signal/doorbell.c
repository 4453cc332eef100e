#include "signal/doorbell.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"

enum {
    AWAKE,
    ASLEEP,
    RUNG
};

void doorbell_ring(struct doorbell *doorbell) {
    if (atomic_exchange(&doorbell->state, RUNG) == ASLEEP)
        syscall(SYS_futex, &doorbell->state, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}

void doorbell_wait(struct doorbell *doorbell, int64_t deadline) {
    struct timespec until = clock_timespec(deadline);
    uint32_t awake = AWAKE;
    if (atomic_compare_exchange_strong(&doorbell->state, &awake, ASLEEP))
        while (syscall(SYS_futex, &doorbell->state, FUTEX_WAIT_BITSET_PRIVATE, ASLEEP, &until, NULL,
                       FUTEX_BITSET_MATCH_ANY) != 0 &&
               errno == EINTR) {
        }
    atomic_exchange(&doorbell->state, AWAKE);
}
