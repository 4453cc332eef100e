/* Bytes that are read once, from start to end: a file, a pipe, or what the launcher unpacks. Not for the handler. */
#pragma once

#include <stddef.h>

#include "base/error.h"

struct source {
    /* Reads up to `size` bytes. `*count` is 0 only at the end. An error does not name the file. */
    bool (*read)(struct source *source, void *bytes, size_t size, size_t *count, struct error *error);
    int fd;
    bool is_cut; /* at the end: the bytes stop before the file that they were packed from did */
};

/* The descriptor stays the caller's. */
struct source source_of_file(int fd);
