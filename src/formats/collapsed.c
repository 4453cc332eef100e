#include "formats/collapsed.h"

#include "base/array.h"
#include "base/glob.h"

int32_t collapsed_cut_tid(struct text *name) {
    size_t start = name->length;
    while (start > 0 && name->bytes[start - 1] >= '0' && name->bytes[start - 1] <= '9')
        start--;
    struct text before = {name->bytes, start};
    bool is_alone = text_equals(before, text_of("tid="));
    if (name->length - start > 9 || !(is_alone || text_ends_with(before, " tid=")))
        return 0;
    if (start == name->length || name->bytes[start] == '0')
        return 0;
    int32_t tid = 0;
    for (size_t i = start; i < name->length; i++)
        tid = tid * 10 + (name->bytes[i] - '0');
    name->length = is_alone ? 0 : start - strlen(" tid=");
    return tid;
}

bool collapsed_is_marker(struct text name) {
    /* tagent's and async-profiler's. OutputOptionsTest notices when one of tagent's is missing. */
    static const char *const markers[] = {
        "GC_active",      "break_*",       "broken_stack",     "collector_behind", "deoptimization",
        "filtered",       "foreign_stack", "freed_code",       "frozen_frames",    "memlimit reached",
        "no_Java_frame",  "no_class_load", "no_frames",        "not_walkable*",    "safepoint",
        "signal_blocked", "skipped",       "stack_not_taken",  "stale_jmethodID",  "storage_overflow",
        "thread_exit",    "truncated",     "unexpected_state", "unknown",          "unknown_*",
        "vdso",
    };
    for (size_t i = 0; i < COUNT_OF(markers); i++)
        if (glob_matches(text_of(markers[i]), name, false))
            return true;
    return false;
}
