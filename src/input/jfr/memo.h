/*
 * Remembers a number for short runs of bytes that were read a moment ago. Nearly all of a large file is the same few
 * frames and samples again. Not for the handler.
 */
#pragma once

#include <stdlib.h>
#include <string.h>

#include "base/interner.h"

enum {
    MEMO_MAX_BITS = 16,
    MEMO_MAX_BYTES = 16,
};

struct memo_key {
    uint64_t first; /* the two overlap unless there are 16 bytes */
    uint64_t last;
    uint64_t kind; /* the length and the type; 0 for bytes that cannot be remembered */
};

struct memo_entry {
    struct memo_key key;
    uint32_t era;
    uint32_t value;
};

struct memo {
    struct memo_entry *entries; /* to be freed */
    unsigned bits;
    uint32_t era;
};

static inline size_t memo_size(const struct memo *memo) {
    return (size_t)1 << memo->bits;
}

/* A small file gets a small memo. False without memory. */
static inline bool memo_init(struct memo *memo, uint64_t file_size) {
    *memo = (struct memo){.bits = 1};
    while (memo->bits < MEMO_MAX_BITS && memo_size(memo) < file_size / 128)
        memo->bits++;
    memo->entries = calloc(memo_size(memo), sizeof *memo->entries);
    return memo->entries != NULL;
}

static inline void memo_forget(struct memo *memo) {
    if (++memo->era == 0)
        memset(memo->entries, 0, memo_size(memo) * sizeof *memo->entries);
}

/* The same bytes mean something else for another `type`. */
static inline struct memo_key memo_key_of(uint32_t type, const uint8_t *bytes, size_t length) {
    struct memo_key key = {.kind = (uint64_t)type << 32 | length};
    if (length == 0 || length > MEMO_MAX_BYTES) {
        key.kind = 0;
    } else if (length < 4) {
        key.first = bytes[0] | bytes[length / 2] << 8 | bytes[length - 1] << 16;
    } else if (length <= 8) {
        uint32_t first;
        uint32_t last;
        memcpy(&first, bytes, 4);
        memcpy(&last, bytes + length - 4, 4);
        key.first = (uint64_t)last << 32 | first;
    } else {
        memcpy(&key.first, bytes, 8);
        memcpy(&key.last, bytes + length - 8, 8);
    }
    return key;
}

static inline size_t memo_place(const struct memo *memo, struct memo_key key) {
    return (key.first + key.last * 31) * UINT64_C(0x9e3779b97f4a7c15) >> (64 - memo->bits);
}

/* NO_ID when it is not there. */
static inline uint32_t memo_find(const struct memo *memo, struct memo_key key) {
    const struct memo_entry *entry = &memo->entries[memo_place(memo, key)];
    bool is_there = entry->key.first == key.first && entry->key.last == key.last && entry->key.kind == key.kind &&
                    entry->era == memo->era && key.kind != 0;
    return is_there ? entry->value : NO_ID;
}

/* It takes the place of whatever was there. */
static inline void memo_put(struct memo *memo, struct memo_key key, uint32_t value) {
    memo->entries[memo_place(memo, key)] = (struct memo_entry){key, memo->era, value};
}
