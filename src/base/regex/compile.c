/* Parses a pattern in one pass. A repeat or a bar rewrites the code just emitted, so there is no syntax tree. */
#include "base/regex/program.h"

enum {
    MAX_NESTING = 32,
    LAST_CHARACTER = 0x10ffff,
    UNBOUNDED = -1,
    NO_ATOM = -1,
    NAMED_SET = -2, /* in place of a character: its ranges were added already */
    UNPATCHED = 0,  /* the target of a jump to the end of a group that is still open */
};

struct open_group {
    int32_t start;
    int32_t branch; /* where the current alternative starts */
    int number;     /* -1: it does not capture */
};

struct parser {
    struct text pattern;
    size_t at;
    struct regex *regex;
    struct error *error;
    struct open_group groups[MAX_NESTING + 1];
    int depth;
    int32_t atom; /* where the code starts that a repeat would apply to */
};

/* Each set is pairs of bounds, in rising order. */
static const struct {
    const char *name;
    char letter;
    struct text bounds;
} named_sets[] = {
#define BOUNDS(pairs)                                                                                                  \
    { pairs, sizeof(pairs) - 1 }
    {"[:digit:]", 'd', BOUNDS("09")},     {"[:word:]", 'w', BOUNDS("09AZ__az")},
    {"[:space:]", 's', BOUNDS("\t\r  ")}, {"[:alpha:]", 0, BOUNDS("AZaz")},
    {"[:alnum:]", 0, BOUNDS("09AZaz")},   {"[:upper:]", 0, BOUNDS("AZ")},
    {"[:lower:]", 0, BOUNDS("az")},       {"[:xdigit:]", 0, BOUNDS("09AFaf")},
    {"[:blank:]", 0, BOUNDS("\t\t  ")},   {"[:punct:]", 0, BOUNDS("!/:@[`{~")},
    {"[:print:]", 0, BOUNDS(" ~")},       {"[:cntrl:]", 0, BOUNDS("\0\37\177\177")},
    {"[:graph:]", 0, BOUNDS("!~")},
};

#define refuse(parser, ...) error_set((parser)->error, STATUS_BAD_OPTION, __VA_ARGS__)

static bool at_end(const struct parser *parser) {
    return parser->at == parser->pattern.length;
}

static bool looking_at(const struct parser *parser, const char *word) {
    return text_starts_with(text_from(parser->pattern, parser->at), word);
}

static bool take(struct parser *parser, const char *word) {
    bool found = looking_at(parser, word);
    parser->at += found ? strlen(word) : 0;
    return found;
}

static int32_t take_character(struct parser *parser) {
    int32_t c = text_next(parser->pattern, &parser->at);
    return c == TEXT_INVALID ? 0xfffd : c;
}

/* -1 when there is none. */
static int take_digit(struct parser *parser, int base) {
    int c = at_end(parser) ? 0 : (uint8_t)parser->pattern.bytes[parser->at];
    int lower = c | 0x20;
    int value = c >= '0' && c <= '9' ? c - '0' : lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : base;
    if (value >= base)
        return -1;
    parser->at++;
    return value;
}

static int32_t here(const struct parser *parser) {
    return (int32_t)parser->regex->code.count;
}

/* The code has its full capacity from the start, so it never moves. */
static bool emit(struct parser *parser, enum regex_op op, int32_t x, int32_t y) {
    if (here(parser) == REGEX_MAX_SIZE)
        return refuse(parser, "it has more than %d steps with its repeats written out; use + or * for large counts",
                      REGEX_MAX_SIZE);
    parser->regex->code.items[parser->regex->code.count++] = (struct regex_instruction){op, x, y};
    return true;
}

static bool insert(struct parser *parser, int32_t at, struct regex_instruction instruction) {
    if (!emit(parser, OP_MATCH, 0, 0))
        return false;
    struct regex_instruction *code = parser->regex->code.items;
    memmove(code + at + 1, code + at, (size_t)(here(parser) - 1 - at) * sizeof *code);
    code[at] = instruction;
    return true;
}

static bool add_range(struct parser *parser, int32_t low, int32_t high) {
    if (low <= high && !ARRAY_PUSH(&parser->regex->ranges, (struct regex_range){low, high}))
        return error_no_memory(parser->error);
    return true;
}

static bool add_named_set(struct parser *parser, struct text bounds, bool inverted) {
    int32_t next = 0;
    for (size_t i = 0; i < bounds.length; i += 2) {
        int32_t low = (uint8_t)bounds.bytes[i];
        int32_t high = (uint8_t)bounds.bytes[i + 1];
        if (!add_range(parser, inverted ? next : low, inverted ? low - 1 : high))
            return false;
        next = high + 1;
    }
    if (inverted)
        return add_range(parser, next, LAST_CHARACTER);
    return true;
}

static bool parse_hex(struct parser *parser, int digits, int32_t *c) {
    *c = 0;
    for (int i = 0; i < digits; i++) {
        int digit = take_digit(parser, 16);
        if (digit < 0)
            return refuse(parser, "\\x needs two hex digits, and \\u four");
        *c = *c * 16 + digit;
    }
    return true;
}

/* After the backslash. */
static bool parse_escape(struct parser *parser, int32_t *c) {
    if (at_end(parser))
        return refuse(parser, "it ends in a backslash; write [ ] for a space at the end");
    *c = take_character(parser);
    int32_t lower = *c | 0x20;
    if (*c >= '1' && *c <= '9')
        return refuse(parser, "back references such as \\%c are not supported", *c);
    if (*c == '<' || *c == '>')
        return refuse(parser, "\\%c is ambiguous; write \\b for a word boundary, or [%c]", *c, *c);
    if (*c != '0' && (lower < 'a' || lower > 'z'))
        return true;
    for (size_t i = 0; i < COUNT_OF(named_sets); i++) {
        if (lower == named_sets[i].letter) {
            bool inverted = *c != lower;
            *c = NAMED_SET;
            return add_named_set(parser, named_sets[i].bounds, inverted);
        }
    }
    if (*c == 'x' || *c == 'u')
        return parse_hex(parser, *c == 'x' ? 2 : 4, c);
    if (*c != 't' && *c != 'n' && *c != 'r')
        return refuse(parser, "\\%c is not supported; there are \\d \\w \\s \\b \\t \\n \\r \\xNN and \\uNNNN", *c);
    *c = *c == 't' ? '\t' : *c == 'n' ? '\n' : '\r';
    return true;
}

static bool parse_set_member(struct parser *parser, int32_t *c) {
    if (at_end(parser))
        return refuse(parser, "a [ is not closed; write \\[ for the character");
    for (size_t i = 0; i < COUNT_OF(named_sets); i++) {
        if (take(parser, named_sets[i].name)) {
            *c = NAMED_SET;
            return add_named_set(parser, named_sets[i].bounds, false);
        }
    }
    if (looking_at(parser, "[:") || looking_at(parser, "[=") || looking_at(parser, "[."))
        return refuse(parser, "unknown class in [ ]; there are [:digit:], [:alpha:], [:alnum:] and the like");
    if (take(parser, "\\"))
        return parse_escape(parser, c);
    *c = take_character(parser);
    return true;
}

/* After the opening bracket and its caret. */
static bool parse_set(struct parser *parser) {
    for (size_t i = 0; i < COUNT_OF(named_sets); i++)
        if (looking_at(parser, named_sets[i].name + 1))
            return refuse(parser, "a class needs two pairs of brackets: [%s]", named_sets[i].name);
    do {
        int32_t low;
        if (!parse_set_member(parser, &low))
            return false;
        if (low == NAMED_SET)
            continue;
        int32_t high = low;
        bool is_range = !looking_at(parser, "-]") && take(parser, "-");
        if (is_range && !parse_set_member(parser, &high))
            return false;
        if (high < low)
            return refuse(parser, "a range in [ ] runs backwards or ends in a class; put a plain - last");
        if (!add_range(parser, low, high))
            return false;
    } while (!take(parser, "]"));
    return true;
}

static bool parse_character(struct parser *parser) {
    int32_t c = take_character(parser);
    if (c == '\\' && !parse_escape(parser, &c))
        return false;
    if (c == NAMED_SET)
        return true;
    return add_range(parser, c, c);
}

static bool parse_atom(struct parser *parser) {
    int32_t first_range = (int32_t)parser->regex->ranges.count;
    enum regex_op op = OP_SET;
    if (take(parser, ".")) {
        op = OP_NOT_SET;
    } else if (take(parser, "[")) {
        op = take(parser, "^") ? OP_NOT_SET : OP_SET;
        if (!parse_set(parser))
            return false;
    } else if (!parse_character(parser)) {
        return false;
    }
    parser->atom = here(parser);
    return emit(parser, op, first_range, (int32_t)parser->regex->ranges.count);
}

static int take_count(struct parser *parser, int absent) {
    int count = absent;
    for (int digit; (digit = take_digit(parser, 10)) >= 0;)
        count = MIN(MAX(count, 0) * 10 + digit, 10 * REGEX_MAX_SIZE);
    return count;
}

static struct regex_instruction split(int32_t more, int32_t done, bool lazy) {
    return (struct regex_instruction){OP_SPLIT, lazy ? done : more, lazy ? more : done};
}

static bool repeat_atom(struct parser *parser, int min, int max) {
    if (parser->atom == NO_ATOM)
        return refuse(parser, "a *, +, ? or { has nothing to repeat; any text is .* here");
    bool lazy = take(parser, "?");
    parser->regex->has_lazy_repeat |= lazy;
    int32_t start = parser->atom;
    int32_t length = here(parser) - start;
    int copies = max == UNBOUNDED ? MAX(min, 1) : max;
    parser->atom = NO_ATOM;
    if (copies == 0 || length == 0) {
        parser->regex->code.count = (size_t)start;
        return true;
    }
    for (int32_t i = 0; i < (copies - 1) * length; i++) {
        struct regex_instruction copy = parser->regex->code.items[start + i];
        if (!emit(parser, copy.op, copy.x, copy.y))
            return false;
    }
    if (max == UNBOUNDED && !insert(parser, here(parser), split(-length, 1, lazy)))
        return false;
    for (int copy = copies - 1; copy >= min; copy--) {
        int32_t at = start + copy * length;
        if (!insert(parser, at, split(1, here(parser) + 1 - at, lazy)))
            return false;
    }
    return true;
}

/* After the opening brace. */
static bool parse_counted_repeat(struct parser *parser) {
    int min = take_count(parser, UNBOUNDED);
    int max = min;
    if (take(parser, ","))
        max = take_count(parser, UNBOUNDED);
    if (!take(parser, "}") || (min == UNBOUNDED && max == UNBOUNDED) || (max != UNBOUNDED && max < min))
        return refuse(parser, "a { must start a count such as {2} or {2,5}; write \\{ for the character");
    return repeat_atom(parser, MAX(min, 0), max);
}

static bool open_group(struct parser *parser, int number) {
    if (parser->depth > MAX_NESTING)
        return refuse(parser, "brackets are nested more than %d deep", MAX_NESTING);
    int32_t start = here(parser);
    if (number >= 0 && !emit(parser, OP_SAVE, 2 * number, 0))
        return false;
    parser->groups[parser->depth++] = (struct open_group){start, here(parser), number};
    parser->atom = NO_ATOM;
    return true;
}

static bool close_group(struct parser *parser) {
    struct open_group group = parser->groups[--parser->depth];
    struct regex_instruction *code = parser->regex->code.items;
    for (int32_t i = group.start; i < here(parser); i++)
        if (code[i].op == OP_JUMP && code[i].x == UNPATCHED)
            code[i].x = here(parser) - i;
    parser->atom = group.start;
    if (group.number < 0)
        return true;
    return emit(parser, OP_SAVE, 2 * group.number + 1, 0);
}

static bool start_alternative(struct parser *parser) {
    struct open_group *group = &parser->groups[parser->depth - 1];
    if (!emit(parser, OP_JUMP, UNPATCHED, 0))
        return false;
    if (!insert(parser, group->branch, split(1, here(parser) + 1 - group->branch, false)))
        return false;
    group->branch = here(parser);
    parser->atom = NO_ATOM;
    return true;
}

static bool parse_item(struct parser *parser) {
    static const struct {
        const char *word;
        enum regex_op op;
    } anchors[] = {{"^", OP_START}, {"$", OP_END}, {"\\b", OP_BOUNDARY}, {"\\B", OP_NOT_BOUNDARY}};
    for (size_t i = 0; i < COUNT_OF(anchors); i++) {
        if (take(parser, anchors[i].word)) {
            parser->atom = NO_ATOM;
            return emit(parser, anchors[i].op, 0, 0);
        }
    }
    if (take(parser, "(?:"))
        return open_group(parser, -1);
    if (take(parser, "(?"))
        return refuse(parser, "of the (? forms, only (?: and a leading (?i) are supported");
    if (take(parser, "(")) {
        if (parser->regex->group_count == REGEX_MAX_GROUPS)
            return open_group(parser, -1);
        parser->regex->group_count++;
        return open_group(parser, parser->regex->group_count);
    }
    if (looking_at(parser, ")") && parser->depth == 1)
        return refuse(parser, "a ) has no (; write \\) for the character");
    if (take(parser, ")"))
        return close_group(parser);
    if (take(parser, "|"))
        return start_alternative(parser);
    if (take(parser, "*"))
        return repeat_atom(parser, 0, UNBOUNDED);
    if (take(parser, "+"))
        return repeat_atom(parser, 1, UNBOUNDED);
    if (take(parser, "?"))
        return repeat_atom(parser, 0, 1);
    if (take(parser, "{"))
        return parse_counted_repeat(parser);
    return parse_atom(parser);
}

static bool parse(struct parser *parser) {
    struct regex *regex = parser->regex;
    if (parser->pattern.length > REGEX_MAX_LENGTH)
        return refuse(parser, "it is longer than %d bytes", REGEX_MAX_LENGTH);
    if (!regex || !ARRAY_RESERVE(&regex->code, REGEX_MAX_SIZE))
        return error_no_memory(parser->error);
    regex->any_case = take(parser, "(?i)");
    if (!open_group(parser, 0))
        return false;
    while (!at_end(parser))
        if (!parse_item(parser))
            return false;
    if (parser->depth > 1)
        return refuse(parser, "a ( is not closed; write \\( for the character");
    if (!close_group(parser) || !emit(parser, OP_MATCH, 0, 0))
        return false;
    regex_prepare_screen(regex);
    if (!regex_prepare_search(regex))
        return error_no_memory(parser->error);
    return true;
}

struct regex *regex_compile(struct text pattern, struct error *error) {
    struct parser parser = {.pattern = pattern, .regex = calloc(1, sizeof(struct regex)), .error = error};
    if (parse(&parser))
        return parser.regex;
    regex_free(parser.regex);
    return NULL;
}

void regex_free(struct regex *regex) {
    if (!regex)
        return;
    ARRAY_FREE(&regex->code);
    ARRAY_FREE(&regex->ranges);
    free(regex->workspace);
    free(regex);
}

int regex_group_count(const struct regex *regex) {
    return regex->group_count;
}

size_t regex_size(const struct regex *regex) {
    return regex->code.count;
}
