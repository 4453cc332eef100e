#include "base/log.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/outlet.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct log_target standing = {STDERR_FILENO, LOG_INFO};
static const struct log_target *diverted;
static struct buffer *captured;
static int64_t patience = NS_PER_S;
static unsigned long lines_lost; /* since the last one that was written */

/* Once a line is lost, later ones do not wait, so a reader that has stopped delays the JVM only once. */
static void write_line(int fd, struct text line) {
    if (lines_lost > 0) {
        char note[96];
        snprintf(note, sizeof note, "tagent: warning: %lu messages were lost because nobody read them\n", lines_lost);
        if (!outlet_write(fd, text_of(note), 0)) {
            lines_lost++;
            return;
        }
        lines_lost = 0;
    }
    if (!outlet_write(fd, line, patience) && errno == ETIMEDOUT)
        lines_lost++;
}

void log_wait_for_reader(void) {
    patience = INT64_MAX;
}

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
            write_line(target->fd, (struct text){line, length});
    }
    pthread_mutex_unlock(&lock);
    errno = saved_errno;
}

bool log_target_open(struct log_target *target, const char *path, enum log_level level, struct error *error) {
    *target = (struct log_target){STDERR_FILENO, level};
    if (!path)
        return true;
    int fd;
    if (outlet_named_by(path) >= 0)
        fd = fcntl(outlet_named_by(path), F_DUPFD_CLOEXEC, 3);
    else /* non-blocking, so that it does not wait for a named pipe's reader */
        fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NONBLOCK, 0666);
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
