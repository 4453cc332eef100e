#include "base/log.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct log_target standing = {STDERR_FILENO, LOG_INFO};
static const struct log_target *diverted;
static struct buffer *captured;

void log_write(enum log_level level, const char *format, ...) {
    int saved_errno = errno;
    char line[2048];
    const char *severity = level == LOG_ERROR ? "error: " : "";
    int prefix = snprintf(line, sizeof line, "tagent: %s", level == LOG_WARN ? "warning: " : severity);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + prefix, sizeof line - (size_t)prefix, format, arguments);
    va_end(arguments);
    text_make_printable(line);
    size_t length = strlen(line);
    line[length++] = '\n';

    pthread_mutex_lock(&lock);
    const struct log_target *target = diverted ? diverted : &standing;
    if (level >= target->level) {
        if (captured)
            buffer_append(captured, line, length);
        else
            file_write_all(target->fd, line, length);
    }
    pthread_mutex_unlock(&lock);
    errno = saved_errno;
}

bool log_target_open(struct log_target *target, const char *path, enum log_level level, struct error *error) {
    *target = (struct log_target){STDERR_FILENO, level};
    if (!path)
        return true;
    /* Non-blocking, so that a pipe that nobody reads cannot stall the agent. */
    int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NONBLOCK, 0666);
    if (fd < 0)
        return error_set(error, STATUS_BAD_FILE, "cannot write the log %s: %m", path);
    target->fd = fd;
    return true;
}

void log_target_close(struct log_target *target) {
    if (target->fd != STDERR_FILENO)
        close(target->fd);
    target->fd = STDERR_FILENO;
}

void log_use(struct log_target target) {
    pthread_mutex_lock(&lock);
    log_target_close(&standing);
    standing = target;
    pthread_mutex_unlock(&lock);
}

void log_divert(const struct log_target *target, struct buffer *capture) {
    pthread_mutex_lock(&lock);
    diverted = target;
    captured = capture;
    pthread_mutex_unlock(&lock);
}
