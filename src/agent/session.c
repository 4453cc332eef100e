#include "agent/session.h"

#include <unistd.h>

#include "agent/agent.h"
#include "agent/exit_hook.h"
#include "agent/java_api.h"
#include "agent/streaming.h"
#include "base/clock.h"
#include "collect/collector.h"
#include "collect/collector_thread.h"
#include "engine/engine.h"
#include "jvm/internal_threads.h"
#include "jvm/jvm_info.h"
#include "profile/watch.h"
#include "threads/os_thread.h"

static const struct options *options;
static struct profile *profile;
static struct collector_listener listener;
static bool running;
static struct watches watches;
static uint64_t counted_earlier[COUNTER_COUNT]; /* in the finished files of `loop` */

static void keep_own_counts(struct profile *part) {
    for (int i = 0; i < COUNTER_COUNT; i++)
        part->info.counters[i] -= MIN(counted_earlier[i], part->info.counters[i]);
}

static void on_sample(const struct sample *sample) {
    watches_add(&watches, profile, sample);
    streaming_add(profile, sample);
}

static struct profile *switch_to(JNIEnv *jni, struct profile *next) {
    struct profile *finished = profile;
    collector_switch(jni, next);
    watches_forget_ids(&watches);
    profile = next;
    return finished;
}

/* Gives the finished profile, or NULL without memory. */
static struct profile *switch_profile(JNIEnv *jni) {
    struct profile *next = profile_new((size_t)options->memlimit);
    return next ? switch_to(jni, next) : NULL;
}

/* What is in the file needs no memory, so a streamed profile starts over now and then. */
static void renew_streamed_profile(JNIEnv *jni) {
    struct error error;
    struct profile *finished = switch_profile(jni);
    if (!(finished ? streaming_end_profile(finished, &error) : error_no_memory(&error)))
        streaming_tell_failure(&error);
    profile_free(finished);
}

static void on_drained(JNIEnv *jni) {
    if (streaming_wants_new_profile(profile))
        renew_streamed_profile(jni);
}

static void on_each_second(void) {
    struct error error;
    engines_watch();
    if (!streaming_flush(profile, &error))
        streaming_tell_failure(&error);
}

static void describe(struct profile_info *info, const struct options *from) {
    int64_t now = clock_now();
    info->pid = getpid();
    info->events = from->events;
    info->start = info->start ? info->start : now;
    info->epoch_offset = clock_read(CLOCK_REALTIME) - clock_now();
    info->jvm_start = MIN(os_thread_started_by(info->pid), now);
    jvm_describe(info);
}

static bool load(JNIEnv *jni, struct error *error) {
    static bool loaded;
    if (!loaded && collector_load(jni, error)) {
        internal_threads_locate(jvm_property("sun.boot.library.path"));
        java_api_connect(jni);
        exit_hook_install(jni);
        loaded = true;
    }
    return loaded;
}

struct start {
    const struct options *options;
    const char *stream_path;
    bool resumes;
};

static bool begin_sampling(JNIEnv *jni, const struct start *start, struct profile *into, struct error *error) {
    listener = (struct collector_listener){on_sample, on_drained, on_each_second, start->stream_path != NULL,
                                           engines_need_threads(start->options)};
    if (!collector_begin(jni, start->options, into, into == profile, &listener, error))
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

    bool is_prepared = streaming_prepare(start->stream_path, start->options, into, start->resumes, error);
    running = is_prepared && begin_sampling(jni, start, into, error);
    if (running) {
        if (!keeps_profile)
            profile_free(profile);
        if (!start->resumes)
            memset(counted_earlier, 0, sizeof counted_earlier);
        profile = into;
        options = start->options;
        streaming_commit();
        return true;
    }
    if (is_prepared)
        streaming_cancel();
    if (keeps_profile)
        into->info = last_info;
    else
        profile_free(into);
    return false;
}

bool session_start(const struct options *with, const char *path, bool resumes, struct error *error) {
    return collector_thread_run(agent_vm, start_job, &(struct start){with, path, resumes}, error);
}

static bool stop_job(JNIEnv *jni, void *unused, struct error *error) {
    (void)unused;
    engines_stop();
    collector_end(jni);
    running = false;
    watches_free(&watches);
    return streaming_pause(profile, error);
}

bool session_stop(struct error *error) {
    return collector_thread_run(agent_vm, stop_job, NULL, error);
}

static bool flush_job(JNIEnv *jni, void *unused, struct error *error) {
    (void)unused;
    if (running)
        collector_catch_up(jni);
    return streaming_flush(profile, error);
}

bool session_flush(struct error *error) {
    return collector_thread_run(agent_vm, flush_job, NULL, error);
}

struct copy {
    struct profile *profile;
    struct streamed_part part;
};

static bool copy_job(JNIEnv *jni, void *context, struct error *error) {
    struct copy *copy = context;
    if (streaming_is_open())
        renew_streamed_profile(jni);
    copy->part = streaming_part();
    if (!copy->part.path) {
        copy->profile = running ? collector_snapshot(jni) : profile_copy(profile);
    } else if ((copy->profile = profile_new((size_t)options->memlimit))) {
        copy->profile->info = profile->info;
        copy->profile->info.start = copy->part.start;
    }
    if (copy->profile)
        keep_own_counts(copy->profile);
    return copy->profile || error_no_memory(error);
}

struct profile *session_copy(struct error *error) {
    struct copy copy = {0};
    if (collector_thread_run(agent_vm, copy_job, &copy, error) &&
        (!copy.part.path || streaming_read_back(copy.part, copy.profile, error)))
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
    if (!*finished)
        return error_no_memory(error);
    keep_own_counts(*finished);
    memcpy(counted_earlier, profile->info.counters, sizeof counted_earlier);
    return true;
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
    if (!streaming_prepare(context, options, next, false, error)) {
        profile_free(next);
        return false;
    }
    struct profile *finished = switch_to(jni, next);
    struct error closing_error;
    if (!streaming_pause(finished, &closing_error))
        streaming_tell_failure(&closing_error);
    profile_free(finished);
    memcpy(counted_earlier, profile->info.counters, sizeof counted_earlier);
    streaming_commit();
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
