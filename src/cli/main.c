/* The `tagent` command. Its exit status is an `enum status`, or for `run` that of the command. */
#include <unistd.h>

#include "base/log.h"
#include "base/version.h"
#include "cli/actions.h"
#include "cli/interrupt.h"
#include "cli/sink.h"

static const char usage[] =
    "Usage: tagent [ACTION] [FLAGS] JVM        JVM is a pid, a main class or jar, or jps for the only one\n"
    "       tagent run [FLAGS] -- COMMAND...\n"
    "       tagent report [FLAGS] FILE...\n"
    "\n"
    "Actions:\n"
    "  collect           Record for a time, then write the profile. The default.\n"
    "  start, resume     Begin a recording, or continue the last one, and return.\n"
    "  stop, dump        Write the profile. After dump the recording goes on.\n"
    "  status, list      Show the recording and its counters, or the events.\n"
    "  top               Show live which names use the CPU.\n"
    "  run               Profile a command and every JVM that it starts.\n"
    "  report            Merge, regroup and filter collapsed files, or tagent's JFR files.\n"
    "\n"
    "Flags:\n"
    "  -d TIME           How long to record. Default: 60 seconds; top runs until Ctrl-C.\n"
    "  -f FILE           The profile: .html, .collapsed, .txt, .jfr or .json. Without it, a summary on stdout.\n"
    "  -o FORMAT         summary, flat[=N], traces[=N], collapsed, flamegraph, firefox or jfr.\n"
    "  -e EVENT          itimer (default), ctimer, cpu or wall.\n"
    "  -i TIME           Time between samples, such as 4ms.\n"
    "  -j N              Most Java frames in a stack.\n"
    "  -t                Begin each collapsed stack with the thread's name at that moment.\n"
    "  --group RULE      Merge names: REGEX, REGEX=>TEMPLATE or auto.\n"
    "  --filter PATTERN  Only while a thread's name matches. * is any text, and a leading ! leaves out.\n"
    "  --rules FILE      Rules that group names and label unnamed threads.\n"
    "  -I, -X PATTERN    Keep, or leave out, samples with a frame or name that matches.\n"
    "  -s -n -g -a -l    Frames: simple class names, lambdas without numbers, signatures, tiers, libraries.\n"
    "  --refresh TIME    How often top shows a new table. Default: 2 seconds.\n"
    "  --libpath PATH    libtagent.so as the JVM sees it. By default it is copied there when needed.\n"
    "  -q, -L LEVEL      Fewer or more messages.\n"
    "  -v, -h            The version; this text.\n"
    "\n"
    "Every option of the agent is also a flag, as in --title TEXT or --loop 1h. 'tagent help options' lists them.\n"
    "\n"
    "Examples:\n"
    "  tagent -d 30 -t -i 4ms -f out.html 8983\n"
    "  tagent run -f out.html -- mvn -T2 compile\n"
    "  tagent top --group auto MyApp\n"
    "  tagent report --group 'stage (\\d+)=>stage $1' executor-*.collapsed\n";

static bool print_help(const struct request *request, struct error *error) {
    if (request->operand_count == 0 || strcmp(request->operands[0], "options") != 0)
        return sink_print(text_of(usage), error);
    LOCAL_BUFFER(text);
    options_help(&text, false);
    return sink_print(text_of_buffer(&text), error);
}

static bool act_on_jvm(const struct request *request, struct error *error) {
    int pid;
    struct client client;
    interrupt_catch();
    if (!jvm_find(request->operands[0], &pid, error) || !client_open(&client, pid, request->libpath, error))
        return false;
    bool ok;
    if (request->verb == VERB_COLLECT)
        ok = action_collect(&client, request, error);
    else if (request->verb == VERB_TOP)
        ok = action_top(&client, request, error);
    else
        ok = action_control(&client, request, error);
    client_close(&client);
    return ok;
}

static bool act(struct request *request, int *exit_status, struct error *error) {
    log_use((struct log_target){STDERR_FILENO, (enum log_level)request->options.loglevel});
    if (request->verb == VERB_HELP)
        return print_help(request, error);
    if (request->verb == VERB_VERSION && request->operand_count == 0)
        return sink_print(text_of("tagent " TAGENT_VERSION "\n"), error);
    if (request->verb == VERB_RUN)
        return action_run(request, exit_status, error);
    if (request->verb == VERB_REPORT)
        return action_report(request, error);
    return act_on_jvm(request, error);
}

int main(int argc, char **argv) {
    struct request request;
    struct error error;
    int exit_status = 0;
    if (!request_parse(&request, argc, argv, &error) || !act(&request, &exit_status, &error)) {
        log_error("%s", error.message);
        exit_status = exit_status ? exit_status : (int)error.status;
    }
    request_free(&request);
    return exit_status;
}
