/* The path of the next file, and the counter behind %n. One caller at a time. */
#pragma once

#include "options/options.h"

/* Replaces `path` with the options' file, or the default one, and checks that it could be written; if not, errno tells.
 */
bool file_names_next(const struct options *options, struct buffer *path, struct error *error);

/* After that path was taken. */
void file_names_advance(const struct options *options);

/* The same for the later files of a loop. They are numbered without gaps, whatever is dumped between them. */
bool file_names_next_in_loop(const struct options *options, struct buffer *path, struct error *error);
void file_names_advance_loop(const struct options *options);

/* After file_names_advance for the loop's first file. */
void file_names_begin_loop(void);
