#include "agent/session.h"

#include <fcntl.h>
#include <unistd.h>

#include "agent/agent.h"
#include "agent/java_api.h"
#include "base/clock.h"
#include "base/log.h"
#include "collect/collector.h"
#include "collect/collector_thread.h"
#include "engine/engine.h"
#include "jvm/internal_threads.h"
#include "jvm/jvm_info.h"
#include "output/jfr/reader.h"
#include "output/jfr/stream.h"
#include "profile/watch.h"
#include "threads/os_thread.h"

static const struct options *options;
static struct profile *profile;
static struct collector_listener listener;
static bool running;
static struct watches watches;

static struct jfr_stream *stream;
static struct jfr_stream *paused_stream; /* of a stopped recording, for `resume` */
static char *stream_path;                /* also after the stream is closed, to read it back */
static uint64_t stream_length;           /* of a closed one */
static int64_t stream_start;
static _Atomic bool stream_failure_told;

static void on_sample(const struct sample *sample) {
    watches_add(&watches, profile, sample);
    if (stream)
        jfr_stream_sample(stream, profile, sample);
}

static void tell_stream_failure(const struct error *error) {
    if (!stream_failure_told)
        log_error("%s", error->message);
    stream_failure_told = true;
}

bool session_told_stream_failure(void) {
    return stream_failure_told;
}

/* Gives the finished profile, or NULL without memory. */
static struct profile *switch_profile(JNIEnv *jni) {
    struct profile *next = profile_new((size_t)options->memlimit);
    struct profile *finished = profile;
    if (!next)
        return NULL;
    collector_switch(jni, next);
    watches_forget_ids(&watches);
    profile = next;
    return finished;
}

/* What is in the file needs no memory, so a streamed profile starts over now and then. */
static bool renew_streamed_profile(JNIEnv *jni, struct error *error) {
    struct profile *finished = switch_profile(jni);
    bool ok = finished ? jfr_stream_end_profile(stream, finished, error) : error_no_memory(error);
    profile_free(finished);
    return ok;
}

static void on_drained(JNIEnv *jni) {
    struct error error;
    if (stream && jfr_stream_wants_new_profile(stream, profile) && !renew_streamed_profile(jni, &error))
        tell_stream_failure(&error);
}

static void on_each_second(void) {
    struct error error;
    engines_watch();
    if (stream && !jfr_stream_flush(stream, profile, &error))
        tell_stream_failure(&error);
}

static void describe(struct profile_info *info, const struct options *from) {
    int64_t now = clock_now();
    info->pid = getpid();
    info->event = event_name(from->event);
    info->kind = from->event == EVENT_WALL ? SAMPLE_WALL : SAMPLE_CPU;
    info->interval = from->interval;
    info->wall_interval = from->wall;
    info->start = info->start ? info->start : now;
    info->epoch_offset = clock_read(CLOCK_REALTIME) - clock_now();
    info->jvm_start = MIN(os_thread_started_by(info->pid), now);
    jvm_describe(agent_jvmti, info);
}

static bool load(JNIEnv *jni, struct error *error) {
    static bool loaded;
    if (!loaded && collector_load(agent_vm, jni, error)) {
        internal_threads_locate(jvm_property(agent_jvmti, "sun.boot.library.path"));
        java_api_connect(jni);
        loaded = true;
    }
    return loaded;
}

static void adopt_stream(struct jfr_stream *opened, char *path) {
    stream = opened;
    if (paused_stream && paused_stream != opened)
        jfr_stream_close(paused_stream);
    bool is_resumed = opened && opened == paused_stream;
    paused_stream = NULL;
    if (is_resumed)
        return;
    free(stream_path);
    stream_path = path;
    stream_start = profile->info.start;
    stream_failure_told = false;
}

static bool open_stream(const char *path, const struct options *with, struct profile *of, struct jfr_stream **opened,
                        char **path_copy, struct error *error) {
    *path_copy = strdup(path);
    *opened = *path_copy ? jfr_stream_open(path, with, of, error) : NULL;
    if (*opened)
        return true;
    if (!*path_copy)
        return error_no_memory(error);
    free(*path_copy);
    *path_copy = NULL;
    return false;
}

struct start {
    const struct options *options;
    const char *stream_path;
    bool resumes;
};

static bool begin_sampling(JNIEnv *jni, const struct start *start, struct profile *into, struct error *error) {
    listener = (struct collector_listener){on_sample, on_drained, on_each_second, start->stream_path != NULL,
                                           engines_need_threads(start->options)};
    if (!collector_begin(agent_vm, jni, start->options, into, into == profile, &listener, error))
        return false;
    uint64_t last_counters[COUNTER_COUNT];
    counters_read(last_counters);
    if (!start->resumes)
        counters_reset();
    if (engines_start(start->options, error))
        return true;
    listener.sample = NULL;
    collector_end(jni);
    if (into != profile)
        collector_forget_profile();
    if (!start->resumes) {
        counters_reset();
        for (int i = 0; i < COUNTER_COUNT; i++)
            counter_add(i, last_counters[i]);
    }
    return false;
}

static bool start_job(JNIEnv *jni, void *context, struct error *error) {
    const struct start *start = context;
    if (!load(jni, error))
        return false;
    bool keeps_profile = start->resumes && !start->stream_path;
    struct profile *into = keeps_profile ? profile : profile_new((size_t)start->options->memlimit);
    if (!into)
        return error_no_memory(error);
    struct profile_info last_info = into->info;
    into->memory_limit = (size_t)start->options->memlimit;
    describe(&into->info, start->options);

    bool appends =
        start->resumes && paused_stream && start->stream_path && strcmp(start->stream_path, stream_path) == 0;
    struct jfr_stream *opened = appends ? paused_stream : NULL;
    char *path = NULL;
    running = (appends ? jfr_stream_resume(opened, start->options, error)
                       : !start->stream_path ||
                             open_stream(start->stream_path, start->options, into, &opened, &path, error)) &&
              begin_sampling(jni, start, into, error);
    if (into != profile)
        profile_free(running ? profile : into);
    else if (!running)
        into->info = last_info;
    if (!running) {
        if (appends)
            jfr_stream_pause(opened);
        else if (opened)
            jfr_stream_close(opened);
        free(path);
        return false;
    }
    options = start->options;
    profile = into;
    adopt_stream(opened, path);
    return true;
}

bool session_start(const struct options *with, const char *path, bool resumes, struct error *error) {
    return collector_thread_run(agent_vm, start_job, &(struct start){with, path, resumes}, error);
}

static bool pause_stream(struct profile *finished, struct error *error) {
    bool ok = jfr_stream_end_profile(stream, finished, error);
    stream_length = jfr_stream_length(stream);
    jfr_stream_pause(stream);
    paused_stream = stream;
    stream = NULL;
    return ok;
}

static bool stop_job(JNIEnv *jni, void *unused, struct error *error) {
    (void)unused;
    engines_stop();
    collector_end(jni);
    running = false;
    watches_free(&watches);
    return !stream || pause_stream(profile, error);
}

bool session_stop(struct error *error) {
    return collector_thread_run(agent_vm, stop_job, NULL, error);
}

static bool flush_job(JNIEnv *jni, void *unused, struct error *error) {
    (void)unused;
    if (running)
        collector_catch_up(jni);
    return !stream || jfr_stream_flush(stream, profile, error);
}

bool session_flush(struct error *error) {
    return collector_thread_run(agent_vm, flush_job, NULL, error);
}

struct copy {
    struct profile *profile;
    uint64_t stream_length;
};

static bool copy_job(JNIEnv *jni, void *context, struct error *error) {
    struct copy *copy = context;
    if (!stream_path) {
        copy->profile = running ? collector_snapshot(jni) : profile_copy(profile);
        return copy->profile || error_no_memory(error);
    }
    struct error stream_error;
    if (stream && !renew_streamed_profile(jni, &stream_error))
        tell_stream_failure(&stream_error);
    copy->stream_length = stream ? jfr_stream_length(stream) : stream_length;
    copy->profile = profile_new((size_t)options->memlimit);
    if (!copy->profile)
        return error_no_memory(error);
    copy->profile->info = profile->info;
    copy->profile->info.start = stream_start;
    return true;
}

static bool read_back(const struct copy *copy, struct error *error) {
    int fd = open(stream_path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return error_set(error, STATUS_BAD_FILE, "the samples are in %.800s, which cannot be read: %m", stream_path);
    bool ok = jfr_read(fd, copy->stream_length, copy->profile, error);
    close(fd);
    return ok;
}

struct profile *session_copy(struct error *error) {
    struct copy copy = {0};
    if (collector_thread_run(agent_vm, copy_job, &copy, error) && (!stream_path || read_back(&copy, error)))
        return copy.profile;
    profile_free(copy.profile);
    return NULL;
}

struct watch_request {
    int64_t token;
    struct profile *recent;
};

static bool watch_job(JNIEnv *jni, void *context, struct error *error) {
    struct watch_request *request = context;
    collector_catch_up(jni);
    request->recent = watches_take(&watches, request->token, &profile->info, clock_now());
    return request->recent || error_no_memory(error);
}

struct profile *session_watch(int64_t token, struct error *error) {
    struct watch_request request = {token, NULL};
    collector_thread_run(agent_vm, watch_job, &request, error);
    return request.recent;
}

static bool rotate_job(JNIEnv *jni, void *context, struct error *error) {
    struct profile **finished = context;
    *finished = switch_profile(jni);
    return *finished || error_no_memory(error);
}

struct profile *session_rotate(struct error *error) {
    struct profile *finished = NULL;
    collector_thread_run(agent_vm, rotate_job, &finished, error);
    return finished;
}

/* The new file is opened first: if that fails, the old one goes on. */
static bool rotate_stream_job(JNIEnv *jni, void *context, struct error *error) {
    struct profile *next = profile_new((size_t)options->memlimit);
    if (!next)
        return error_no_memory(error);
    next->info = profile->info;
    next->info.start = next->info.end = clock_now();
    struct jfr_stream *opened;
    char *path;
    if (!open_stream(context, options, next, &opened, &path, error)) {
        profile_free(next);
        return false;
    }
    collector_switch(jni, next);
    watches_forget_ids(&watches);
    struct error closing_error;
    if (!pause_stream(profile, &closing_error))
        tell_stream_failure(&closing_error);
    profile_free(profile);
    profile = next;
    adopt_stream(opened, path);
    return true;
}

bool session_rotate_stream(const char *path, struct error *error) {
    return collector_thread_run(agent_vm, rotate_stream_job, (void *)path, error);
}

static bool count_job(JNIEnv *jni, void *values, struct error *error) {
    (void)error;
    if (running)
        collector_catch_up(jni);
    counters_read(values);
    return true;
}

void session_read_counters(uint64_t values[COUNTER_COUNT]) {
    struct error error;
    if (!collector_thread_run(agent_vm, count_job, values, &error))
        counters_read(values);
}
