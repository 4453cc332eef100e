/* A small process that tidies up after a launcher that was killed. For the launcher's thread. */
#pragma once

#include <sys/types.h>

struct janitor {
    pid_t pid; /* 0 when there is none */
    int lifeline;
};

/* If the launcher dies before janitor_dismiss, `tidy` runs in a copy of it as it is now. Without one, nothing is
 * tidied. */
struct janitor janitor_hire(void (*tidy)(void *context), void *context);
void janitor_dismiss(struct janitor janitor);
