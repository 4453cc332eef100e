/* Gives commands to the agent in a running JVM, and loads it there first if need be. For the launcher's thread. */
#pragma once

#include "cli/attach_reply.h"
#include "cli/jvm_facts.h"
#include "cli/workspace.h"

struct client {
    struct process process;
    struct jvm_facts facts;
    struct workspace workspace;
    const char *libpath;       /* the library as the JVM sees it, or NULL; borrowed */
    struct attach_reply reply; /* to the last `load`; it points into `reply_bytes` */
    struct buffer reply_bytes;
};

/* The client must not move while it is open. Nothing needs closing after a failure. */
bool client_open(struct client *client, int pid, const char *libpath, struct error *error);
void client_close(struct client *client);

/* Replaces `answer`, which may be NULL. The agent's error becomes `error`, and its other messages go to stderr. */
bool client_command(struct client *client, const char *options, struct buffer *answer, struct error *error);
