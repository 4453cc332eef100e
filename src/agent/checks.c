#include "agent/checks.h"

#include <errno.h>

#include "agent/file_names.h"
#include "base/array.h"
#include "base/log.h"
#include "engine/engine.h"
#include "options/table.h"
#include "output/destination.h"
#include "output/jfr/appender.h"
#include "output/output.h"
#include "profile/name_filter.h"

static bool check_loop(const struct options *options, struct error *error) {
    const char *file = options->file;
    if (!option_time_is_set(options->loop) || !file || destination_uses(file, "t") || destination_is_direct(file))
        return true;
    struct buffer first = {0};
    struct buffer second = {0};
    bool ok = destination_expand(file, 0, 0, &first, error) && destination_expand(file, 0, 1, &second, error) &&
              (!text_equals(text_of_buffer(&first), text_of_buffer(&second)) ||
               error_set(error, STATUS_BAD_OPTION,
                         "loop needs %%t or %%n in the file name, or each file would replace the last"));
    buffer_free(&first);
    buffer_free(&second);
    return ok;
}

/* A service often cannot write to its working folder, and whoever attaches to it gives `stop` a file. */
static bool check_file(const struct options *options, bool at_launch, struct error *error) {
    bool streams = options_format(options) == FORMAT_JFR;
    bool is_needed = at_launch || options->file || streams || option_time_is_set(options->loop) ||
                     option_time_is_set(options->timeout);
    struct buffer path = {0};
    bool ok = file_names_next(options, &path, error) && (!streams || appender_check_path(path.bytes, error));
    is_needed |=
        errno == EMFILE || errno == ENFILE || (!ok && error->status != STATUS_BAD_FILE); /* not the folder's fault */
    buffer_free(&path);
    if (!ok && !is_needed)
        log_warn("%s; the profile is lost if the JVM ends before a stop that takes it elsewhere", error->message);
    return ok || !is_needed;
}

bool check_start(struct options *options, bool at_launch, struct error *error) {
    struct name_filter *filter;
    if (!check_loop(options, error) || !name_filter_new(&options->filter, &filter, error))
        return false;
    name_filter_free(filter);
    return output_check_options(options, error) && check_file(options, at_launch, error) &&
           engines_check(options, error);
}

bool check_resume(struct options *options, const struct options *last, struct error *error) {
    if (!options_resume(options, last, error))
        return false;
    if (options->events.main != last->events.main ||
        (options_format(options) == FORMAT_JFR) != (options_format(last) == FORMAT_JFR))
        return error_set(error, STATUS_BAD_OPTION,
                         "resume cannot change between CPU and wall time, or to or from JFR: use start");
    return true;
}

/* Scripts often give start and stop the same options, so only another value is worth a word. */
bool check_write(const struct options *options, const struct options *recorded, struct error *error) {
    if (options_change(options, recorded, "filter"))
        return error_set(error, STATUS_BAD_OPTION,
                         "filter is for start; include and exclude choose among the samples that were taken");
    struct options as_run = *recorded; /* with the defaults that the start did not state */
    if (options->interval == recorded->events.of[recorded->events.main].interval)
        as_run.interval = options->interval;
    for (enum event event = 0; event < EVENT_COUNT; event++)
        if (options->event_intervals[event] == OPTIONS_NO_INTERVAL ||
            options->event_intervals[event] == recorded->events.of[event].interval)
            as_run.event_intervals[event] = options->event_intervals[event];
    for (const struct option_row *row = option_rows; row < option_rows + option_row_count; row++)
        if (row->section == SECTION_RECORDING && row->kind != OPTION_EVENTS &&
            options_change(options, &as_run, row->name))
            log_warn("%s is for start, and changes nothing here", row->name);
    return true;
}

bool check_same_names(const struct options *options, const struct options *recorded, const char *path,
                      struct error *error) {
    static const char *const shaping[] = {"group", "rules", "jmc"};
    for (size_t i = 0; i < COUNT_OF(shaping); i++)
        if (options_change(options, recorded, shaping[i]))
            return error_set(error, STATUS_BAD_OPTION,
                             "%s cannot change for %.700s, which is written as samples come: choose another file",
                             shaping[i], path);
    return true;
}
