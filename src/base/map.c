#include "base/map.h"

#include <stdlib.h>
#include <string.h>

static size_t home_of(const struct map *map, uint64_t key) {
    /* Fibonacci hashing: the top bits of the product depend on every bit of the key. */
    return (key * 0x9e3779b97f4a7c15U) >> (64 - __builtin_ctzl(map->capacity));
}

static struct map_entry *probe(const struct map *map, uint64_t key) {
    size_t i = home_of(map, key);
    while (map->entries[i].key != key && map->entries[i].key != MAP_NO_KEY)
        i = (i + 1) & (map->capacity - 1);
    return &map->entries[i];
}

static bool grow(struct map *map) {
    struct map grown = {.count = map->count, .capacity = map->capacity ? map->capacity * 2 : 32};
    grown.entries = malloc(grown.capacity * sizeof *grown.entries);
    if (!grown.entries)
        return false;
    memset(grown.entries, 0xff, grown.capacity * sizeof *grown.entries);
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].key != MAP_NO_KEY)
            *probe(&grown, map->entries[i].key) = map->entries[i];
    free(map->entries);
    *map = grown;
    return true;
}

uint64_t *map_find(const struct map *map, uint64_t key) {
    if (map->count == 0)
        return NULL;
    struct map_entry *entry = probe(map, key);
    return entry->key == MAP_NO_KEY ? NULL : &entry->value;
}

bool map_put(struct map *map, uint64_t key, uint64_t value) {
    if (key == MAP_NO_KEY || (map->count * 3 >= map->capacity * 2 && !grow(map)))
        return false;
    struct map_entry *entry = probe(map, key);
    map->count += entry->key == MAP_NO_KEY;
    *entry = (struct map_entry){key, value};
    return true;
}

void map_remove(struct map *map, uint64_t key) {
    if (!map_find(map, key))
        return;
    size_t mask = map->capacity - 1;
    size_t hole = (size_t)(probe(map, key) - map->entries);
    /* Pull back each later entry whose search would otherwise stop at the hole. */
    for (size_t i = (hole + 1) & mask; map->entries[i].key != MAP_NO_KEY; i = (i + 1) & mask) {
        if (((i - home_of(map, map->entries[i].key)) & mask) >= ((i - hole) & mask)) {
            map->entries[hole] = map->entries[i];
            hole = i;
        }
    }
    map->entries[hole].key = MAP_NO_KEY;
    map->count--;
}

void map_free(struct map *map) {
    free(map->entries);
    *map = (struct map){0};
}
