#include "cli/command.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/clock.h"

#define TIMEOUT_GRACE (30 * NS_PER_S)

bool command_append_output(struct buffer *command, struct client *client, const struct request *request,
                           struct error *error) {
    buffer_printf(command, "%s%s", buffer_string(&request->output), buffer_string(&request->messages));
    if (request->options.rules) {
        if (!workspace_put(&client->workspace, "rules", request->options.rules_text, error))
            return false;
        buffer_printf(command, ",rules=%s/rules", client->workspace.path);
    }
    return !command->failed || error_no_memory(error);
}

void command_append_file(struct buffer *command, const char *folder, const char *name) {
    struct buffer pattern = {0};
    request_append_literal_path(&pattern, folder);
    buffer_printf(&pattern, "/%s", name);
    request_append_option(command, "file", buffer_string(&pattern));
    command->failed |= pattern.failed;
    buffer_free(&pattern);
}

void command_start_temporary(struct buffer *command, const struct client *client, const struct request *request,
                             int64_t ns) {
    buffer_printf(command, "start,quiet%s,timeout=%" PRId64 "s", buffer_string(&request->recording),
                  (ns + TIMEOUT_GRACE) / NS_PER_S);
    command_append_file(command, client->workspace.path, COMMAND_PROFILE_FILE);
}

bool command_stop_temporary(struct client *client, struct error *error) {
    enum recording_kind kind;
    if (!command_inspect(client, &kind, error))
        return false;
    if (kind != RECORDING_TEMPORARY)
        return error_set(error, STATUS_WRONG_STATE, "the recording was stopped meanwhile");
    return client_command(client, "stop,quiet", NULL, error);
}

bool command_inspect(struct client *client, enum recording_kind *kind, struct error *error) {
    struct buffer status = {0};
    bool ok = !client->facts.has_tagent || client_command(client, "status", &status, error);
    const char *file = strstr(buffer_string(&status), "\nfile ");
    if (!text_starts_with(text_of_buffer(&status), "running"))
        *kind = file && strstr(file, "/" WORKSPACE_PREFIX) ? RECORDING_STOPPED_TEMPORARY : RECORDING_NONE;
    else if (!file)
        *kind = RECORDING_WITHOUT_FILE;
    else
        *kind = strstr(file, client->workspace.path) ? RECORDING_TEMPORARY : RECORDING_WITH_FILE;
    buffer_free(&status);
    return ok;
}
