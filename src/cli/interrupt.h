/* Turns Ctrl-C, SIGTERM and SIGHUP into a count, so that the launcher can finish and clean up. For its thread. */
#pragma once

#include <stdint.h>

/* It also ignores SIGPIPE. */
void interrupt_catch(void);
int interrupt_count(void);

/* An interrupt ends the sleep early. */
void interrupt_sleep(int64_t ns);

/* A write past `ulimit -f` then fails with an error, instead of killing the launcher. */
void interrupt_survive_size_limit(void);
