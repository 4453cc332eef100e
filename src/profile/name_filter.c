#include "profile/name_filter.h"

#include "base/glob.h"
#include "base/log.h"
#include "base/nearest.h"
#include "profile/naming.h"

#define LONGEST_PATTERN 4096
#define LIST_SEPARATORS ",;" /* asprof turns the first into the second */
#define NAMES_KEPT 2000
#define NAMES_SHOWN 8
#define LONGEST_NAME_SHOWN 80

struct choice {
    int pattern; /* the index of the option's value that it is, or is a part of */
    bool leaves_out;
    char *glob;
    int64_t first_tid; /* 0 when it is not a number or a range */
    int64_t last_tid;
};

struct name_filter {
    bool selects_by_default; /* all patterns leave out */
    uint64_t all_patterns;
    ARRAY(struct choice) choices;
};

static bool parse_tids(struct choice *choice, struct error *error) {
    const char *text = choice->glob;
    size_t first_digits = strspn(text, "0123456789");
    size_t last_digits = text[first_digits] == '-' ? strspn(text + first_digits + 1, "0123456789") : 0;
    if (first_digits == 0 || text[first_digits + (last_digits > 0) + last_digits] != '\0')
        return true;
    choice->first_tid = strtoll(text, NULL, 10);
    choice->last_tid = last_digits > 0 ? strtoll(text + first_digits + 1, NULL, 10) : choice->first_tid;
    if (choice->first_tid > choice->last_tid)
        return error_set(error, STATUS_BAD_OPTION, "filter=%.100s: the range of tids ends before it begins", text);
    return true;
}

/* Takes a leading '!' off. */
static struct text cut_sign(struct text written, bool *leaves_out) {
    written = text_trim(written);
    *leaves_out |= text_starts_with(written, "!");
    return text_trim(text_from(written, text_starts_with(written, "!")));
}

static bool add_choice(struct name_filter *filter, struct choice choice, struct text glob, struct error *error) {
    if (!ARRAY_PUSH(&filter->choices, choice))
        return error_no_memory(error);
    struct choice *added = &filter->choices.items[filter->choices.count - 1];
    added->glob = strndup(glob.bytes, glob.length);
    filter->selects_by_default &= choice.leaves_out;
    return added->glob ? parse_tids(added, error) : error_no_memory(error);
}

/* A value with commas stands for a name that holds them, and for a list. A '!' at its start is for the whole list. */
static bool add_pattern(struct name_filter *filter, int index, const char *written, struct error *error) {
    struct choice whole = {.pattern = index};
    struct text glob = cut_sign(text_of(written), &whole.leaves_out);
    if (glob.length == 0)
        return error_set(error, STATUS_BAD_OPTION, "filter=%s needs a pattern after the '!'", written);
    if (glob.length > LONGEST_PATTERN)
        return error_set(error, STATUS_BAD_OPTION, "a filter is longer than %d bytes", LONGEST_PATTERN);
    filter->all_patterns |= UINT64_C(1) << index;
    if (!add_choice(filter, whole, glob, error))
        return false;
    for (const char *at = glob.bytes; strpbrk(glob.bytes, LIST_SEPARATORS) && *at; at += *at != '\0') {
        struct choice part = whole;
        size_t length = strcspn(at, LIST_SEPARATORS);
        struct text item = cut_sign((struct text){at, length}, &part.leaves_out);
        at += length;
        /* In "GET /a, *" the star is the rest of a name, and not every thread. */
        bool says_nothing = strspn(item.bytes, "*") >= item.length;
        if (!says_nothing && !add_choice(filter, part, item, error))
            return false;
    }
    return true;
}

bool name_filter_new(const struct option_list *patterns, struct name_filter **filter, struct error *error) {
    *filter = NULL;
    if (patterns->count == 0)
        return true;
    struct name_filter *made = allocate(sizeof *made, error);
    if (!made)
        return false;
    made->selects_by_default = true;
    for (int i = 0; i < patterns->count; i++) {
        if (!add_pattern(made, i, patterns->items[i], error)) {
            name_filter_free(made);
            return false;
        }
    }
    *filter = made;
    return true;
}

void name_filter_free(struct name_filter *filter) {
    if (!filter)
        return;
    for (size_t i = 0; i < filter->choices.count; i++)
        free(filter->choices.items[i].glob);
    ARRAY_FREE(&filter->choices);
    free(filter);
}

static bool selects(const struct name_filter *filter, struct text name, int64_t tid, uint64_t *matched) {
    bool is_chosen = filter->selects_by_default;
    bool is_left_out = false;
    for (size_t i = 0; i < filter->choices.count; i++) {
        const struct choice *choice = &filter->choices.items[i];
        bool has_tid = tid > 0 && tid >= choice->first_tid && tid <= choice->last_tid;
        if (!has_tid && !glob_matches(text_of(choice->glob), name, true))
            continue;
        *matched |= UINT64_C(1) << choice->pattern;
        is_chosen |= !choice->leaves_out;
        is_left_out |= choice->leaves_out;
    }
    return is_chosen && !is_left_out;
}

bool name_filter_selects(const struct name_filter *filter, struct text name, int64_t tid) {
    uint64_t matched = 0;
    return !filter || selects(filter, name, tid, &matched);
}

bool filter_trial_selects(struct filter_trial *trial, const struct name_filter *filter, struct text name, int64_t tid) {
    if (!filter)
        return true;
    bool is_selected = selects(filter, name, tid, &trial->matched);
    trial->any_selected |= is_selected;
    if (trial->matched != filter->all_patterns && name.length > 0 && interner_count(&trial->names) < NAMES_KEPT)
        interner_add(&trial->names, name.bytes, name.length);
    return is_selected;
}

/* Under `redact` a message has the names as the groups leave them. False when memory ran out. */
static bool list_shown_names(const struct interner *names, const struct options *options, struct interner *shown) {
    struct error ignored;
    struct naming *naming = options->redact ? naming_new(options, &ignored) : NULL;
    bool ok = naming || !options->redact;
    for (uint32_t i = 0; ok && i < interner_count(names); i++) {
        struct text name = interner_text(names, i);
        if (naming && name.length == OS_NAME_LENGTH)
            continue; /* it may be the cut copy of a name that a group hides */
        ok = !naming || naming_group(naming, &name);
        if (ok)
            interner_add(shown, name.bytes, name.length);
    }
    naming_free(naming);
    return ok;
}

static void warn_of_unmatched(const char *pattern, const struct interner *names, bool any_selected) {
    bool leaves_out = false;
    struct nearest nearest = {.pattern = cut_sign(text_of(pattern), &leaves_out)};
    for (uint32_t i = 0; i < interner_count(names); i++)
        nearest_offer(&nearest, interner_text(names, i));
    LOCAL_BUFFER(hint);
    nearest_finish(&nearest, &hint);
    if (leaves_out && hint.length == 0)
        return; /* threads that are to be left out often do not run */
    for (uint32_t i = 0; !any_selected && i < MIN(interner_count(names), NAMES_SHOWN); i++) {
        buffer_append_string(&hint, i > 0 ? ", '" : hint.length > 0 ? " Names seen: '" : ". Names seen: '");
        text_append_escaped(&hint, text_prefix(interner_text(names, i), LONGEST_NAME_SHOWN), "");
        buffer_append_byte(&hint, '\'');
    }
    log_warn("filter matched no thread with '%.200s'. A pattern must match the whole name, and * is any text%s",
             pattern, buffer_string(&hint));
}

void filter_trial_end(struct filter_trial *trial, const struct options *options) {
    LOCAL(interner, shown);
    bool has_names = interner_count(&trial->names) > 0 && list_shown_names(&trial->names, options, &shown);
    for (int i = 0; has_names && i < options->filter.count; i++)
        if (!(trial->matched >> i & 1))
            warn_of_unmatched(options->filter.items[i], &shown, trial->any_selected);
    interner_free(&trial->names);
}
