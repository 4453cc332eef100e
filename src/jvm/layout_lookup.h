/*
 * Look-ups in HotSpot's tables that remember the first thing missing, so that a caller can ask for a whole layout and
 * check once. Any thread after vm_structs_load, not the handler.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct layout_lookup {
    char missing[96]; /* empty while all was found */
};

/* `types` has alternatives separated by spaces, because fields move between a class and its bases. */
bool layout_has(const char *types, const char *field);
int layout_offset(struct layout_lookup *lookup, const char *types, const char *field);
int layout_size(struct layout_lookup *lookup, const char *type);
int layout_constant(struct layout_lookup *lookup, const char *name);

/* The value of a static field of pointer size. A null pointer counts as missing. */
uintptr_t layout_pointer(struct layout_lookup *lookup, const char *type, const char *field);

/* 8, 11, 17 and so on. */
int layout_java_version(struct layout_lookup *lookup);

bool layout_release_is_known(void);

void layout_note_missing(struct layout_lookup *lookup, const char *type, const char *field);

static inline bool layout_is_whole(const struct layout_lookup *lookup) {
    return lookup->missing[0] == '\0';
}
