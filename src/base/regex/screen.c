/*
 * Most rules match few names, so most searches can end before they begin. A match needs one of the bytes that it can
 * start with, and each pair of letters that the pattern spells out. A text is summed up once for all patterns.
 */
#include "base/regex/program.h"

#define START_OF_TEXT 1 /* stands before the first byte, and for ^ */
#define NOT_LITERAL (-1)

static void add_bit(struct regex_bits *bits, uint8_t bit) {
    bits->words[bit / 64] |= UINT64_C(1) << (bit % 64);
}

/* Bit 5 is a letter's case. */
static uint8_t pair_bit(int first, int second) {
    return (uint8_t)(((unsigned)(first | 0x20) << 8 | (unsigned)(second | 0x20)) * 0x9e3779b1U >> 24);
}

struct regex_subject regex_subject_of(struct text text) {
    struct regex_subject subject = {.text = text};
    for (size_t i = 0; i < text.length; i++) {
        add_bit(&subject.bytes, (uint8_t)text.bytes[i]);
        add_bit(&subject.pairs, pair_bit(i > 0 ? (uint8_t)text.bytes[i - 1] : START_OF_TEXT, (uint8_t)text.bytes[i]));
    }
    return subject;
}

static int literal_of(const struct regex *regex, struct regex_instruction instruction) {
    if (instruction.op == OP_START)
        return START_OF_TEXT;
    if (instruction.op != OP_SET || instruction.y != instruction.x + 1)
        return NOT_LITERAL;
    struct regex_range range = regex->ranges.items[instruction.x];
    return range.low == range.high && range.low > START_OF_TEXT && range.low < 0x80 ? range.low : NOT_LITERAL;
}

/* Every match passes an instruction that no branch jumps over, and then the one after it. */
static void find_pairs(struct regex *regex) {
    int32_t optional_until = 0;
    int before = NOT_LITERAL;
    for (int32_t pc = 0; pc < (int32_t)regex->code.count; pc++) {
        struct regex_instruction instruction = regex->code.items[pc];
        if (instruction.op == OP_SPLIT || instruction.op == OP_JUMP)
            optional_until = MAX(optional_until, pc + MAX(instruction.x, instruction.y));
        if (instruction.op == OP_SAVE)
            continue;
        int literal = pc < optional_until ? NOT_LITERAL : literal_of(regex, instruction);
        if (before != NOT_LITERAL && literal != NOT_LITERAL && literal != START_OF_TEXT)
            add_bit(&regex->pairs, pair_bit(before, literal));
        before = literal;
    }
}

/* `ways` has a byte for each instruction: whether a match can get there without a character, and without a ^. */
static void find_first_bytes(struct regex *regex, uint8_t *ways) {
    enum {
        REACHED = 1,
        REACHED_ANYWHERE = 2,
    };
    regex->is_anchored = true;
    ways[0] = REACHED | REACHED_ANYWHERE;
    for (int32_t pc = 0; pc < (int32_t)regex->code.count; pc++) { /* a jump back leads to a place already reached */
        struct regex_instruction instruction = regex->code.items[pc];
        if (!ways[pc])
            continue;
        if (instruction.op == OP_SET || instruction.op == OP_NOT_SET || instruction.op == OP_MATCH) {
            regex->is_anchored &= !(ways[pc] & REACHED_ANYWHERE);
            regex->may_match_empty |= instruction.op == OP_MATCH;
            for (int byte = 0; byte < 256 && instruction.op != OP_MATCH; byte++)
                if (byte >= 0x80 || regex_takes(regex, instruction, byte))
                    add_bit(&regex->first_bytes, (uint8_t)byte);
        } else if (instruction.op == OP_SPLIT || instruction.op == OP_JUMP) {
            ways[pc + instruction.x] |= ways[pc];
            ways[pc + instruction.y] |= ways[pc];
        } else {
            ways[pc + 1] |= instruction.op == OP_START ? REACHED : ways[pc];
        }
    }
}

void regex_prepare_screen(struct regex *regex) {
    uint8_t ways[REGEX_MAX_SIZE] = {0};
    find_pairs(regex);
    find_first_bytes(regex, ways);
}

bool regex_may_match(const struct regex *regex, const struct regex_subject *subject) {
    uint64_t missing_pairs = 0;
    uint64_t first_bytes = 0;
    for (size_t i = 0; i < COUNT_OF(regex->pairs.words); i++) {
        missing_pairs |= regex->pairs.words[i] & ~subject->pairs.words[i];
        first_bytes |= regex->first_bytes.words[i] & subject->bytes.words[i];
    }
    if (missing_pairs || regex->may_match_empty)
        return !missing_pairs;
    return first_bytes && (!regex->is_anchored || regex_may_start_at(regex, subject->text, 0));
}
