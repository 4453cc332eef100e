/* Where the launcher puts a profile: the -f file, with the caller's rights, or else stdout. For its thread. */
#pragma once

#include "cli/request.h"
#include "profile/profile.h"

bool sink_is_stdout(const struct request *request);

/* Finds what would go wrong later, before anything is recorded. `pid` is for %p. */
bool sink_check(const struct request *request, int pid, struct error *error);

bool sink_write(const struct request *request, int pid, struct text content, struct error *error);

/* Renders the profile first, in the format of request_append_format. */
bool sink_write_profile(const struct request *request, struct profile *profile, struct error *error);

bool sink_print(struct text content, struct error *error);
