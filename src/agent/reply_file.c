#include "agent/reply_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/agent.h"
#include "base/file.h"
#include "base/log.h"

static int open_reply(const char *path) {
    struct stat status;
    int fd = open(path, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd >= 0 && (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) || status.st_nlink > 1)) {
        close(fd);
        errno = EINVAL;
        return -1;
    }
    return fd;
}

static void read_options(int fd, struct buffer *text) {
    if (!buffer_reserve(text, OPTIONS_MAX_LENGTH + 1))
        return;
    ssize_t length = pread(fd, text->bytes, OPTIONS_MAX_LENGTH + 1, 0);
    text->length = length > 0 ? (size_t)length : 0;
    text->bytes[text->length] = '\0';
}

static enum status execute_into(int fd, const char *options) {
    struct buffer messages = {0};
    struct buffer answer = {0};
    struct error error = {STATUS_OK, ""};
    enum status status = agent_execute(options, (struct reply){.messages = &messages, .answer = &answer}, &error)
                             ? STATUS_OK
                             : error.status;
    if (ftruncate(fd, 0) != 0 || !file_write_all(fd, buffer_string(&messages), messages.length + 1) ||
        !file_write_all(fd, answer.bytes, answer.length)) {
        log_error("cannot write the reply: %m");
        status = STATUS_BAD_FILE;
    }
    buffer_free(&messages);
    buffer_free(&answer);
    return status;
}

enum status reply_file_execute(const char *text) {
    struct options options;
    struct error error;
    if (!options_parse(&options, text, &error) || !options.reply) {
        options_free(&options);
        return agent_execute(text, (struct reply){.may_be_from_jcmd = true}, &error) ? STATUS_OK : error.status;
    }
    enum status status = STATUS_BAD_FILE;
    int fd = open_reply(options.reply);
    if (fd < 0) {
        log_error("cannot open the reply file %s: %m", options.reply);
    } else {
        struct buffer from_file = {0};
        if (options.action == ACTION_NONE)
            read_options(fd, &from_file);
        status = execute_into(fd, options.action == ACTION_NONE ? buffer_string(&from_file) : text);
        buffer_free(&from_file);
        close(fd);
    }
    options_free(&options);
    return status;
}
