/* `loop`: ends one file and begins the next. Whatever fails, the samples stay. One caller at a time. */
#pragma once

#include "agent/files.h"
#include "agent/session.h"

/* Zeroed at first. It owns a finished profile that could not be written yet. */
struct rotation {
    struct profile *overdue;
    struct buffer overdue_path;
};

/* While the session runs. */
bool rotation_next_file(struct rotation *rotation, struct session *session, struct files *files, struct error *error);

/* After the session stopped: a last try for the overdue profile. Its loss is reported. */
void rotation_end(struct rotation *rotation, const struct options *options);
