#include "output/jfr/pool.h"

#include "output/jfr/wire.h"

bool pool_add(struct pool *pool, uint64_t key) {
    if (map_find(&pool->in_chunk, key))
        return false;
    pool->entries.failed |= !map_put(&pool->in_chunk, key, 0);
    pool->count++;
    wire_number(&pool->entries, key);
    return true;
}

unsigned pool_drain(struct pool *pool, enum jfr_type type, struct buffer *out) {
    if (pool->count == 0)
        return 0;
    wire_number(out, type);
    wire_number(out, pool->count);
    buffer_append(out, pool->entries.bytes, pool->entries.length);
    out->failed |= pool->entries.failed;
    buffer_clear(&pool->entries);
    pool->count = 0;
    return 1;
}

void pool_free(struct pool *pool) {
    buffer_free(&pool->entries);
    map_free(&pool->in_chunk);
    pool->count = 0;
}
