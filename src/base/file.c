#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

bool file_write_all(int fd, const void *bytes, size_t length) {
    for (size_t done = 0; done < length;) {
        ssize_t count = write(fd, (const char *)bytes + done, length - done);
        if (count < 0 && errno != EINTR)
            return false;
        if (count > 0)
            done += (size_t)count;
    }
    return true;
}

ssize_t file_read_at(int fd, uint64_t offset, void *bytes, size_t size) {
    size_t done = 0;
    for (ssize_t count = 1; count > 0 && done < size; done += (size_t)count) {
        count = TEMP_FAILURE_RETRY(pread(fd, (char *)bytes + done, size - done, (off_t)(offset + done)));
        if (count < 0)
            return -1;
    }
    return (ssize_t)done;
}

void file_close(int *fd) {
    int saved = errno;
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
    errno = saved;
}

bool file_read_rest(int fd, size_t limit, struct buffer *out) {
    if (fd < 0)
        return false;
    char block[4096];
    ssize_t count;
    for (size_t total = 0; (count = TEMP_FAILURE_RETRY(read(fd, block, sizeof block))) > 0;) {
        total += (size_t)count;
        buffer_append(out, block, (size_t)count);
        if (out->failed || total > limit) {
            errno = out->failed ? ENOMEM : EFBIG;
            break;
        }
    }
    return count == 0;
}

bool file_read(const char *path, size_t limit, struct buffer *out, struct error *error) {
    LOCAL_FD(fd) = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd >= 0)
        fcntl(fd, F_SETFL, 0);
    if (file_read_rest(fd, limit, out))
        return true;
    if (out->failed)
        return error_no_memory(error);
    if (errno == EFBIG)
        return error_set(error, STATUS_BAD_FILE, "%s is larger than the limit of %zu bytes", path, limit);
    return error_set(error, STATUS_BAD_FILE, "cannot read %s: %m", path);
}
