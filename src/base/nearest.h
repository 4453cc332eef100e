/* For a pattern of glob.h that matched nothing: finds the most alike one that would match. Any thread, not the handler.
 */
#pragma once

#include "base/text.h"

/* Zeroed but for `pattern`, which it borrows. */
struct nearest {
    struct text pattern;
    struct buffer best; /* empty while no text was alike enough */
    size_t distance;
};

/* Of equally good texts the first counts. */
void nearest_offer(struct nearest *nearest, struct text text);

/* Appends "; did you mean 'BEST'?" if there is one, and frees it. */
void nearest_finish(struct nearest *nearest, struct buffer *message);
