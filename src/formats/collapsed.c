#include "formats/collapsed.h"

#include "base/array.h"
#include "base/glob.h"
#include "profile/marker.h"

#define MAX_TID_DIGITS 18

int64_t collapsed_cut_tid(struct text *name) {
    size_t start = name->length;
    while (start > 0 && name->bytes[start - 1] >= '0' && name->bytes[start - 1] <= '9')
        start--;
    struct text before = {name->bytes, start};
    bool is_alone = text_equals(before, text_of("tid="));
    if (name->length - start > MAX_TID_DIGITS || !(is_alone || text_ends_with(before, " tid=")))
        return 0;
    if (start == name->length || name->bytes[start] == '0')
        return 0;
    int64_t tid = 0;
    for (size_t i = start; i < name->length; i++)
        tid = tid * 10 + (name->bytes[i] - '0');
    name->length = is_alone ? 0 : start - strlen(" tid=");
    return tid;
}

bool collapsed_is_marker(struct text name) {
    for (enum marker marker = 0; marker < MARKER_COUNT; marker++) {
        struct text frame = text_of(marker_name(marker));
        if (text_equals(name, (struct text){frame.bytes + 1, frame.length - 2}))
            return true;
    }
    /* Those of async-profiler, and the kernel's code. */
    static const char *const markers[] = {"break_*",          "no_Java_frame",   "not_walkable*",
                                          "skipped",          "stale_jmethodID", "storage_overflow",
                                          "unexpected_state", "unknown_*",       "vdso"};
    for (size_t i = 0; i < COUNT_OF(markers); i++)
        if (glob_matches(text_of(markers[i]), name, false))
            return true;
    return false;
}
