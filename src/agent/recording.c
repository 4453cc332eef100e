#include "agent/recording.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "agent/schedule.h"
#include "agent/session.h"
#include "agent/streaming.h"
#include "base/clock.h"
#include "base/log.h"
#include "engine/engine.h"
#include "output/destination.h"
#include "output/output.h"
#include "profile/name_filter.h"

enum state {
    IDLE,
    RUNNING,
    UNSAVED, /* stopped, but its profile could not be written */
    SAVED,
};

static enum state state;
static struct options *recorded; /* on the heap, because the session points to it */
static int64_t started;
static int64_t stop_due, rotation_due;
static uint64_t files_named; /* %n */

/* Streams and loops name their file when it begins. Empty otherwise. */
static struct buffer current_path;

/* A profile of `loop` that could not be written yet. */
static struct profile *overdue;
static struct buffer overdue_path;

static bool streams(const struct options *options) {
    return options_format(options) == FORMAT_JFR;
}

static bool name_file(const struct options *options, struct buffer *path, struct error *error) {
    char fallback[64];
    snprintf(fallback, sizeof fallback, "tagent-%%p%s%s", option_time_is_set(options->loop) ? "-%t" : "",
             format_extension(options_format(options)));
    return destination_expand(options->file ? options->file : fallback, getpid(), files_named, path, error) &&
           destination_check(path->bytes, error);
}

static void count_file(const struct options *options) {
    files_named += options->file && destination_uses(options->file, "n");
}

bool recording_check(struct options *options, struct error *error) {
    if (option_time_is_set(options->loop) && options->file && !destination_uses(options->file, "tn") &&
        !destination_is_direct(options->file))
        return error_set(error, STATUS_BAD_OPTION,
                         "loop needs %%t or %%n in the file name, or each file would replace the last");
    if (options->wall && !streams(options))
        return error_set(error, STATUS_BAD_OPTION,
                         "wall beside a CPU event needs JFR: add file=NAME.jfr, or use event=wall");
    struct name_filter *filter;
    if (!name_filter_new(&options->filter, &filter, error))
        return false;
    name_filter_free(filter);
    struct buffer path = {0};
    bool ok = output_check_options(options, error) && name_file(options, &path, error) && engines_check(options, error);
    buffer_free(&path);
    return ok;
}

static bool check_resume(struct options *options, struct error *error) {
    if (!options_resume(options, recorded, error))
        return false;
    if ((options->event == EVENT_WALL) != (recorded->event == EVENT_WALL) || streams(options) != streams(recorded))
        return error_set(error, STATUS_BAD_OPTION,
                         "resume cannot change between CPU and wall time, or to or from JFR: use start");
    return true;
}

static void plan_schedule(void) {
    schedule_set(state == RUNNING ? MIN(stop_due, rotation_due) : NEVER);
}

bool recording_start(struct options *options, struct error *error) {
    if (state == RUNNING)
        return error_set(error, STATUS_WRONG_STATE, "a recording is already running: stop it first");
    bool resumes = options->action == ACTION_RESUME && state != IDLE;
    if ((resumes && !check_resume(options, error)) || !recording_check(options, error))
        return false;
    struct options *kept = malloc(sizeof *kept);
    if (!kept)
        return error_no_memory(error);
    *kept = *options;
    struct buffer path = {0};
    bool names_file_now = streams(kept) || option_time_is_set(kept->loop);
    /* A stream goes on in its file, whatever %t and %n would give now. */
    bool appends =
        resumes && streams(kept) && strcmp(kept->file ? kept->file : "", recorded->file ? recorded->file : "") == 0;
    if (appends)
        buffer_append_string(&path, current_path.bytes);
    if ((appends ? path.failed && !error_no_memory(error) : names_file_now && !name_file(kept, &path, error)) ||
        !session_start(kept, streams(kept) ? path.bytes : NULL, resumes, error)) {
        buffer_free(&path);
        free(kept);
        return false;
    }
    if (state == UNSAVED && !resumes)
        log_warn("the last recording, which could not be written, is discarded");
    options_take(options); /* `kept` owns the strings now */
    if (recorded)
        options_free(recorded);
    free(recorded);
    recorded = kept;
    buffer_free(&current_path);
    current_path = path;
    if (names_file_now && !appends)
        count_file(recorded);
    state = RUNNING;
    started = clock_now();
    stop_due = schedule_next(recorded->timeout);
    rotation_due = schedule_next(recorded->loop);
    plan_schedule();
    return true;
}

static bool write_file(struct profile *profile, const struct options *options, const char *path, struct error *error) {
    struct buffer content = {0};
    bool ok =
        output_render(profile, options, &content, error) && destination_write(path, text_of_buffer(&content), error);
    buffer_free(&content);
    if (ok)
        log_info("wrote %s", path);
    return ok;
}

static bool write_overdue(struct error *error) {
    if (overdue && !write_file(overdue, recorded, overdue_path.bytes, error))
        return false;
    profile_free(overdue);
    overdue = NULL;
    return true;
}

static void report_losses(void) {
    uint64_t values[COUNTER_COUNT];
    counters_read(values);
    for (int i = 0; i < COUNTER_COUNT; i++)
        if (counter_info[i].is_loss && values[i] > 0)
            log_warn("%" PRIu64 " %s (%s)", values[i], counter_info[i].meaning, counter_info[i].name);
}

/* False if the stream is incomplete; sampling has stopped all the same. */
static bool stop_sampling(struct error *error) {
    if (state != RUNNING)
        return true;
    bool complete = session_stop(error);
    state = streams(recorded) ? SAVED : UNSAVED;
    plan_schedule();
    report_losses();
    struct error overdue_error;
    if (!write_overdue(&overdue_error)) {
        log_error("the samples of %s are lost: %s", overdue_path.bytes, overdue_error.message);
        profile_free(overdue);
        overdue = NULL;
    }
    if (complete && streams(recorded))
        log_info("wrote %s", current_path.bytes);
    return complete;
}

/* Leaves `path` empty for an answer. */
static bool choose_path(struct options *options, bool answers, struct buffer *path, struct error *error) {
    bool names_file = options->file != NULL;
    options_inherit(options, recorded);
    if (answers)
        return true;
    if (!names_file && current_path.length > 0 && options_format(options) == options_format(recorded)) {
        buffer_append_string(path, current_path.bytes);
        return !path->failed ? streams(recorded) || destination_check(path->bytes, error) : error_no_memory(error);
    }
    if (!name_file(options, path, error))
        return false;
    count_file(options);
    return true;
}

static bool write_to(const struct options *options, const struct buffer *path, struct buffer *answer,
                     struct error *error) {
    bool is_stream = streams(recorded) && destination_is_same(buffer_string(path), current_path.bytes);
    if (is_stream && !streams(options))
        return error_set(error, STATUS_BAD_OPTION, "%.800s holds the recording's samples: choose another file",
                         path->bytes);
    struct error stream_error;
    if (options->action == ACTION_STOP && !stop_sampling(is_stream ? error : &stream_error)) {
        if (is_stream)
            return false;
        if (!streaming_told_failure())
            log_error("%s", stream_error.message);
    }
    if (is_stream)
        return session_flush(error);

    struct profile *profile = session_copy(error);
    bool ok = profile && (path->length > 0 ? write_file(profile, options, path->bytes, error)
                                           : output_render(profile, options, answer, error));
    profile_free(profile);
    if (ok && state == UNSAVED)
        state = SAVED;
    return ok;
}

static bool answer_watcher(struct options *options, struct buffer *answer, struct error *error) {
    if (!answer || options->file || options->action != ACTION_DUMP || options->format != FORMAT_SUMMARY)
        return error_set(error, STATUS_BAD_OPTION, "watch needs dump, reply and a text format, and no file");
    if (state != RUNNING)
        return error_set(error, STATUS_WRONG_STATE, "the recording has stopped");
    options_inherit(options, recorded);
    struct profile *recent = session_watch(options->watch, error);
    bool ok = recent && output_render(recent, options, answer, error);
    profile_free(recent);
    return ok;
}

bool recording_write(struct options *options, struct buffer *answer, struct error *error) {
    if (options_given(options, "watch"))
        return answer_watcher(options, answer, error);
    if (state == IDLE)
        return error_set(error, STATUS_WRONG_STATE, "nothing is recorded: begin with start");
    if (state == SAVED && options->action == ACTION_STOP)
        return error_set(error, STATUS_WRONG_STATE, "no recording is running; dump writes the last one again");
    bool answers = answer && !options->file && options->format != FORMAT_NONE;
    struct buffer path = {0};
    bool ok = choose_path(options, answers, &path, error) && output_check_options(options, error) &&
              write_to(options, &path, answer, error);
    buffer_free(&path);
    return ok;
}

void recording_describe(struct buffer *text) {
    if (state == IDLE) {
        buffer_append_string(text, "idle\n");
        return;
    }
    if (state == RUNNING)
        buffer_printf(text, "running for %" PRId64 " s", (clock_now() - started) / NS_PER_S);
    else
        buffer_append_string(text, state == UNSAVED ? "stopped and not written" : "stopped");
    buffer_printf(text, ", event=%s, interval=%" PRId64 "us\n", event_name(recorded->event),
                  recorded->interval / NS_PER_US);
    uint64_t values[COUNTER_COUNT];
    session_read_counters(values);
    for (int i = 0; i < COUNTER_COUNT; i++)
        buffer_printf(text, "%s %" PRIu64 "\n", counter_info[i].name, values[i]);
    const char *file = current_path.length > 0 ? current_path.bytes : recorded->file;
    if (file) {
        buffer_append_string(text, "file ");
        text_append_escaped(text, text_of(file), "");
        buffer_append_byte(text, '\n');
    }
}

/* Whatever fails, the samples stay: in the current profile, or as the overdue one. */
static bool rotate(struct error *error) {
    struct buffer next = {0};
    bool ok = write_overdue(error) && name_file(recorded, &next, error);
    /* When clocks go back, %t repeats. The current file then goes on until the name is a new one. */
    bool is_dated = !recorded->file || destination_uses(recorded->file, "t");
    if (ok && is_dated && access(next.bytes, F_OK) == 0) {
        buffer_free(&next);
        return true;
    }
    bool same_name = ok && text_equals(text_of_buffer(&next), text_of_buffer(&current_path));
    if (ok && streams(recorded))
        ok = same_name || session_rotate_stream(next.bytes, error);
    else if (ok)
        ok = (overdue = session_rotate(error)) != NULL;
    if (!ok) {
        buffer_free(&next);
        return false;
    }
    if (streams(recorded) && !same_name)
        log_info("wrote %s", current_path.bytes);
    count_file(recorded);
    buffer_free(&overdue_path);
    overdue_path = current_path;
    current_path = next;
    return write_overdue(error);
}

void recording_keep_schedule(void) {
    struct error error;
    if (state == RUNNING && clock_now() >= stop_due) {
        recording_finish();
    } else if (state == RUNNING && clock_now() >= rotation_due) {
        if (!rotate(&error))
            log_error("%s%s", error.message, streaming_told_failure() ? "" : "; the samples are kept for the next try");
        rotation_due = schedule_next(recorded->loop);
    }
    plan_schedule();
}

void recording_finish(void) {
    if (state != RUNNING && state != UNSAVED)
        return;
    struct error error;
    struct options stop = *recorded;
    stop.action = ACTION_STOP;
    stop.file = NULL;
    stop.given[0] = stop.given[1] = 0;
    if (recording_write(&stop, NULL, &error))
        return;
    if (!streaming_told_failure())
        log_error("%s", error.message);
    if (!stop_sampling(&error))
        log_error("%s", error.message);
}
