/* A compiled regular expression: what compile.c hands to search.c. Private to this folder. */
#pragma once

#include "base/array.h"
#include "base/regex/regex.h"

enum regex_op {
    OP_SET,     /* takes a character that is in ranges x to y - 1 */
    OP_NOT_SET, /* takes any other */
    OP_SPLIT,   /* goes on at both x and y, and prefers x; targets are relative, so code can be moved and copied */
    OP_JUMP,    /* goes on at x */
    OP_SAVE,    /* notes the position in slot x */
    OP_START,
    OP_END,
    OP_BOUNDARY,
    OP_NOT_BOUNDARY,
    OP_MATCH,
};

struct regex_instruction {
    enum regex_op op;
    int32_t x;
    int32_t y;
};

struct regex_range {
    int32_t low;
    int32_t high;
};

struct regex {
    ARRAY(struct regex_instruction) code;
    ARRAY(struct regex_range) ranges;
    int group_count;
    bool any_case;
    bool has_lazy_repeat;
    size_t *workspace;
};

/* Allocates what a search needs, once the code is complete. */
bool regex_prepare_search(struct regex *regex);
