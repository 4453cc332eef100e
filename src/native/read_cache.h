/* Safe reads that keep the blocks they came from, because a system call costs a microsecond. One thread at a time. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define READ_CACHE_BLOCK_SIZE 1024 /* a block lies within a page, so it is readable as a whole or not at all */
#define READ_CACHE_BITS 7

/* Zeroed, it is empty. */
struct read_cache {
    uintptr_t ends[1 << READ_CACHE_BITS];
    char blocks[1 << READ_CACHE_BITS][READ_CACHE_BLOCK_SIZE];
};

bool read_cache_read(struct read_cache *cache, void *to, uintptr_t from, size_t size);

void read_cache_clear(struct read_cache *cache);
