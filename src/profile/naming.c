#include "profile/naming.h"

#include "profile/derive.h"

struct naming {
    struct rules rules;
    struct deriver deriver;
    bool notid;
    bool redacts;
    struct buffer derived;
    struct buffer grouped;
};

struct naming *naming_new(const struct options *options, struct error *error) {
    struct naming *naming = allocate(sizeof *naming, error);
    if (!naming)
        return NULL;
    naming->notid = options->notid;
    naming->redacts = options->redact;
    bool ok = rules_load(&naming->rules, options, error);
    if (ok && options->redact && !naming_has_groups(naming))
        ok = error_set(error, STATUS_BAD_OPTION, "redact hides the names that groups replace, so it needs a group");
    if (ok)
        return naming;
    naming_free(naming);
    return NULL;
}

void naming_free(struct naming *naming) {
    if (!naming)
        return;
    rules_free(&naming->rules);
    deriver_free(&naming->deriver);
    buffer_free(&naming->derived);
    buffer_free(&naming->grouped);
    free(naming);
}

void naming_forget_profile(struct naming *naming) {
    deriver_free(&naming->deriver);
}

bool naming_has_groups(const struct naming *naming) {
    return naming->rules.groups.count > 0;
}

static bool derive(struct naming *naming, const struct profile *profile, uint32_t label, struct shown_name *shown) {
    struct text text;
    if (!deriver_label(&naming->deriver, &naming->rules, profile, label, &text))
        return false;
    if (text.length == 0)
        return true;
    buffer_clear(&naming->derived);
    buffer_append_string(&naming->derived, DERIVED_MARK);
    text_append(&naming->derived, text);
    shown->text = shown->ungrouped = text_of_buffer(&naming->derived);
    shown->origin = ORIGIN_DERIVED;
    return !naming->derived.failed;
}

static bool apply_groups(struct naming *naming, struct shown_name *shown) {
    struct buffer *out = &naming->grouped;
    buffer_clear(out);
    if (shown->origin == ORIGIN_DERIVED)
        buffer_append_string(out, DERIVED_MARK);
    size_t mark = out->length;
    struct regex_subject name =
        naming_has_groups(naming) ? regex_subject_of(shown->ungrouped) : (struct regex_subject){0};
    for (size_t i = 0; i < naming->rules.groups.count && !shown->is_grouped; i++)
        shown->is_grouped = group_apply(&naming->rules.groups.items[i], &name, out);
    if (shown->is_grouped) {
        struct text result = text_from(text_of_buffer(out), mark);
        shown->text = text_starts_with(result, DERIVED_MARK) ? result : text_of_buffer(out);
        shown->tid = 0;
    }
    return !out->failed;
}

bool naming_group(struct naming *naming, struct text *name) {
    struct shown_name shown = {.text = *name, .ungrouped = *name};
    bool ok = apply_groups(naming, &shown);
    *name = shown.text;
    return ok;
}

bool naming_show(struct naming *naming, const struct profile *profile, uint32_t label, struct shown_name *shown) {
    const struct label *record = profile_label(profile, label);
    struct text name = profile_text(profile, record->name);
    int64_t tid =
        naming->notid || record->is_virtual || record->is_grouped ? 0 : profile->threads.items[record->thread].tid;
    *shown = (struct shown_name){name, name, tid, (enum name_origin)record->origin, record->is_grouped};
    /* A placeholder reports that a name is missing, which no group may hide. */
    if (record->is_grouped || record->origin == ORIGIN_PLACEHOLDER)
        return true;
    if (record->origin == ORIGIN_INHERITED && !derive(naming, profile, label, shown))
        return false;
    if (!apply_groups(naming, shown))
        return false;
    if (naming->redacts)
        naming_hide_cut_copy(shown);
    return true;
}

void naming_hide_cut_copy(struct shown_name *shown) {
    if (shown->origin == ORIGIN_INHERITED && !shown->is_grouped && shown->text.length >= OS_NAME_LENGTH)
        *shown = (struct shown_name){text_of("unnamed"), text_of("unnamed"), shown->tid, ORIGIN_PLACEHOLDER, false};
}
