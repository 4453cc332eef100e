/* Parses what a JVM and the agent send back. The bytes are not trusted; the results point into them. */
#pragma once

#include "base/text.h"

struct attach_reply {
    bool agent_ran;
    int agent_code;      /* what Agent_OnAttach returned */
    struct text message; /* the JVM's reason when the agent did not run; JDK 8 gives none */
};

/* The answer to `load`, of any JDK from 8 to 25. False when it is cut short or no answer at all. */
bool attach_reply_parse(struct text bytes, struct attach_reply *reply);

/* The file of the option `reply`: messages, a NUL, the answer. False when the agent did not get that far. */
bool attach_reply_split(struct text file, struct text *messages, struct text *answer);
