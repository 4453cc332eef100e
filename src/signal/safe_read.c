#include "signal/safe_read.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/array.h"

#define SMALLEST_PAGE 4096
#define KERNEL_SIGSET_SIZE 8

static atomic_int own_pid;
static atomic_bool call_forbidden;
static atomic_int memory_file = -1;

/* How many bytes were copied before the first unreadable page, or -1 where a sandbox forbids both ways. */
static ssize_t copy_through_kernel(void *to, uintptr_t from, size_t size) {
    if (!call_forbidden) {
        if (own_pid == 0)
            own_pid = getpid();
        struct iovec local = {to, size};
        struct iovec remote = {(void *)from, size};
        ssize_t count = process_vm_readv(own_pid, &local, 1, &remote, 1, 0);
        if (count >= 0 || errno == EFAULT || errno == ENOMEM)
            return MAX(count, 0);
        call_forbidden = true;
    }
    if (memory_file < 0)
        return -1;
    ssize_t count = syscall(SYS_pread64, memory_file, to, size, from);
    return MAX(count, 0);
}

void safe_read_prepare(void) {
    char byte;
    if (copy_through_kernel(&byte, (uintptr_t)&own_pid, 1) < 0)
        memory_file = open("/proc/self/mem", O_RDONLY | O_CLOEXEC);
}

/* A write to a pipe checks the address just as well. One is kept; a thread that finds it taken makes its own. */
static bool read_through_pipe(char *to, uintptr_t from, size_t size) {
    static _Atomic uint64_t kept;
    union {
        uint64_t both;
        int ends[2];
    } own = {atomic_exchange(&kept, 0)};
    if (own.both == 0 && pipe2(own.ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return false;
    size_t done = 0;
    while (done < size) {
        ssize_t count = syscall(SYS_write, own.ends[1], from + done, size - done);
        if (count <= 0)
            break;
        if (syscall(SYS_read, own.ends[0], to + done, count) != count)
            break;
        done += (size_t)count;
    }
    own.both = atomic_exchange(&kept, own.both);
    if (own.both != 0) {
        close(own.ends[0]);
        close(own.ends[1]);
    }
    return done == size;
}

bool safe_read(void *to, uintptr_t from, size_t size) {
    ssize_t count = copy_through_kernel(to, from, size);
    if (count < 0)
        return read_through_pipe(to, from, size);
    return count == (ssize_t)size;
}

bool safe_read_in_handler(void *to, uintptr_t from, size_t size) {
    return copy_through_kernel(to, from, size) == (ssize_t)size;
}

/* The kernel reads the new signal mask before it rejects the invalid action. */
static bool is_readable(uintptr_t address) {
    long result = syscall(SYS_rt_sigprocmask, -1, address - address % SMALLEST_PAGE, NULL, KERNEL_SIGSET_SIZE);
    return result != 0 && errno == EINVAL && address >= SMALLEST_PAGE;
}

size_t safe_read_own_stack(void *to, uintptr_t from, size_t size) {
    ssize_t count = copy_through_kernel(to, from, size);
    if (count >= 0)
        return (size_t)count;
    size_t done = 0;
    while (done < size && is_readable(from + done)) {
        size_t part = MIN(size - done, SMALLEST_PAGE - (from + done) % SMALLEST_PAGE);
        memcpy((char *)to + done, (const void *)(from + done), part);
        done += part;
    }
    return done;
}
