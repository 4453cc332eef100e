/* The commands that only tell something: `status`, `list`, `version` and `help`. One caller at a time. */
#pragma once

#include "agent/recording.h"

/* The text goes to the options' file, else into `answer` if there is one, else to stderr. */
bool question_answer(struct recording *recording, const struct options *options, struct buffer *answer,
                     struct error *error);
