#include "agent/file_names.h"

#include <stdio.h>
#include <unistd.h>

#include "base/array.h"
#include "output/destination.h"

static uint64_t next_number;
static uint64_t next_in_loop;

static bool name_file(const struct options *options, uint64_t number, struct buffer *path, struct error *error) {
    char fallback[64];
    snprintf(fallback, sizeof fallback, "tagent-%%p%s%s", option_time_is_set(options->loop) ? "-%t" : "",
             format_extension(options_format(options)));
    return destination_expand(options->file ? options->file : fallback, getpid(), number, path, error) &&
           destination_check(path->bytes, error);
}

static bool is_numbered(const struct options *options) {
    return options->file && destination_uses(options->file, "n");
}

bool file_names_next(const struct options *options, struct buffer *path, struct error *error) {
    return name_file(options, next_number, path, error);
}

void file_names_advance(const struct options *options) {
    next_number += is_numbered(options);
}

bool file_names_next_in_loop(const struct options *options, struct buffer *path, struct error *error) {
    return name_file(options, next_in_loop, path, error);
}

void file_names_advance_loop(const struct options *options) {
    next_in_loop += is_numbered(options);
    next_number = MAX(next_number, next_in_loop);
}

void file_names_begin_loop(void) {
    next_in_loop = next_number;
}
