/* The options that choose events, for the files of this folder. */
#pragma once

#include "options/options.h"

/* Adds the variants in `names`, which has commas between them. */
bool event_list_extend(struct event_set *list, struct text names, struct error *error);

/* Works out `options->events` from what was stated. */
void options_derive_events(struct options *options);

/* The same for `resume`, once the options have inherited what they do not state. */
void options_resume_events(struct options *options, const struct options *last);
