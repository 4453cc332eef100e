#include "base/interner.h"

#include <string.h>

#include "base/hash.h"

/* The slot that holds the string, or the empty one where it belongs. */
static struct interner_slot *probe(const struct interner *interner, struct text wanted, uint32_t hash) {
    size_t mask = interner->slots.count - 1;
    for (size_t i = hash & mask;; i = (i + 1) & mask) {
        struct interner_slot *slot = &interner->slots.items[i];
        if (slot->id_plus_one == 0 ||
            (slot->hash == hash && text_equals(interner_text(interner, slot->id_plus_one - 1), wanted)))
            return slot;
    }
}

static bool grow_slots(struct interner *interner) {
    size_t count = MAX(interner->slots.count * 2, 64);
    struct interner_slot *slots = calloc(count, sizeof *slots);
    if (!slots)
        return false;
    for (size_t i = 0; i < interner->slots.count; i++) {
        struct interner_slot slot = interner->slots.items[i];
        if (slot.id_plus_one == 0)
            continue;
        size_t at = slot.hash & (count - 1);
        while (slots[at].id_plus_one != 0)
            at = (at + 1) & (count - 1);
        slots[at] = slot;
    }
    free(interner->slots.items);
    interner->slots.items = slots;
    interner->slots.count = interner->slots.capacity = count;
    return true;
}

uint32_t interner_find(const struct interner *interner, const void *bytes, size_t length) {
    if (interner->slots.count == 0)
        return NO_ID;
    return probe(interner, (struct text){bytes, length}, (uint32_t)hash_bytes(bytes, length))->id_plus_one - 1;
}

uint32_t interner_add(struct interner *interner, const void *bytes, size_t length) {
    if (interner->entries.count * 3 >= interner->slots.count * 2 && !grow_slots(interner))
        return interner_find(interner, bytes, length);
    uint32_t hash = (uint32_t)hash_bytes(bytes, length);
    struct interner_slot *slot = probe(interner, (struct text){bytes, length}, hash);
    if (slot->id_plus_one != 0)
        return slot->id_plus_one - 1;

    size_t first = interner->words.count;
    size_t end = first + length / sizeof(uint64_t) + 1;
    if (length >= UINT32_MAX || end >= UINT32_MAX || !ARRAY_RESERVE(&interner->words, end) ||
        !ARRAY_PUSH(&interner->entries, (struct interner_entry){(uint32_t)first, (uint32_t)length}))
        return NO_ID;
    interner->words.items[end - 1] = 0;
    if (length > 0)
        memcpy(interner->words.items + first, bytes, length);
    interner->words.count = end;
    *slot = (struct interner_slot){hash, interner_count(interner)};
    return slot->id_plus_one - 1;
}

size_t interner_bytes(const struct interner *interner) {
    return ARRAY_BYTES(&interner->words) + ARRAY_BYTES(&interner->entries) + ARRAY_BYTES(&interner->slots);
}

bool interner_copy(struct interner *to, const struct interner *from) {
    return ARRAY_COPY(&to->words, &from->words) && ARRAY_COPY(&to->entries, &from->entries) &&
           ARRAY_COPY(&to->slots, &from->slots);
}

void interner_free(struct interner *interner) {
    ARRAY_FREE(&interner->words);
    ARRAY_FREE(&interner->entries);
    ARRAY_FREE(&interner->slots);
}
