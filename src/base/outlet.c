#include "base/outlet.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/file.h"

#define SMALL_PIECE 256 /* fits into any pipe or terminal that poll calls writable */
#define POLL_STEP_MS 100

int outlet_named_by(const char *path) {
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    if (strcmp(path, "/dev/stdout") == 0)
        return STDOUT_FILENO;
    if (strcmp(path, "/dev/stderr") == 0)
        return STDERR_FILENO;
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        size_t length = strlen(folders[i]);
        if (strncmp(path, folders[i], length) == 0 && path[length] &&
            !path[length + strspn(path + length, "0123456789")])
            return (int)strtol(path + length, NULL, 10);
    }
    return -1;
}

/* A descriptor of our own can be non-blocking. -1 for another user's pipe, as a container's stdout is. */
static int reopen(int fd) {
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    return open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
}

/* Between two pipes, splice takes a flag for not waiting. It closes `relay`. */
static ssize_t write_through(int relay[2], int fd, struct text content) {
    ssize_t count = write(relay[1], content.bytes, content.length);
    if (count > 0)
        count = splice(relay[0], NULL, fd, NULL, (size_t)count, SPLICE_F_NONBLOCK);
    file_close(&relay[0]);
    file_close(&relay[1]);
    return count;
}

/* The last resort, because another writer can take the room between the two calls. */
static ssize_t write_if_ready(int fd, struct text content) {
    if (poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, 0) > 0)
        return write(fd, content.bytes, MIN(content.length, SMALL_PIECE));
    errno = EAGAIN;
    return -1;
}

/* As write on a non-blocking descriptor. */
static ssize_t write_without_waiting(int fd, struct text content) {
    struct stat status;
    if (fstat(fd, &status) != 0)
        return -1;
    if (S_ISSOCK(status.st_mode))
        return send(fd, content.bytes, content.length, MSG_DONTWAIT | MSG_NOSIGNAL);
    int flags = fcntl(fd, F_GETFL);
    bool may_wait =
        (S_ISFIFO(status.st_mode) || isatty(fd)) && !(flags & O_NONBLOCK) && (flags & O_ACCMODE) != O_RDONLY;
    if (!may_wait)
        return write(fd, content.bytes, content.length);
    LOCAL_FD(own) = reopen(fd);
    if (own >= 0)
        return write(own, content.bytes, content.length);
    int relay[2];
    if (S_ISFIFO(status.st_mode) && pipe2(relay, O_NONBLOCK | O_CLOEXEC) == 0)
        return write_through(relay, fd, content);
    return write_if_ready(fd, content);
}

bool outlet_write(int fd, struct text content, int64_t patience) {
    int64_t last_progress = clock_now();
    while (content.length > 0) {
        ssize_t count = write_without_waiting(fd, content);
        if (count > 0) {
            content = text_from(content, (size_t)count);
            last_progress = clock_now();
        } else if (count < 0 && errno != EAGAIN && errno != EINTR) {
            return false;
        } else if (clock_now() - last_progress >= patience) {
            errno = ETIMEDOUT;
            return false;
        } else {
            poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, POLL_STEP_MS);
        }
    }
    return true;
}
