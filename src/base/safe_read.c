#include "base/safe_read.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/uio.h>
#include <unistd.h>

/* Container sandboxes often forbid process_vm_readv. A write to a pipe checks the address just as well. */
static bool read_through_pipe(char *to, uintptr_t from, size_t size) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static int ends[2] = {-1, -1};
    pthread_mutex_lock(&lock);
    bool readable = ends[0] >= 0 || pipe2(ends, O_CLOEXEC | O_NONBLOCK) == 0;
    for (size_t done = 0; readable && done < size;) {
        ssize_t count = write(ends[1], (const void *)(from + done), size - done);
        readable = count > 0 && read(ends[0], to + done, (size_t)count) == count;
        done += (size_t)count;
    }
    pthread_mutex_unlock(&lock);
    return readable;
}

bool safe_read(void *to, uintptr_t from, size_t size) {
    static atomic_bool forbidden;
    static atomic_int pid;
    if (!forbidden) {
        if (pid == 0)
            pid = getpid();
        struct iovec local = {to, size};
        struct iovec remote = {(void *)from, size};
        ssize_t count = process_vm_readv(pid, &local, 1, &remote, 1, 0);
        if (count >= 0 || errno == EFAULT || errno == ENOMEM)
            return count == (ssize_t)size;
        forbidden = true;
    }
    return read_through_pipe(to, from, size);
}
