#include "agent/recording.h"

#include <inttypes.h>
#include <unistd.h>

#include "agent/checks.h"
#include "agent/file_names.h"
#include "agent/schedule.h"
#include "agent/session.h"
#include "agent/streaming.h"
#include "base/clock.h"
#include "base/log.h"
#include "output/destination.h"
#include "output/output.h"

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

/* Streams and loops name their file when it begins. Empty otherwise. */
static struct buffer current_path;

/* A profile of `loop` that could not be written yet. */
static struct profile *overdue;
static struct buffer overdue_path;

static bool streams(const struct options *options) {
    return options_format(options) == FORMAT_JFR;
}

static void plan_schedule(void) {
    schedule_set(state == RUNNING ? MIN(stop_due, rotation_due) : NEVER);
}

/* Streams and loops name their file as they begin. After `resume` they go on in it, whatever %t and %n would give. */
static bool choose_first_path(const struct options *options, bool resumes, struct buffer *path, bool *is_new,
                              struct error *error) {
    *is_new = false;
    if (!streams(options) && !option_time_is_set(options->loop))
        return true;
    *is_new = !resumes || current_path.length == 0 || options_change(options, recorded, "file") ||
              options_format(options) != options_format(recorded);
    if (!*is_new)
        buffer_append_string(path, current_path.bytes);
    if (*is_new ? !file_names_next(options, path, error) : path->failed && !error_no_memory(error))
        return false;
    bool appends = resumes && streams(options) && destination_is_same(path->bytes, current_path.bytes);
    bool hides_names = appends && (recorded->group.count > 0 || recorded->rules); /* other groups would let them out */
    return !hides_names || check_same_names(options, recorded, path->bytes, error);
}

bool recording_start(struct options *options, struct error *error) {
    if (state == RUNNING)
        return error_set(error, STATUS_WRONG_STATE, "a recording is already running: stop it first");
    bool resumes = options->action == ACTION_RESUME && state != IDLE;
    if ((resumes && !check_resume(options, recorded, error)) || !check_start(options, false, error))
        return false;
    struct options *kept = malloc(sizeof *kept);
    if (!kept)
        return error_no_memory(error);
    *kept = *options;
    struct buffer path = {0};
    bool is_new_path;
    if (!choose_first_path(kept, resumes, &path, &is_new_path, error) ||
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
    if (is_new_path) {
        file_names_advance(recorded);
        file_names_begin_loop();
    }
    output_warn_of_omitted_events(recorded);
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
    bool names_file = options_change(options, recorded, "file");
    options_inherit(options, recorded);
    if (answers)
        return true;
    if (!names_file && current_path.length > 0 && options_format(options) == options_format(recorded)) {
        buffer_append_string(path, current_path.bytes);
        return !path->failed ? streams(recorded) || destination_check(path->bytes, error) : error_no_memory(error);
    }
    if (!file_names_next(options, path, error))
        return false;
    file_names_advance(options);
    return true;
}

static bool is_streamed_to(const char *path) {
    return state != IDLE && streams(recorded) && destination_is_same(path, current_path.bytes);
}

bool recording_check_other_file(const char *path, struct error *error) {
    return !is_streamed_to(path) ||
           error_set(error, STATUS_BAD_OPTION, "%.800s holds the recording's samples: choose another file", path);
}

static bool write_to(const struct options *options, const struct buffer *path, struct buffer *answer,
                     struct error *error) {
    bool is_stream = streams(options) && is_streamed_to(buffer_string(path));
    if (is_stream ? !check_same_names(options, recorded, path->bytes, error)
                  : !recording_check_other_file(buffer_string(path), error))
        return false;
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
    bool ok = check_write(options, recorded, error) && choose_path(options, answers, &path, error) &&
              output_check_options(options, error) && write_to(options, &path, answer, error);
    buffer_free(&path);
    return ok;
}

static void describe_path(struct buffer *text, const char *word, const char *path) {
    if (!path)
        return;
    buffer_printf(text, "%s ", word);
    text_append_escaped(text, text_of(path), "");
    buffer_append_byte(text, '\n');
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
    struct event_setting main = recorded->events.of[recorded->events.main];
    buffer_printf(text, ", event=%s, interval=%" PRId64 "us\n", main.variant, main.interval / NS_PER_US);
    uint64_t values[COUNTER_COUNT];
    session_read_counters(values);
    for (int i = 0; i < COUNTER_COUNT; i++)
        buffer_printf(text, "%s %" PRIu64 "\n", counter_info[i].name, values[i]);
    if (recorded->format != FORMAT_NONE) {
        struct buffer formats = {0};
        options_append_formats(&formats, recorded);
        buffer_printf(text, "format %s\n", buffer_string(&formats) + (formats.length > 0));
        buffer_free(&formats);
    }
    describe_path(text, "pattern", current_path.length > 0 ? recorded->file : NULL);
    describe_path(text, "file", current_path.length > 0 ? current_path.bytes : recorded->file);
}

/* Whatever fails, the samples stay: in the current profile, or as the overdue one. */
static bool rotate(struct error *error) {
    struct buffer next = {0};
    bool ok = write_overdue(error) && file_names_next_in_loop(recorded, &next, error);
    /* When clocks go back, %t repeats. The current file then goes on until the name is a new one. */
    bool is_dated = !recorded->file || destination_uses(recorded->file, "t");
    if (ok && is_dated && access(next.bytes, F_OK) == 0) {
        buffer_free(&next);
        return true;
    }
    if (ok && streams(recorded))
        ok = session_rotate_stream(next.bytes, error);
    else if (ok)
        ok = (overdue = session_rotate(error)) != NULL;
    if (!ok) {
        buffer_free(&next);
        return false;
    }
    if (streams(recorded))
        log_info("wrote %s", current_path.bytes);
    file_names_advance_loop(recorded);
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
