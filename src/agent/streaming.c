#include "agent/streaming.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/log.h"
#include "output/destination.h"
#include "output/jfr/reader.h"
#include "output/jfr/stream.h"

struct stream_file {
    struct jfr_stream *stream;
    char *path;
    int64_t start;
};

static struct stream_file current, next;
static bool is_open;
static bool is_reopening;
static atomic_bool told_failure;

static void close_file(struct stream_file *file) {
    if (file->stream)
        jfr_stream_close(file->stream);
    free(file->path);
    *file = (struct stream_file){0};
}

bool streaming_prepare(const char *path, const struct options *options, struct profile *profile, bool resumes,
                       struct error *error) {
    is_reopening = resumes && path && current.path && destination_is_same(path, current.path);
    if (is_reopening)
        return jfr_stream_resume(current.stream, options, error);
    if (!path)
        return true;
    next = (struct stream_file){.path = strdup(path), .start = profile->info.start};
    if (!next.path)
        return error_no_memory(error);
    next.stream = jfr_stream_open(path, options, profile, error);
    if (!next.stream)
        close_file(&next);
    return next.stream != NULL;
}

void streaming_commit(void) {
    if (!is_reopening) {
        close_file(&current);
        current = next;
        next = (struct stream_file){0};
        told_failure = false;
    }
    is_open = current.stream != NULL;
}

void streaming_cancel(void) {
    if (is_reopening)
        jfr_stream_pause(current.stream);
    else
        close_file(&next);
}

void streaming_add(struct profile *profile, const struct sample *sample) {
    if (is_open)
        jfr_stream_sample(current.stream, profile, sample);
}

bool streaming_flush(struct profile *profile, struct error *error) {
    return !is_open || jfr_stream_flush(current.stream, profile, error);
}

bool streaming_end_profile(struct profile *finished, struct error *error) {
    return !is_open || jfr_stream_end_profile(current.stream, finished, error);
}

bool streaming_pause(struct profile *finished, struct error *error) {
    bool is_complete = streaming_end_profile(finished, error);
    if (is_open)
        jfr_stream_pause(current.stream);
    is_open = false;
    return is_complete;
}

bool streaming_is_open(void) {
    return is_open;
}

bool streaming_wants_new_profile(const struct profile *profile) {
    return is_open && jfr_stream_wants_new_profile(current.stream, profile);
}

void streaming_tell_failure(const struct error *error) {
    if (!atomic_exchange(&told_failure, true))
        log_error("%s", error->message);
}

bool streaming_told_failure(void) {
    return told_failure;
}

struct streamed_part streaming_part(void) {
    return (struct streamed_part){current.path, current.stream ? jfr_stream_length(current.stream) : 0, current.start};
}

/* The stream had a new profile whenever one grew, but here all of its samples must fit into one. */
static void count_overflow(struct profile *profile, const char *path) {
    uint64_t stacks = 0;
    uint64_t names = 0;
    for (uint32_t id = 0; id < profile->tally_sums.count; id++) {
        uint64_t count = profile->tally_sums.items[id].count;
        stacks += profile_tally(profile, id)->stack == PROFILE_OVERFLOW ? count : 0;
        names += profile_tally(profile, id)->label == PROFILE_OVERFLOW ? count : 0;
    }
    uint64_t *counters = profile->info.counters;
    counters[COUNTER_STACKS_MEMLIMIT] = MAX(counters[COUNTER_STACKS_MEMLIMIT], stacks);
    counters[COUNTER_NAMES_MEMLIMIT] = MAX(counters[COUNTER_NAMES_MEMLIMIT], names);
    if (stacks > 0 || names > 0)
        log_warn("memlimit leaves %" PRIu64 " samples of this profile without a stack and %" PRIu64
                 " without a name; 'tagent report' converts %s without that limit",
                 stacks, names, path);
}

bool streaming_read_back(struct streamed_part part, struct profile *into, struct error *error) {
    int fd = open(part.path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return error_set(error, STATUS_BAD_FILE, "the samples are in %.800s, which cannot be read: %m", part.path);
    bool ok = jfr_read(fd, part.length, into, error);
    close(fd);
    if (ok)
        count_overflow(into, part.path);
    return ok;
}
