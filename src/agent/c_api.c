/* The agent's side of include/tagent.h. */
#include <tagent.h>

#include "agent/agent.h"
#include "threads/native_threads.h"

static int set_thread_name(const char *name) {
    return native_threads_name_self(text_of(name)) ? STATUS_OK : STATUS_NO_RESOURCES;
}

static int execute(const char *options, tagent_writer *writer, void *context) {
    if (!agent_is_loaded())
        return TAGENT_ABSENT; /* the library is mapped, but no JVM has loaded it as an agent */
    LOCAL_BUFFER(answer);
    struct error error;
    bool ok =
        agent_execute(options, (struct reply){.answer = writer ? &answer : NULL, .caller_shows_error = writer}, &error);
    struct text text = ok ? text_of_buffer(&answer) : text_of(error.message);
    if (writer)
        writer(text.bytes, text.length, context);
    return ok ? STATUS_OK : (int)error.status;
}

__attribute__((visibility("default")))
const struct tagent_api tagent_api = {sizeof tagent_api, set_thread_name, execute};
