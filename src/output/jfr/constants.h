/* Reads the checkpoints of one of tagent's JFR chunks into a profile, and keeps what their keys became. Not the
 * handler. */
#pragma once

#include "base/map.h"
#include "output/jfr/wire.h"
#include "profile/profile.h"

/* Zeroed but for `profile` at first. A lack of memory shows as `out_of_memory`, damage in the cursor. */
struct constants {
    struct profile *profile;
    int64_t origin; /* the time of tick 0 */
    bool out_of_memory;

    struct map labels; /* by key, as are the next four */
    struct map stacks;
    struct map symbols; /* in `symbol_texts` */
    struct map classes; /* also in `symbol_texts` */
    struct map methods;
    struct interner symbol_texts;

    struct map threads; /* by tid and start, through all chunks */
    struct buffer text;
    ARRAY(uint32_t) frames;
};

/* The cursor is at the fields of a checkpoint event. */
void constants_read(struct constants *constants, struct cursor *cursor);

/* These read a key or a number of ticks. An unknown key, or a time that no clock gives, is damage. */
uint32_t constants_label(const struct constants *constants, struct cursor *cursor);
uint32_t constants_stack(const struct constants *constants, struct cursor *cursor);
int64_t constants_time(const struct constants *constants, struct cursor *cursor);

/* Times and durations lie below this, so that sums of a few of them cannot overflow. */
#define CONSTANTS_TIME_LIMIT (INT64_C(1) << 60)

void constants_end_chunk(struct constants *constants);
void constants_free(struct constants *constants);
