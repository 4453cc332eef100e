#include "output/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/outlet.h"

#define READER_PATIENCE (10 * NS_PER_S)

static void append_time(struct buffer *path) {
    time_t now = clock_read(CLOCK_REALTIME) / NS_PER_S;
    struct tm local;
    char stamp[32];
    buffer_append(path, stamp, strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime_r(&now, &local)));
}

/* `*at` is at the opening brace, and is left at the closing one. */
static bool read_braces(const char **at, char *content, size_t size, struct error *error) {
    size_t length = strcspn(*at + 1, "}");
    if ((*at)[1 + length] != '}' || length >= size)
        return error_set(error, STATUS_BAD_OPTION, "the file name lacks a '}' after %.100s", *at);
    snprintf(content, size, "%.*s", (int)length, *at + 1);
    *at += 1 + length;
    return true;
}

static bool append_sequence(const char **at, uint64_t sequence, struct buffer *path, struct error *error) {
    if ((*at)[1] == '{') {
        char digits[16];
        ++*at;
        if (!read_braces(at, digits, sizeof digits, error))
            return false;
        uint64_t modulus = strtoull(digits, NULL, 10);
        if (modulus == 0 || digits[strspn(digits, "0123456789")])
            return error_set(error, STATUS_BAD_OPTION, "%%n{%s} in the file name needs a number above 0", digits);
        sequence %= modulus;
    }
    buffer_printf(path, "%" PRIu64, sequence);
    return true;
}

static bool append_variable(const char **at, struct buffer *path, struct error *error) {
    char name[256];
    if (!read_braces(at, name, sizeof name, error))
        return false;
    const char *value = getenv(name);
    if (!value)
        return error_set(error, STATUS_BAD_OPTION, "the file name uses the environment variable %s, which is not set",
                         name);
    buffer_append_string(path, value);
    return true;
}

static bool append_expanded(const char *pattern, int pid, uint64_t sequence, struct buffer *path, struct error *error) {
    bool ok = true;
    for (const char *at = pattern; ok && *at; at++) {
        if (*at != '%' || !at[1] || !strchr("ptn{%", at[1]))
            buffer_append_byte(path, *at);
        else if (*++at == 'p')
            buffer_printf(path, "%d", pid);
        else if (*at == 't')
            append_time(path);
        else if (*at == 'n')
            ok = append_sequence(&at, sequence, path, error);
        else if (*at == '{')
            ok = append_variable(&at, path, error);
        else
            buffer_append_byte(path, '%');
    }
    return ok;
}

bool destination_expand(const char *pattern, int pid, uint64_t sequence, struct buffer *path, struct error *error) {
    LOCAL_BUFFER(expanded);
    buffer_clear(path);
    if (!append_expanded(pattern, pid, sequence, &expanded, error))
        return false;
    if (buffer_string(&expanded)[0] != '/') {
        char *directory = getcwd(NULL, 0);
        if (directory)
            buffer_printf(path, "%s/", strcmp(directory, "/") == 0 ? "" : directory);
        free(directory);
    }
    buffer_append_string(path, buffer_string(&expanded));
    if (expanded.failed || path->failed)
        return error_no_memory(error);
    return true;
}

bool destination_uses(const char *pattern, const char *letters) {
    for (const char *at = strchr(pattern, '%'); at && at[1]; at = strchr(at + 2, '%'))
        if (strchr(letters, at[1]))
            return true;
    return false;
}

bool destination_is_same(const char *a, const char *b) {
    struct stat first;
    struct stat second;
    return strcmp(a, b) == 0 || (stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
                                 first.st_ino == second.st_ino);
}

static bool cannot_write(const char *path, struct error *error) {
    return error_set(error, STATUS_BAD_FILE, "cannot write %.800s: %m", path);
}

bool destination_is_direct(const char *path) {
    struct stat status;
    return outlet_named_by(path) >= 0 ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

/* It does not wait for ever for a named pipe's reader to come. -1 with errno set. */
static int open_direct(const char *path) {
    int named = outlet_named_by(path);
    if (named >= 0) /* reopened, a redirected file would lose its offset, and a socket (journald) cannot be reopened */
        return fcntl(named, F_DUPFD_CLOEXEC, 3);
    for (int64_t deadline = clock_now() + READER_PATIENCE; clock_now() < deadline; poll(NULL, 0, 20)) {
        int fd = open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
        if (fd >= 0 || errno != ENXIO)
            return fd;
    }
    errno = ETIMEDOUT;
    return -1;
}

static bool write_direct(const char *path, struct text content, struct error *error) {
    LOCAL_FD(fd) = open_direct(path);
    if (fd >= 0 && outlet_write(fd, content, READER_PATIENCE))
        return true;
    if (errno == ETIMEDOUT)
        return error_set(error, STATUS_BAD_FILE, "cannot write %.800s: nobody reads it", path);
    return cannot_write(path, error);
}

struct replacement {
    char target[PATH_MAX];
    char temporary[PATH_MAX + 64];
    int fd;
};

/* Creates a new file beside the target, with the permissions of the one it will replace. False with errno set. */
static bool begin_replacement(const char *path, struct replacement *replacement) {
    if (!realpath(path, replacement->target)) {
        if (errno != ENOENT)
            return false;
        snprintf(replacement->target, sizeof replacement->target, "%s", path);
    }
    struct stat old;
    bool exists = stat(replacement->target, &old) == 0;
    if (exists && S_ISDIR(old.st_mode)) {
        errno = EISDIR;
        return false;
    }
    if (exists && access(replacement->target, W_OK) != 0)
        return false;
    const char *slash = strrchr(replacement->target, '/');
    int folder_length = slash ? (int)(slash + 1 - replacement->target) : 0;
    snprintf(replacement->temporary, sizeof replacement->temporary, "%.*s.tagent-%d-%" PRIx64 ".tmp", folder_length,
             replacement->target, getpid(), clock_now());
    replacement->fd = open(replacement->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (replacement->fd >= 0 && exists)
        fchmod(replacement->fd, old.st_mode & 0777);
    return replacement->fd >= 0;
}

bool destination_check(const char *path, struct error *error) {
    if (destination_is_direct(path)) {
        int named = outlet_named_by(path);
        bool is_writable = named >= 0 ? fcntl(named, F_GETFD) >= 0 : access(path, W_OK) == 0;
        return is_writable || cannot_write(path, error);
    }
    struct replacement replacement;
    if (!begin_replacement(path, &replacement))
        return cannot_write(path, error);
    close(replacement.fd);
    unlink(replacement.temporary);
    return true;
}

bool destination_write(const char *path, struct text content, struct error *error) {
    if (destination_is_direct(path))
        return write_direct(path, content, error);
    struct replacement replacement;
    if (!begin_replacement(path, &replacement))
        return cannot_write(path, error);
    bool written = file_write_all(replacement.fd, content.bytes, content.length);
    bool closed = close(replacement.fd) == 0;
    if (written && closed && rename(replacement.temporary, replacement.target) == 0)
        return true;
    cannot_write(path, error);
    unlink(replacement.temporary);
    return false;
}
