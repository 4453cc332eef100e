#include "base/log.h"
#include "cli/actions.h"
#include "cli/command.h"
#include "cli/sink.h"
#include "output/output.h"

/* The launcher does not stay, so it is the JVM that writes a file that is given here. */
static bool begin(struct client *client, const struct request *request, struct buffer *command, struct error *error) {
    const struct options *options = &request->options;
    enum recording_kind last = RECORDING_NONE;
    if (request->verb == VERB_RESUME && !options->file && !command_inspect(client, &last, error))
        return false;
    request_append_option(command, "file", last == RECORDING_STOPPED_TEMPORARY ? "tagent-%p.collapsed" : options->file);
    if (!output_check_options(options, error) || !client_command(client, buffer_string(command), NULL, error))
        return false;
    log_info("recording; 'tagent stop %d' writes the profile", client->process.pid);
    if (options->file && !process_shares_path(&client->process, "/"))
        log_info("the JVM has a file system of its own: the file will be under /proc/%d/root", client->process.pid);
    return true;
}

/* The profile comes back in the answer, unless a plain `stop` ends a recording that was given a file. */
static bool fetch(struct client *client, const struct request *request, struct buffer *command, struct error *error) {
    enum recording_kind kind = RECORDING_NONE;
    bool is_plain = request->verb == VERB_STOP && !request->options.file && request->options.format == FORMAT_NONE;
    if (!sink_check(request, client->process.pid, error) || (is_plain && !command_inspect(client, &kind, error)))
        return false;
    if (kind != RECORDING_WITH_FILE)
        request_append_format(request, command);
    struct buffer profile = {0};
    bool ok = client_command(client, buffer_string(command), &profile, error) &&
              sink_write(request, client->process.pid, text_of_buffer(&profile), error);
    buffer_free(&profile);
    return ok;
}

static bool ask(struct client *client, const struct request *request, const struct buffer *command,
                struct error *error) {
    struct buffer answer = {0};
    bool ok = client_command(client, buffer_string(command), &answer, error) &&
              sink_write(request, client->process.pid, text_of_buffer(&answer), error);
    buffer_free(&answer);
    return ok;
}

bool action_control(struct client *client, const struct request *request, struct error *error) {
    enum verb verb = request->verb;
    bool fetches = verb == VERB_STOP || verb == VERB_DUMP;
    /* An agent cannot be unloaded, so none is loaded just to be told this. */
    if (!client->facts.has_tagent && verb == VERB_STATUS)
        return sink_write(request, client->process.pid, text_of("idle (tagent is not loaded)\n"), error);
    if (!client->facts.has_tagent && fetches)
        return error_set(error, STATUS_WRONG_STATE, "nothing was recorded in JVM %d; 'tagent start' begins a recording",
                         client->process.pid);
    struct buffer command = {0};
    buffer_printf(&command, "%s%s", verb_names[verb], buffer_string(&request->recording));
    bool ok = command_append_output(&command, client, request, error);
    if (ok && (verb == VERB_START || verb == VERB_RESUME))
        ok = begin(client, request, &command, error);
    else if (ok)
        ok = fetches ? fetch(client, request, &command, error) : ask(client, request, &command, error);
    buffer_free(&command);
    return ok;
}
