/* Merges profile files: collapsed or JFR, plain or gzipped. For the launcher's thread. */
#pragma once

#include "cli/request.h"
#include "profile/name_filter.h"

/* Writes the result as the request says. "-" is stdin. `filter` may be NULL. */
bool inputs_merge(const struct request *request, const struct name_filter *filter, char *const *paths, size_t count,
                  struct error *error);
