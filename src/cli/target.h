/* Finds the process that the user means. For the launcher's thread. */
#pragma once

#include "base/error.h"

/* `word` is a pid, the name of a main class or jar, or "jps" for the only JVM. NULL fails, and lists the JVMs. */
bool target_find(const char *word, int *pid, struct error *error);
