/*
 * Follows all ways through the program at once, a character at a time. Of the ways that reach one instruction at one
 * position only the most preferred goes on, which is what bounds the work.
 */
#include "base/regex/program.h"

#define UNSET SIZE_MAX
#define MAX_SLOTS (2 * (REGEX_MAX_GROUPS + 1))
#define NO_CHARACTER (-2)

/* Each way is its instruction followed by its slots. The most preferred comes first. */
struct ways {
    size_t *words;
    size_t count;
};

/* A place between two characters. */
struct position {
    size_t offset;
    int32_t before;
    int32_t after;
};

struct search {
    const struct regex *regex;
    size_t slot_count;
    size_t *reached; /* by instruction: the last offset at which a way got there */
    size_t *pending; /* pairs: UNSET and an instruction to follow, or a slot and the value to put back */
};

static size_t slot_count(const struct regex *regex) {
    return 2 * ((size_t)regex->group_count + 1);
}

bool regex_prepare_search(struct regex *regex) {
    /* For each instruction: `reached`, `pending`, and a way in each of two lists. */
    regex->workspace = calloc(regex->code.count * (1 + 2 + 2 * (1 + slot_count(regex))), sizeof(size_t));
    return regex->workspace != NULL;
}

static bool is_letter(int32_t c) {
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static bool is_word(int32_t c) {
    return is_letter(c) || (c >= '0' && c <= '9') || c == '_';
}

static bool anchor_holds(enum regex_op op, struct position position) {
    if (op == OP_START || op == OP_END)
        return (op == OP_START ? position.before : position.after) == NO_CHARACTER;
    return (is_word(position.before) != is_word(position.after)) == (op == OP_BOUNDARY);
}

bool regex_takes(const struct regex *regex, struct regex_instruction instruction, int32_t c) {
    int32_t other = regex->any_case && is_letter(c) ? c ^ 0x20 : c;
    for (int32_t i = instruction.x; i < instruction.y; i++) {
        struct regex_range range = regex->ranges.items[i];
        if ((c >= range.low && c <= range.high) || (other >= range.low && other <= range.high))
            return instruction.op == OP_SET;
    }
    return instruction.op == OP_NOT_SET;
}

/* Adds every way from `pc` to an instruction that takes a character or matches. `slots` ends as it began. */
static void follow(const struct search *search, size_t pc, size_t *slots, struct position position, struct ways *ways) {
    size_t *top = search->pending;
    for (;;) {
        if (search->reached[pc] != position.offset) {
            search->reached[pc] = position.offset;
            struct regex_instruction instruction = search->regex->code.items[pc];
            switch (instruction.op) {
            case OP_SPLIT:
                *top++ = UNSET;
                *top++ = pc + (size_t)instruction.y;
                pc += (size_t)instruction.x;
                continue;
            case OP_JUMP:
                pc += (size_t)instruction.x;
                continue;
            case OP_SAVE:
                *top++ = (size_t)instruction.x;
                *top++ = slots[instruction.x];
                slots[instruction.x] = position.offset;
                pc++;
                continue;
            case OP_SET:
            case OP_NOT_SET:
            case OP_MATCH: {
                size_t *way = ways->words + ways->count++ * (1 + search->slot_count);
                way[0] = pc;
                memcpy(way + 1, slots, search->slot_count * sizeof *slots);
                break;
            }
            default:
                if (anchor_holds(instruction.op, position)) {
                    pc++;
                    continue;
                }
            }
        }
        for (; top > search->pending && top[-2] != UNSET; top -= 2)
            slots[top[-2]] = top[-1];
        if (top == search->pending)
            return;
        top -= 2;
        pc = top[1];
    }
}

/* Moves the ways over `c`, which ends at `next`. A match among them replaces `best`. */
static void step(const struct search *search, const struct ways *from, int32_t c, struct position next, struct ways *to,
                 size_t *best) {
    to->count = 0;
    for (size_t i = 0; i < from->count; i++) {
        size_t *way = from->words + i * (1 + search->slot_count);
        struct regex_instruction instruction = search->regex->code.items[way[0]];
        if (way[1] > best[0])
            return; /* this and all later ways began further right than a match */
        if (instruction.op == OP_MATCH) {
            memcpy(best, way + 1, search->slot_count * sizeof *best);
            if (search->regex->has_lazy_repeat)
                return;
        } else if (c != NO_CHARACTER && regex_takes(search->regex, instruction, c)) {
            follow(search, way[0] + 1, way + 1, next, to);
        }
    }
}

static int32_t next_character(struct text text, size_t *at) {
    if (*at == text.length)
        return NO_CHARACTER;
    int32_t c = text_next(text, at);
    return c == TEXT_INVALID ? 0xfffd : c;
}

static bool search_text(struct regex *regex, struct text text, struct regex_match *match) {
    size_t size = regex->code.count;
    struct search search = {regex, slot_count(regex), regex->workspace, regex->workspace + size};
    struct ways lists[2] = {{regex->workspace + 3 * size, 0}, {regex->workspace + (4 + search.slot_count) * size, 0}};
    size_t fresh[MAX_SLOTS];
    size_t best[MAX_SLOTS];
    memset(fresh, 0xff, sizeof fresh);
    memset(best, 0xff, sizeof best);
    memset(search.reached, 0xff, size * sizeof *search.reached);

    size_t read = 0;
    struct position position = {0, NO_CHARACTER, next_character(text, &read)};
    for (int current = 0; best[0] == UNSET || lists[current].count > 0; current = !current) {
        if (best[0] == UNSET && regex_may_start_at(regex, text, position.offset))
            follow(&search, 0, fresh, position, &lists[current]);
        int32_t c = position.after;
        position.offset = read;
        position.before = c;
        position.after = next_character(text, &read);
        step(&search, &lists[current], c, position, &lists[!current], best);
        if (c == NO_CHARACTER || (regex->is_anchored && lists[!current].count == 0))
            break;
    }
    for (size_t i = 0; i <= REGEX_MAX_GROUPS; i++) {
        size_t start = best[2 * i];
        match->groups[i] =
            start == UNSET ? (struct text){0} : (struct text){text.bytes + start, best[2 * i + 1] - start};
    }
    return best[0] != UNSET;
}

bool regex_search(struct regex *regex, const struct regex_subject *subject, struct regex_match *match) {
    return regex_may_match(regex, subject) && search_text(regex, subject->text, match);
}
