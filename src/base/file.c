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

static bool read_to_end(int fd, const char *path, size_t limit, struct buffer *out, struct error *error) {
    char block[4096];
    for (size_t total = 0;;) {
        ssize_t count = read(fd, block, sizeof block);
        if (count < 0 && errno == EINTR)
            continue;
        if (count < 0)
            return error_set(error, STATUS_BAD_FILE, "cannot read %s: %m", path);
        if (count == 0)
            return !out->failed || error_no_memory(error);
        total += (size_t)count;
        if (total > limit)
            return error_set(error, STATUS_BAD_FILE, "%s is larger than the limit of %zu bytes", path, limit);
        buffer_append(out, block, (size_t)count);
    }
}

bool file_read(const char *path, size_t limit, struct buffer *out, struct error *error) {
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return error_set(error, STATUS_BAD_FILE, "cannot read %s: %m", path);
    fcntl(fd, F_SETFL, 0);
    bool ok = read_to_end(fd, path, limit, out, error);
    close(fd);
    return ok;
}
