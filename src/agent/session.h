/*
 * The data of a recording, and the steps of its life that run on the collector thread. recording.c decides when they
 * happen. The collector may touch a running session at any time, so other threads use only these calls.
 */
#pragma once

#include "options/options.h"
#include "profile/profile.h"

/* All calls: one caller at a time. */

/*
 * Starts sampling; the options must live until the next start. With `stream_path`, samples go to that JFR file as they
 * come. `resumes` keeps the samples of the last session. After a failure the last session is as it was.
 */
bool session_start(const struct options *options, const char *stream_path, bool resumes, struct error *error);

/* Stops sampling and completes the stream. */
bool session_stop(struct error *error);

/* The profile so far, running or not, for the caller to free. A streamed one is read back from its file. */
struct profile *session_copy(struct error *error);

/* While it runs: the samples since the last call with this token, for the caller to free. */
struct profile *session_watch(int64_t token, struct error *error);

/* Makes the stream complete up to now. */
bool session_flush(struct error *error);

/* Goes on in a new profile with the next sample, and gives the finished one to the caller. */
struct profile *session_rotate(struct error *error);

/* The same for a stream, which goes on in a new file. */
bool session_rotate_stream(const char *path, struct error *error);

/* The counters, with what is in the ring collected first. */
void session_read_counters(uint64_t values[COUNTER_COUNT]);
