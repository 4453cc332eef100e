/*
 * All rules for names, in the order in which they are tried: `group` options, the rules file (docs/grouping.md), and
 * the shipped rules. It owns copies of their text. One thread at a time, not the handler.
 */
#pragma once

#include "base/array.h"
#include "options/options.h"
#include "profile/group.h"

#define RULES_MAX_COUNT 1000   /* in a file */
#define RULES_MAX_STEPS 100000 /* of all regular expressions, because a name may be tried against each */

/* Labels an unnamed thread that runs in a library, or in a function. */
struct label_rule {
    bool is_symbol;
    struct text pattern;
    struct text label;
};

struct rules {
    ARRAY(struct group) groups;
    ARRAY(struct label_rule) labels;
    size_t steps;
    struct buffer source;
};

/* Fills zeroed rules, which need freeing also after a failure. */
bool rules_load(struct rules *rules, const struct options *options, struct error *error);
void rules_free(struct rules *rules);
