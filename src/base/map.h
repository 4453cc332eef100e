/* A hash map from 64-bit keys to 64-bit values. A zeroed map is empty. One thread at a time, not the handler. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The one key that cannot be stored. */
#define MAP_NO_KEY UINT64_MAX

struct map_entry {
    uint64_t key;
    uint64_t value;
};

/* To visit all entries, take the first `capacity` and skip those with MAP_NO_KEY. */
struct map {
    struct map_entry *entries;
    size_t count;
    size_t capacity;
};

/* NULL when absent. The pointer holds until the map changes. */
uint64_t *map_find(const struct map *map, uint64_t key);

/* False when memory ran out. */
bool map_put(struct map *map, uint64_t key, uint64_t value);
void map_remove(struct map *map, uint64_t key);

/* Leaves an empty, usable map. */
void map_free(struct map *map);
