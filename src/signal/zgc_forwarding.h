/*
 * Finds an object that ZGC may have moved since a reference to it was last used. ZGC mends a reference only when the
 * program or the next marking loads it, so most references to a thread's name are stale most of the time. Until then
 * ZGC keeps a table of each page that it empties, and this looks the object up there as ZGC's load barrier would,
 * without writing anything. The memory is the JVM's. Safe in the handler.
 */
#pragma once

#include "signal/reference.h"

enum zgc_generation {
    ZGC_YOUNG,
    ZGC_OLD,
    ZGC_GENERATIONS
};

#define ZGC_HEADER_WORDS 4

/* jvm/zgc_layout.h fills it. Zeroed, it finds nothing. */
struct zgc_forwarding {
    /* For each granule of the heap, the table of the page that was moved out of it. Without generations, all is old. */
    uintptr_t tables[ZGC_GENERATIONS];
    int granule_shift;
    uintptr_t offset_mask; /* the part of an address that counts from the start of the heap */

    /* Without generations: a stale reference with none of these bits is newer than the last move. */
    const volatile uintptr_t *moved_colours;

    /* In a page's table: which words of its header hold these three, and the byte at which its entries begin. */
    int page_start;
    int alignment_shift;
    int entry_count;
    int entries;
};

/*
 * Where the object is now. 0 for null, and while it is waiting to be moved. The answer holds only if no pause of the
 * collector has come since the reference was read.
 */
uintptr_t zgc_find_object(const struct zgc_forwarding *zgc, const struct reference_layout *layout, uintptr_t reference,
                          memory_reader *read);
