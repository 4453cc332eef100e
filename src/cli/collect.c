/*
 * The agent writes into the workspace, and the launcher copies from there. So JFR is streamed, and a JVM that exits
 * midway still leaves its profile.
 */
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/log.h"
#include "cli/actions.h"
#include "cli/command.h"
#include "cli/interrupt.h"
#include "cli/sink.h"

#define DEFAULT_DURATION (60 * NS_PER_S)

static bool start(struct client *client, const struct request *request, int64_t duration, struct error *error) {
    LOCAL_BUFFER(command);
    command_start_temporary(&command, client, request, duration);
    request_append_format(request, &command);
    if (!command_append_output(&command, client, request, error))
        return false;
    return client_command(client, buffer_string(&command), NULL, error);
}

static void wait_for_end(struct client *client, const struct request *request, int64_t duration) {
    bool shows_progress = isatty(STDERR_FILENO) && request->options.loglevel <= LOG_INFO;
    int64_t begin = clock_now();
    for (int64_t passed = 0; passed < duration && interrupt_count() == 0 && process_refresh(&client->process);
         passed = clock_now() - begin) {
        if (shows_progress)
            fprintf(stderr, "\rProfiling %d: %" PRId64 " of %" PRId64 " s. Ctrl-C ends it early.", client->process.pid,
                    passed / NS_PER_S, (duration + NS_PER_S - 1) / NS_PER_S);
        interrupt_sleep(MIN(duration - passed, 100 * NS_PER_MS));
    }
    if (shows_progress)
        fputs("\r\033[K", stderr);
}

bool action_collect(struct client *client, const struct request *request, struct error *error) {
    int pid = client->process.pid;
    int64_t duration = request->duration ? request->duration : DEFAULT_DURATION;
    if (!sink_check(request, pid, error) || !start(client, request, duration, error))
        return false;
    wait_for_end(client, request, duration);
    bool stopped = command_stop_temporary(client, error);
    bool died = !stopped && error->status == STATUS_NO_JVM && process_is_ending(&client->process);
    LOCAL_BUFFER(profile);
    if (!workspace_get(&client->workspace, COMMAND_PROFILE_FILE, &profile)) {
        if (died)
            return error_set(error, STATUS_NO_JVM,
                             "JVM %d died before it could write the profile; a .jfr file outlives that", pid);
        if (stopped)
            return error_set(error, STATUS_BAD_FILE, "cannot read the profile from %s: %m", client->workspace.path);
        return false;
    }
    if (died)
        log_warn("JVM %d ended early; the profile covers the time until then", pid);
    else if (!stopped)
        log_warn("%s; the profile is what the JVM had written", error->message);
    return sink_write(request, pid, text_of_buffer(&profile), error);
}
