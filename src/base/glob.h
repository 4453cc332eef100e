/* Patterns in which `*` stands for any text. Any thread, not the handler. */
#pragma once

#include "base/text.h"

/* The whole text must match. `any_case` ignores letter case, in Latin, Greek and Cyrillic too. */
bool glob_matches(struct text pattern, struct text text, bool any_case);
