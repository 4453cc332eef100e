#include "output/jfr/stream.h"

#include <stdatomic.h>

#include "base/clock.h"
#include "output/jfr/appender.h"
#include "output/jfr/encoder.h"

/* A new profile repeats the stacks in the file, so these weigh memory against the file's size. */
#define MAX_PROFILE_BYTES ((size_t)32 << 20)
#define MAX_FORMER_NAMES 4096

struct jfr_stream {
    struct encoder encoder;
    struct appender appender;
    bool has_samples; /* of this profile */
    struct error failure;
};

/* Goes on from stream to stream, so that the files of a loop can be joined: see stack_pools.h. */
static atomic_uint next_parity;

static bool has_failed(const struct jfr_stream *stream) {
    return stream->failure.status != STATUS_OK;
}

struct jfr_stream *jfr_stream_open(const char *path, const struct options *options, struct profile *profile,
                                   struct error *error) {
    struct jfr_stream *stream = calloc(1, sizeof *stream);
    if (!stream) {
        error_format(error, STATUS_NO_RESOURCES, "out of memory");
        return NULL;
    }
    struct encoder *encoder = &stream->encoder;
    if (encoder_open(encoder, options, profile, next_parity, error) &&
        (encoder_seal(encoder, profile, profile->info.start, false) || error_no_memory(error)) &&
        appender_create(&stream->appender, path, &encoder->block, &encoder->header, error)) {
        buffer_clear(&encoder->block);
        return stream;
    }
    encoder_close(encoder);
    free(stream);
    return NULL;
}

void jfr_stream_sample(struct jfr_stream *stream, struct profile *profile, const struct sample *sample) {
    stream->has_samples = true;
    if (!has_failed(stream))
        encoder_add_sample(&stream->encoder, profile, sample);
}

static void write_block(struct jfr_stream *stream, struct profile *profile, bool ends_profile) {
    struct encoder *encoder = &stream->encoder;
    int64_t now = profile->info.end != 0 ? profile->info.end : clock_now();
    for (size_t i = 0; i < profile->spans.count; i++)
        encoder_add_span(encoder, profile, &profile->spans.items[i]);
    encoder_add_lifetimes(encoder, profile);
    if (!encoder_seal(encoder, profile, now, ends_profile || encoder_chunk_is_full(encoder, now)) ||
        (ends_profile && !encoder_end_profile(encoder, profile)))
        error_format(&stream->failure, STATUS_NO_RESOURCES, "cannot write %.800s: out of memory",
                     stream->appender.path);
    else
        appender_add(&stream->appender, &encoder->block, &encoder->header, &stream->failure);
    buffer_clear(&encoder->block);
}

static bool flush(struct jfr_stream *stream, struct profile *profile, bool ends_profile, struct error *error) {
    if (!has_failed(stream))
        write_block(stream, profile, ends_profile);
    /* The file has them now. */
    profile->spans.count = 0;
    profile->timeline.points.count = 0;
    if (has_failed(stream))
        *error = stream->failure;
    return !has_failed(stream);
}

bool jfr_stream_flush(struct jfr_stream *stream, struct profile *profile, struct error *error) {
    return flush(stream, profile, false, error);
}

bool jfr_stream_wants_new_profile(const struct jfr_stream *stream, const struct profile *profile) {
    /* Live threads come back in the next profile, so they are no reason for one. */
    size_t name_limit = MAX_FORMER_NAMES + 2 * stream->encoder.lifetimes.live_count;
    return profile->threads.count > name_limit || interner_count(&profile->labels) > name_limit ||
           (stream->has_samples && profile_bytes(profile) > MIN(MAX_PROFILE_BYTES, profile->memory_limit / 2));
}

bool jfr_stream_end_profile(struct jfr_stream *stream, struct profile *profile, struct error *error) {
    bool ok = flush(stream, profile, true, error);
    stream->has_samples = false;
    next_parity = stream->encoder.stacks.parity;
    return ok;
}

uint64_t jfr_stream_length(const struct jfr_stream *stream) {
    return stream->appender.length;
}

void jfr_stream_close(struct jfr_stream *stream) {
    appender_close(&stream->appender);
    encoder_close(&stream->encoder);
    free(stream);
}
