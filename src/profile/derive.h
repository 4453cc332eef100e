/*
 * Labels for unnamed threads, from the frames that all their samples share (docs/grouping.md). A zeroed deriver is
 * empty. It follows one growing profile and looks at each tally once. One thread at a time, not the handler.
 */
#pragma once

#include "base/map.h"
#include "profile/profile.h"
#include "profile/rules.h"

struct deriver {
    ARRAY(struct agreement) agreements;
    struct map agreement_of_label;
    uint32_t tallies_seen;
};

/* `text` borrows from the rules or the profile, and is empty when the samples give no label. False without memory. */
bool deriver_label(struct deriver *deriver, const struct rules *rules, const struct profile *profile, uint32_t label,
                   struct text *text);

/* Leaves an empty, usable deriver. */
void deriver_free(struct deriver *deriver);
