#include "input/source.h"

#include <errno.h>
#include <unistd.h>

static bool read_file(struct source *source, void *bytes, size_t size, size_t *count, struct error *error) {
    ssize_t result;
    do
        result = read(source->fd, bytes, size);
    while (result < 0 && errno == EINTR);
    if (result < 0)
        return error_set(error, STATUS_BAD_FILE, "cannot read: %m");
    *count = (size_t)result;
    return true;
}

struct source source_of_file(int fd) {
    return (struct source){.read = read_file, .fd = fd};
}
