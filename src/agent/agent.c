#include "agent/agent.h"

#include <pthread.h>
#include <unistd.h>

#include "agent/checks.h"
#include "agent/inheritance.h"
#include "agent/recording.h"
#include "agent/schedule.h"
#include "base/log.h"
#include "base/version.h"
#include "collect/collector_thread.h"
#include "output/destination.h"

JavaVM *agent_vm;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool vm_is_ending;
static struct options launch_options; /* its action is ACTION_NONE unless a start is waiting for the JVM */

static bool starts(const struct options *options) {
    return options->action == ACTION_START || options->action == ACTION_RESUME;
}

static void describe(enum action action, struct buffer *text) {
    if (action == ACTION_STATUS)
        recording_describe(text);
    else if (action == ACTION_VERSION)
        buffer_append_string(text, TAGENT_VERSION "\n");
    else if (action == ACTION_HELP)
        options_help(text, false);
    else
        buffer_append_string(text, "itimer  CPU time, by one timer for the process (the default)\n"
                                   "ctimer  CPU time, by a timer for each thread\n"
                                   "cpu     CPU time, by perf's clock, down to 100us\n"
                                   "wall    time on the clock, running or waiting\n");
}

static bool answer_question(const struct options *options, struct buffer *answer, struct error *error) {
    struct buffer text = {0};
    struct buffer path = {0};
    describe(options->action, answer && !options->file ? answer : &text);
    bool ok = !text.failed || error_no_memory(error);
    if (ok && text.length > 0)
        ok = destination_expand(options->file ? options->file : "/dev/stderr", getpid(), 0, &path, error) &&
             recording_check_other_file(path.bytes, error) &&
             destination_write(path.bytes, text_of_buffer(&text), error);
    buffer_free(&text);
    buffer_free(&path);
    return ok;
}

static void on_schedule(void);

static bool perform(struct options *options, struct buffer *answer, struct error *error) {
    if (options->action == ACTION_NONE)
        return error_set(error, STATUS_BAD_OPTION, "no command: begin with start, stop, resume, dump or status");
    if (options->action > ACTION_DUMP)
        return answer_question(options, answer, error);
    if (vm_is_ending)
        return error_set(error, STATUS_WRONG_STATE, "the JVM is shutting down");
    if (!starts(options))
        return recording_write(options, answer, error);
    if (launch_options.action != ACTION_NONE)
        return error_set(error, STATUS_WRONG_STATE, "a recording is already running, from the JVM's command line");
    if ((option_time_is_set(options->timeout) || option_time_is_set(options->loop)) &&
        !schedule_launch(on_schedule, error))
        return false;
    return recording_start(options, error);
}

static void on_schedule(void) {
    pthread_mutex_lock(&lock);
    if (!vm_is_ending)
        recording_keep_schedule();
    pthread_mutex_unlock(&lock);
}

typedef bool performer(struct options *options, struct buffer *answer, struct error *error);

static bool open_log(struct log_target *target, const struct options *options, struct error *error) {
    if (!options->log || strcmp(options->log, "stderr") == 0)
        return log_target_open(target, NULL, options->loglevel, error);
    struct buffer path = {0};
    bool ok = destination_expand(options->log, getpid(), 0, &path, error) &&
              recording_check_other_file(path.bytes, error) &&
              log_target_open(target, path.bytes, options->loglevel, error);
    buffer_free(&path);
    return ok;
}

/* A command that gives no log options speaks where the recording does. A start's choice stays. */
static bool execute(const char *text, performer *perform_with, struct reply reply, struct error *error) {
    struct options options;
    struct log_target target = {STDERR_FILENO, LOG_INFO};
    pthread_mutex_lock(&lock);
    bool ok = options_parse(&options, text, error) && open_log(&target, &options, error);
    bool keeps_log = starts(&options) && (options.action == ACTION_START || options.log);
    bool has_own_log = options.log || options.quiet || options_given(&options, "loglevel");
    log_divert(!ok || has_own_log || keeps_log || reply.messages ? &target : NULL, reply.messages);
    if (ok && reply.may_be_from_jcmd && options.maybe_cut)
        log_info("%s takes its default. If you gave a value, jcmd has cut the options at the '=': write %s:VALUE",
                 options.maybe_cut, options.maybe_cut);
    if (reply.answer_is_text && options.format == FORMAT_JFR)
        reply.answer = NULL;
    ok = ok && perform_with(&options, reply.answer, error);
    if (!ok && !reply.caller_shows_error)
        log_error("%s", error->message);
    log_divert(NULL, NULL);
    if (ok && keeps_log)
        log_use(target);
    else
        log_target_close(&target);
    options_free(&options);
    pthread_mutex_unlock(&lock);
    return ok;
}

bool agent_execute(const char *options, struct reply reply, struct error *error) {
    return execute(options, perform, reply, error);
}

static bool perform_at_launch(struct options *options, struct buffer *answer, struct error *error) {
    if (options->action == ACTION_NONE && !options->given[0] && !options->given[1])
        return true; /* loaded for the APIs or a later attach */
    if (starts(options) && launch_options.action != ACTION_NONE && (options->lenient || launch_options.lenient)) {
        log_warn("this JVM is told twice to start a recording, and only the later one is made");
        options_free(&launch_options);
    }
    if (!starts(options) || launch_options.action != ACTION_NONE)
        return perform(options, answer, error);
    if (!inheritance_protect_file(options, error) || !check_start(options, true, error))
        return false;
    launch_options = options_take(options);
    return true;
}

bool agent_launch(const char *options, struct error *error) {
    return execute(options, perform_at_launch, (struct reply){0}, error);
}

void agent_vm_started(void) {
    struct error error;
    pthread_mutex_lock(&lock);
    struct options options = launch_options;
    launch_options = (struct options){0};
    if (options.action != ACTION_NONE && !perform(&options, NULL, &error))
        log_error("%s", error.message);
    options_free(&options);
    pthread_mutex_unlock(&lock);
}

void agent_vm_ending(void) {
    pthread_mutex_lock(&lock);
    if (!vm_is_ending) {
        vm_is_ending = true;
        recording_finish();
        collector_thread_dismiss();
    }
    pthread_mutex_unlock(&lock);
}
