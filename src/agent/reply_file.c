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

static enum status execute_into(int fd, const char *options) {
    LOCAL_BUFFER(messages);
    LOCAL_BUFFER(answer);
    struct error error = {STATUS_OK, ""};
    enum status status = agent_execute(options, (struct reply){.messages = &messages, .answer = &answer}, &error)
                             ? STATUS_OK
                             : error.status;
    if (ftruncate(fd, 0) != 0 || lseek(fd, 0, SEEK_SET) != 0 ||
        !file_write_all(fd, buffer_string(&messages), messages.length + 1) ||
        !file_write_all(fd, answer.bytes, answer.length)) {
        log_error("cannot write the reply: %m");
        status = STATUS_BAD_FILE;
    }
    return status;
}

enum status reply_file_execute(const char *text) {
    struct options options;
    struct error error;
    if (!options_parse(&options, text, &error) || !options.reply) {
        options_free(&options);
        return agent_execute(text, (struct reply){.may_be_from_jcmd = true}, &error) ? STATUS_OK : error.status;
    }
    LOCAL_FD(fd) = open_reply(options.reply);
    LOCAL_BUFFER(from_file);
    bool is_in_file = options.action == ACTION_NONE;
    if (fd < 0)
        log_error("cannot open the reply file %s: %m", options.reply);
    else if (is_in_file)
        file_read_rest(fd, OPTIONS_MAX_LENGTH, &from_file); /* the parser refuses what is longer */
    options_free(&options);
    return fd < 0 ? STATUS_BAD_FILE : execute_into(fd, is_in_file ? buffer_string(&from_file) : text);
}
