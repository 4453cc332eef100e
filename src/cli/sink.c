#include "cli/sink.h"

#include <errno.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "output/destination.h"
#include "output/output.h"

bool sink_is_stdout(const struct request *request) {
    return !request->options.file || strcmp(request->options.file, "/dev/stdout") == 0;
}

bool sink_check(const struct request *request, int pid, struct error *error) {
    const struct options *options = &request->options;
    if (sink_is_stdout(request) && options->format == FORMAT_JFR && isatty(STDOUT_FILENO))
        return error_set(error, STATUS_BAD_OPTION, "JFR is not for a terminal; give a file with -f");
    struct buffer path = {0};
    bool ok = output_check_options(options, error) &&
              (!options->file ||
               (destination_expand(options->file, pid, 0, &path, error) && destination_check(path.bytes, error)));
    buffer_free(&path);
    return ok;
}

bool sink_print(struct text content, struct error *error) {
    return file_write_all(STDOUT_FILENO, content.bytes, content.length) || errno == EPIPE || /* as after `| head` */
           error_set(error, STATUS_BAD_FILE, "cannot write to stdout: %m");
}

/* Each launcher is new, so %n takes the first number that no file has. When %n{MAX} has none left, that is 0. */
static bool name_file(const char *pattern, int pid, struct buffer *path, struct error *error) {
    struct buffer first = {0};
    bool ok = destination_expand(pattern, pid, 0, &first, error) && destination_expand(pattern, pid, 0, path, error);
    for (uint64_t number = 1; ok && destination_uses(pattern, "n") && access(path->bytes, F_OK) == 0; number++) {
        ok = destination_expand(pattern, pid, number, path, error);
        if (text_equals(text_of_buffer(path), text_of_buffer(&first)))
            break;
    }
    buffer_free(&first);
    return ok;
}

bool sink_write(const struct request *request, int pid, struct text content, struct error *error) {
    const char *file = request->options.file;
    if (sink_is_stdout(request))
        return sink_print(content, error);
    struct buffer path = {0};
    bool ok = name_file(file, pid, &path, error) && destination_write(path.bytes, content, error);
    if (ok)
        log_info("wrote %s", path.bytes);
    buffer_free(&path);
    return ok;
}

bool sink_write_profile(const struct request *request, struct profile *profile, struct error *error) {
    struct options options = request->options;
    if (!options.file && options.format == FORMAT_NONE) {
        options.format = FORMAT_SUMMARY;
        options.summary = OPTIONS_SUMMARY_NAMES;
    }
    struct buffer content = {0};
    bool ok = output_render(profile, &options, &content, error) &&
              sink_write(request, profile->info.pid ? profile->info.pid : getpid(), text_of_buffer(&content), error);
    buffer_free(&content);
    return ok;
}
