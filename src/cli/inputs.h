/* Merges profile files: collapsed ones, or tagent's JFR files. For the launcher's thread. */
#pragma once

#include "cli/request.h"

/* Writes the result as the request says. "-" is stdin. `filter` is applied to the names in the files. */
bool inputs_merge(const struct request *request, char *const *paths, size_t count, struct error *error);
