/*
 * The attach protocol returns only a number, and takes short options. With `reply=PATH` a launcher names a file that it
 * made, and finds there the command's messages, a NUL, and its answer. If `reply=PATH` is the only option, the file
 * holds the real ones at first. Any thread, not the handler.
 */
#pragma once

#include "base/error.h"

/* Runs an attach's command, with or without that option. */
enum status reply_file_execute(const char *text);
