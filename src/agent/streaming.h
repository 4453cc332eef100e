/*
 * The JFR file that a session streams to, if it has one. After a stop the file is closed but remembered, for `resume`
 * and for dumps. Collector thread only, unless noted.
 */
#pragma once

#include "options/options.h"
#include "profile/profile.h"

/*
 * Opens the next file, or with `resumes` and the same path reopens the last; a NULL path means no file. The last one
 * stays as it is until streaming_commit, and streaming_cancel takes this back.
 */
bool streaming_prepare(const char *path, const struct options *options, struct profile *profile, bool resumes,
                       struct error *error);
void streaming_commit(void);
void streaming_cancel(void);

/* These do nothing while no file is open. */
void streaming_add(struct profile *profile, const struct sample *sample);
bool streaming_flush(struct profile *profile, struct error *error);
bool streaming_end_profile(struct profile *finished, struct error *error);
bool streaming_pause(struct profile *finished, struct error *error);

bool streaming_is_open(void);
bool streaming_wants_new_profile(const struct profile *profile);

/* Logs a file's first failure and no later one. */
void streaming_tell_failure(const struct error *error);

/* Any thread. */
bool streaming_told_failure(void);

struct streamed_part {
    const char *path; /* NULL without a file; good until the next commit */
    uint64_t length;  /* of what is complete */
    int64_t start;
};

struct streamed_part streaming_part(void);

/* Any thread: adds those samples to a profile. */
bool streaming_read_back(struct streamed_part part, struct profile *into, struct error *error);
