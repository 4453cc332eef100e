/* Runs a command in the foreground, as a shell would. For the launcher's thread, once. */
#pragma once

#include "base/error.h"

struct child_result {
    int exit_status;     /* as a shell gives it: 128 + N after signal N, 127 when not found, 126 when not runnable */
    bool left_processes; /* some of its descendants still run */
};

/* Signals that are sent to the launcher go on to the command. False when it could not be started. */
bool child_run(char *const *arguments, struct child_result *result, struct error *error);
