#include "signal/zgc_forwarding.h"

enum {
    /* In a reference of generational ZGC. */
    REMEMBERED_BITS = 0x30,
    EPOCH_SHIFT = 12,

    /* An entry of a page's table is 0, or from its top: the old place in the page, the new offset, and a 1. */
    OFFSET_BITS = 45,
    PLACE_SHIFT = OFFSET_BITS + 1,

    MAX_PROBES = 32 /* a table is at most half full */
};

/*
 * Bit ZGC_YOUNG and bit ZGC_OLD of the result change whenever that generation begins to move objects. The epoch is
 * stored as the one bit of four that differs from the others, since masks and some processors have them inverted.
 */
static unsigned epoch_of(uintptr_t colour) {
    unsigned bits = colour >> EPOCH_SHIFT & 0xf;
    bool is_inverted = (bits & (bits - 1)) != 0;
    return (unsigned)__builtin_ctz((is_inverted ? ~bits : bits) | 0x8);
}

/* The generations in whose tables the object may be, one bit for each. It is never in both. */
static unsigned generations_to_search(const struct zgc_forwarding *zgc, const struct reference_layout *layout,
                                      uintptr_t reference) {
    if (zgc->moved_colours)
        return reference & *zgc->moved_colours ? 1U << ZGC_OLD : 0;
    unsigned moved = epoch_of(reference) ^ epoch_of(*layout->stale_colours);
    bool both_moved = moved == (1U << ZGC_YOUNG | 1U << ZGC_OLD);
    /* Such a reference is to an old object, whose former address a young page may have got since. */
    if (both_moved && (reference & REMEMBERED_BITS) == REMEMBERED_BITS)
        return 1U << ZGC_OLD;
    return moved;
}

/* The tables are hashed with Thomas Wang's integer hash. */
static uint32_t hash_of_place(uint32_t place) {
    uint32_t hash = (place << 15) - place - 1;
    hash = (hash ^ hash >> 12) * 5;
    hash = (hash ^ hash >> 4) * 2057;
    return hash ^ hash >> 16;
}

static uintptr_t borrow(const struct zgc_forwarding *zgc, uintptr_t table, uintptr_t address, struct zgc_loans *loans) {
    if (!zgc->users || loans->count == ZGC_MAX_LOANS)
        return 0;
    loans->tables[loans->count++] = table;
    return address;
}

bool zgc_loans_hold(const struct zgc_forwarding *zgc, const struct zgc_loans *loans, memory_reader *read) {
    for (int i = 0; i < loans->count; i++) {
        int32_t users;
        if (!read(&users, loans->tables[i] + zgc->users, sizeof users) || users <= 0)
            return false;
    }
    return true;
}

static uintptr_t look_up(const struct zgc_forwarding *zgc, uintptr_t table, uintptr_t address, memory_reader *read,
                         struct zgc_loans *loans) {
    uintptr_t header[ZGC_HEADER_WORDS];
    if (!read(header, table, sizeof header))
        return 0;
    uintptr_t offset_in_page = (address & zgc->offset_mask) - header[zgc->page_start];
    uintptr_t place = offset_in_page >> (header[zgc->alignment_shift] & 63);
    uintptr_t first = hash_of_place((uint32_t)place);
    for (uintptr_t probe = 0; probe < MAX_PROBES; probe++) {
        uintptr_t index = (first + probe) & (header[zgc->entry_count] - 1);
        uint64_t entry;
        if (!read(&entry, table + zgc->entries + index * sizeof entry, sizeof entry))
            return 0;
        if (entry == 0) /* not moved yet */
            return borrow(zgc, table, address, loans);
        uintptr_t new_offset = entry >> 1 & ((UINT64_C(1) << OFFSET_BITS) - 1);
        if (entry >> PLACE_SHIFT == place)
            return (address & ~zgc->offset_mask) | new_offset;
    }
    return 0;
}

uintptr_t zgc_find_object(const struct zgc_forwarding *zgc, const struct reference_layout *layout, uintptr_t reference,
                          memory_reader *read, struct zgc_loans *loans) {
    uintptr_t address = reference_address(layout, reference);
    if (!zgc->tables[ZGC_OLD] || !address)
        return 0;
    uintptr_t granule = (address & zgc->offset_mask) >> zgc->granule_shift;
    unsigned generations = generations_to_search(zgc, layout, reference);
    for (int generation = 0; generation < ZGC_GENERATIONS; generation++) {
        if (!(generations & 1U << generation))
            continue;
        uintptr_t table;
        if (!read(&table, zgc->tables[generation] + granule * sizeof table, sizeof table))
            return 0;
        if (table)
            return look_up(zgc, table, address, read, loans);
    }
    return address;
}
