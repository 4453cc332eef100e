/*
 * Gives each distinct byte string a dense id, counting from 0. A zeroed interner is empty. It keeps its own copy of
 * each string, 8-byte aligned and followed by a NUL; adding moves them. One thread at a time, not the handler.
 */
#pragma once

#include <stdint.h>

#include "base/array.h"
#include "base/text.h"

#define NO_ID UINT32_MAX

struct interner_entry {
    uint32_t word; /* where the bytes start in `words` */
    uint32_t length;
};

struct interner_slot {
    uint32_t hash;
    uint32_t id_plus_one;
};

struct interner {
    ARRAY(uint64_t) words;
    ARRAY(struct interner_entry) entries;
    ARRAY(struct interner_slot) slots;
};

/* NO_ID when the string is absent. */
uint32_t interner_find(const struct interner *interner, const void *bytes, size_t length);

/* NO_ID when memory ran out. `bytes` must not point into this interner. */
uint32_t interner_add(struct interner *interner, const void *bytes, size_t length);

static inline uint32_t interner_count(const struct interner *interner) {
    return (uint32_t)interner->entries.count;
}

/* For records that were added as bytes. */
static inline const void *interner_record(const struct interner *interner, uint32_t id) {
    return interner->words.items + interner->entries.items[id].word;
}

static inline struct text interner_text(const struct interner *interner, uint32_t id) {
    return (struct text){interner_record(interner, id), interner->entries.items[id].length};
}

size_t interner_bytes(const struct interner *interner);
bool interner_copy(struct interner *to, const struct interner *from);
void interner_free(struct interner *interner);
