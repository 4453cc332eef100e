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
    /* What every match needs: see screen.c. */
    struct regex_bits pairs;
    struct regex_bits first_bytes;
    bool may_match_empty;
    bool is_anchored; /* it can match only at the start */

    ARRAY(struct regex_instruction) code;
    ARRAY(struct regex_range) ranges;
    int group_count;
    bool any_case;
    bool has_lazy_repeat;
    size_t *workspace;
};

/* Once the code is complete. The first allocates what a search needs. */
bool regex_prepare_search(struct regex *regex);
void regex_prepare_screen(struct regex *regex);

/* Whether an OP_SET or OP_NOT_SET takes the character. */
bool regex_takes(const struct regex *regex, struct regex_instruction instruction, int32_t c);

/* False only if there is no match. */
bool regex_may_match(const struct regex *regex, const struct regex_subject *subject);

static inline bool regex_may_start_at(const struct regex *regex, struct text text, size_t offset) {
    if (regex->is_anchored && offset > 0)
        return false;
    if (regex->may_match_empty || offset == text.length)
        return regex->may_match_empty;
    uint8_t byte = (uint8_t)text.bytes[offset];
    return regex->first_bytes.words[byte / 64] >> (byte % 64) & 1;
}
