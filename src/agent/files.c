#include "agent/files.h"

#include <stdio.h>
#include <unistd.h>

#include "base/array.h"
#include "base/log.h"
#include "output/destination.h"
#include "output/output.h"

bool files_name(const struct options *options, uint64_t number, struct buffer *path, struct error *error) {
    char fallback[64];
    snprintf(fallback, sizeof fallback, "tagent-%%p%s%s", option_time_is_set(options->loop) ? "-%t" : "",
             format_extension(options_format(options)));
    if (!destination_expand(options->file ? options->file : fallback, getpid(), number, path, error))
        return false;
    return destination_check(path->bytes, error);
}

static bool is_numbered(const struct options *options) {
    return options->file && destination_uses(options->file, "n");
}

void files_advance(struct files *files, const struct options *options) {
    files->next_number += is_numbered(options);
}

void files_advance_loop(struct files *files, const struct options *options) {
    files->next_in_loop += is_numbered(options);
    files->next_number = MAX(files->next_number, files->next_in_loop);
}

bool files_write(struct profile *profile, const struct options *options, const char *path, struct error *error) {
    LOCAL_BUFFER(content);
    if (!output_render(profile, options, &content, error) || !destination_write(path, text_of_buffer(&content), error))
        return false;
    log_info("wrote %s", path);
    return true;
}
