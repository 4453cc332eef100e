/* The life of the one recording: what each command means in each state. One caller at a time. */
#pragma once

#include "options/options.h"

/* `start` or `resume`. On success it takes the options' strings over. */
bool recording_start(struct options *options, struct error *error);

/* `stop` or `dump`. Given an `answer`, a command that names a format and no file leaves the profile there. */
bool recording_write(struct options *options, struct buffer *answer, struct error *error);

/* Refuses the path of the file that samples are streamed to. */
bool recording_check_other_file(const char *path, struct error *error);

/* The text of `status`. */
void recording_describe(struct buffer *text);

/* Stops or rotates if `timeout` or `loop` is due. */
void recording_keep_schedule(void);

/* At the JVM's end. */
void recording_finish(void);
