#include "native/read_cache.h"

#include <string.h>

#include "base/array.h"
#include "signal/safe_read.h"

static const char *block_at(struct read_cache *cache, uintptr_t start) {
    size_t slot = start * UINT64_C(0x9e3779b97f4a7c15) >> (64 - READ_CACHE_BITS);
    uintptr_t last_byte = start + READ_CACHE_BLOCK_SIZE - 1;
    if (cache->ends[slot] != last_byte) {
        cache->ends[slot] = 0;
        if (!safe_read(cache->blocks[slot], start, READ_CACHE_BLOCK_SIZE))
            return NULL;
        cache->ends[slot] = last_byte;
    }
    return cache->blocks[slot];
}

bool read_cache_read(struct read_cache *cache, void *to, uintptr_t from, size_t size) {
    if (size > READ_CACHE_BLOCK_SIZE)
        return safe_read(to, from, size);
    for (size_t done = 0, part; done < size; done += part) {
        size_t offset = (from + done) % READ_CACHE_BLOCK_SIZE;
        const char *block = block_at(cache, from + done - offset);
        if (!block)
            return false;
        part = MIN(size - done, READ_CACHE_BLOCK_SIZE - offset);
        memcpy((char *)to + done, block + offset, part);
    }
    return true;
}

void read_cache_clear(struct read_cache *cache) {
    memset(cache->ends, 0, sizeof cache->ends);
}
