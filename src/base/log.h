/* Messages for the user: one line each, on stderr or in the `log` file. Any thread, not the handler. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

enum log_level {
    LOG_TRACE,
    LOG_DEBUG,
    LOG_INFO,
    LOG_WARN,
    LOG_ERROR,
    LOG_NONE,
};

void log_write(enum log_level level, const char *format, ...) __attribute__((format(printf, 2, 3)));

#define log_debug(...) log_write(LOG_DEBUG, __VA_ARGS__)
#define log_info(...) log_write(LOG_INFO, __VA_ARGS__)
#define log_warn(...) log_write(LOG_WARN, __VA_ARGS__)
#define log_error(...) log_write(LOG_ERROR, __VA_ARGS__)

/* For the launcher, before any message. In a JVM a line that nobody reads is dropped after a second. */
void log_wait_for_reader(void);

struct log_target {
    int fd;
    enum log_level level;
};

/* Opens `path` for appending; NULL means stderr. */
bool log_target_open(struct log_target *target, const char *path, enum log_level level, struct error *error);
void log_target_close(struct log_target *target);

/* Where messages go from now on. The log takes the target over. */
void log_use(struct log_target target);

/* While a command runs, its messages go to its own target or into `capture` instead. Two NULLs end that. */
void log_divert(const struct log_target *target, struct buffer *capture);
