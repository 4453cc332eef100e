#include "signal/kernel_copy.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/array.h"

enum {
    PAGE = 4096,
    KERNEL_SIGSET_SIZE = 8
};

int kernel_copy_file = -1;

ssize_t kernel_copy(void *to, uintptr_t from, size_t size) {
    if (kernel_copy_file >= 0) {
        ssize_t count = syscall(SYS_pread64, kernel_copy_file, to, size, from);
        return MAX(count, 0);
    }
    struct iovec local = {to, size};
    struct iovec remote = {(void *)from, size};
    ssize_t count = process_vm_readv(getpid(), &local, 1, &remote, 1, 0);
    return count < 0 && errno == EFAULT ? 0 : count;
}

/* The kernel reads the new signal mask before it rejects the invalid action. */
static bool is_readable(uintptr_t address) {
    return syscall(SYS_rt_sigprocmask, -1, address & -(uintptr_t)PAGE, NULL, KERNEL_SIGSET_SIZE) != 0 &&
           errno == EINVAL && address >= PAGE;
}

size_t probing_copy(void *to, uintptr_t from, size_t size) {
    size_t done = 0;
    while (done < size && is_readable(from + done)) {
        size_t part = MIN(size - done, PAGE - (from + done) % PAGE);
        memcpy((char *)to + done, (const void *)(from + done), part);
        done += part;
    }
    return done;
}
