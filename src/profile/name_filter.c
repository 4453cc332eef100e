#include "profile/name_filter.h"

#include <stdlib.h>

#include "base/glob.h"

#define LONGEST_PATTERN 4096

struct choice {
    bool leaves_out;
    char *pattern;
    long first_tid; /* 0 when the pattern is not a number or a range */
    long last_tid;
};

struct name_filter {
    bool selects_by_default; /* all patterns leave out */
    int count;
    struct choice choices[];
};

static bool parse_tids(struct choice *choice, struct error *error) {
    const char *text = choice->pattern;
    size_t first_digits = strspn(text, "0123456789");
    size_t last_digits = text[first_digits] == '-' ? strspn(text + first_digits + 1, "0123456789") : 0;
    if (first_digits == 0 || text[first_digits + (last_digits > 0) + last_digits] != '\0')
        return true;
    choice->first_tid = strtol(text, NULL, 10);
    choice->last_tid = last_digits > 0 ? strtol(text + first_digits + 1, NULL, 10) : choice->first_tid;
    if (choice->first_tid > choice->last_tid)
        return error_set(error, STATUS_BAD_OPTION, "filter=%.100s: the range of tids ends before it begins", text);
    return true;
}

static bool parse_choice(const char *written, struct choice *choice, struct error *error) {
    choice->leaves_out = written[0] == '!';
    struct text pattern = text_trim(text_of(written + choice->leaves_out));
    if (pattern.length == 0)
        return error_set(error, STATUS_BAD_OPTION, "filter=%s needs a pattern after the '!'", written);
    if (pattern.length > LONGEST_PATTERN)
        return error_set(error, STATUS_BAD_OPTION, "a filter is longer than %d bytes", LONGEST_PATTERN);
    choice->pattern = strndup(pattern.bytes, pattern.length);
    if (!choice->pattern)
        return error_no_memory(error);
    return parse_tids(choice, error);
}

bool name_filter_new(const struct option_list *patterns, struct name_filter **filter, struct error *error) {
    *filter = NULL;
    if (patterns->count == 0)
        return true;
    struct name_filter *made = calloc(1, sizeof *made + (size_t)patterns->count * sizeof *made->choices);
    if (!made)
        return error_no_memory(error);
    made->selects_by_default = true;
    made->count = patterns->count;
    for (int i = 0; i < patterns->count; i++) {
        if (!parse_choice(patterns->items[i], &made->choices[i], error)) {
            name_filter_free(made);
            return false;
        }
        made->selects_by_default &= made->choices[i].leaves_out;
    }
    *filter = made;
    return true;
}

void name_filter_free(struct name_filter *filter) {
    for (int i = 0; filter && i < filter->count; i++)
        free(filter->choices[i].pattern);
    free(filter);
}

bool name_filter_selects(const struct name_filter *filter, struct text name, int32_t tid) {
    if (!filter)
        return true;
    bool selected = filter->selects_by_default;
    for (const struct choice *choice = filter->choices; choice < filter->choices + filter->count; choice++) {
        if ((tid > 0 && tid >= choice->first_tid && tid <= choice->last_tid) ||
            glob_matches(text_of(choice->pattern), name, true)) {
            if (choice->leaves_out)
                return false;
            selected = true;
        }
    }
    return selected;
}
