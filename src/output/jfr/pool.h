/* The entries of one constant pool that wait for the next checkpoint. A zeroed pool is empty. Not for the handler. */
#pragma once

#include "base/map.h"
#include "output/jfr/schema.h"

struct pool {
    struct buffer entries;
    uint64_t count;
    struct map in_chunk; /* keys that the chunk has, or will have with the next checkpoint */
};

/* True when the chunk lacks the key: the entry is then begun, and the caller appends its fields to `entries`. */
bool pool_add(struct pool *pool, uint64_t key);

/* Moves the waiting entries into a checkpoint, and gives the number of pools written: readers refuse an empty one. */
unsigned pool_drain(struct pool *pool, enum jfr_type type, struct buffer *out);

/* Leaves an empty pool, fit for the next chunk. */
void pool_free(struct pool *pool);
