/* The agent as a whole: it takes commands from the launch, an attach, the APIs and its own timer, one at a time. */
#pragma once

#include <jni.h>

#include "base/buffer.h"
#include "options/options.h"

/* Once, when a JVM loads the library as an agent. Until then the rest must not be called. */
void agent_load(JavaVM *vm);
bool agent_is_loaded(void);

/* Where a command's results go, if not to the log and to files. Either may be NULL. */
struct reply {
    struct buffer *messages;
    struct buffer *answer;
    bool caller_shows_error;
    bool answer_is_text; /* so JFR goes to a file */
    bool may_be_from_jcmd;
};

/* Any thread, not the handler. The error is also a message, unless the caller shows it. */
bool agent_execute(const char *options, struct reply reply, struct error *error);

/* In Agent_OnLoad: checks all that can be checked, and keeps a `start` for agent_vm_started. */
bool agent_launch(const char *options, bool caller_shows_error, struct error *error);
void agent_vm_started(void);

/* Writes what is unwritten. Later commands are refused. */
void agent_vm_ending(void);
