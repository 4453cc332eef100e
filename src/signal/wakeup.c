#include "signal/wakeup.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"

enum {
    AWAKE,
    ASLEEP,
    POSTED
};

void wakeup_post(struct wakeup *wakeup) {
    if (atomic_exchange(&wakeup->state, POSTED) == ASLEEP)
        syscall(SYS_futex, &wakeup->state, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}

void wakeup_wait(struct wakeup *wakeup, int64_t deadline) {
    struct timespec until = clock_timespec(deadline);
    uint32_t awake = AWAKE;
    if (atomic_compare_exchange_strong(&wakeup->state, &awake, ASLEEP))
        while (syscall(SYS_futex, &wakeup->state, FUTEX_WAIT_BITSET_PRIVATE, ASLEEP, &until, NULL,
                       FUTEX_BITSET_MATCH_ANY) != 0 &&
               errno == EINTR) {
        }
    atomic_exchange(&wakeup->state, AWAKE);
}
