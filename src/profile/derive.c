#include "profile/derive.h"

#include "base/glob.h"

/* What the samples of one unnamed thread have in common, past their start-up frames. */
struct agreement {
    uint32_t stack; /* the first one seen */
    uint32_t depth; /* how many of its frames, from the root, all others share */
    bool roots_conflict;
};

/* The C and C++ runtimes start every thread, so they say nothing about it. */
static bool is_runtime(struct text library) {
    static const char *const prefixes[] = {"libc.so", "libc-2.",  "libpthread", "ld-",    "libstdc++",
                                           "libc++.", "libgcc_s", "libc.musl",  "[vdso]", "linux-vdso"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (text_starts_with(library, prefixes[i]))
            return true;
    return false;
}

static uint32_t function_from_root(const struct profile *profile, struct stack stack, size_t index) {
    return profile_frame(profile, stack.frames[stack.depth - 1 - index])->function;
}

/* Empty when nothing is left, or when the walk did not get to the root: a marker or an unknown address is there. */
static struct stack past_start_up(const struct profile *profile, uint32_t id) {
    struct stack stack = profile_stack(profile, id);
    for (; stack.depth > 0; stack.depth--) {
        const struct function *function = profile_function(profile, function_from_root(profile, stack, 0));
        if (function->kind != FUNCTION_NATIVE || function->holder == profile->empty_text)
            return (struct stack){stack.frames, 0};
        if (!is_runtime(profile_text(profile, function->holder)))
            break;
    }
    return stack;
}

static struct text label_of_frames(const struct rules *rules, const struct profile *profile, struct stack stack,
                                   size_t depth) {
    for (size_t r = 0; r < rules->labels.count; r++) {
        const struct label_rule *rule = &rules->labels.items[r];
        for (size_t i = 0; i < depth; i++) {
            const struct function *function = profile_function(profile, function_from_root(profile, stack, i));
            struct text subject = profile_text(profile, rule->is_symbol ? function->name : function->holder);
            if (function->kind == FUNCTION_NATIVE && subject.length > 0 && glob_matches(rule->pattern, subject, true))
                return rule->label;
        }
    }
    return profile_text(profile, profile_function(profile, function_from_root(profile, stack, 0))->holder);
}

static void narrow(struct agreement *agreement, const struct rules *rules, const struct profile *profile,
                   struct stack stack) {
    struct stack first = past_start_up(profile, agreement->stack);
    uint32_t depth = 0;
    while (depth < MIN(agreement->depth, stack.depth) &&
           function_from_root(profile, first, depth) == function_from_root(profile, stack, depth))
        depth++;
    agreement->depth = depth;
    if (!agreement->roots_conflict && function_from_root(profile, first, 0) != function_from_root(profile, stack, 0))
        agreement->roots_conflict =
            !text_equals(label_of_frames(rules, profile, first, 1), label_of_frames(rules, profile, stack, 1));
}

static bool observe(struct deriver *deriver, const struct rules *rules, const struct profile *profile,
                    const struct tally_key *tally) {
    if (profile_label(profile, tally->label)->origin != ORIGIN_INHERITED)
        return true;
    struct stack stack = past_start_up(profile, tally->stack);
    if (stack.depth == 0)
        return true;
    const uint64_t *index = map_find(&deriver->agreement_of_label, tally->label);
    if (index) {
        narrow(&deriver->agreements.items[*index], rules, profile, stack);
        return true;
    }
    if (!ARRAY_PUSH(&deriver->agreements, (struct agreement){tally->stack, (uint32_t)stack.depth, false}))
        return false;
    return map_put(&deriver->agreement_of_label, tally->label, deriver->agreements.count - 1);
}

bool deriver_label(struct deriver *deriver, const struct rules *rules, const struct profile *profile, uint32_t label,
                   struct text *text) {
    for (; deriver->tallies_seen < interner_count(&profile->tallies); deriver->tallies_seen++)
        if (!observe(deriver, rules, profile, profile_tally(profile, deriver->tallies_seen)))
            return false;
    *text = text_of("");
    const uint64_t *index = map_find(&deriver->agreement_of_label, label);
    const struct agreement *agreement = index ? &deriver->agreements.items[*index] : NULL;
    /* Roots that differ but do not conflict all lead to the label of the first. */
    if (agreement && !agreement->roots_conflict)
        *text = label_of_frames(rules, profile, past_start_up(profile, agreement->stack), MAX(agreement->depth, 1));
    return true;
}

void deriver_free(struct deriver *deriver) {
    ARRAY_FREE(&deriver->agreements);
    map_free(&deriver->agreement_of_label);
    deriver->tallies_seen = 0;
}
