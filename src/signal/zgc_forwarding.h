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
    int users; /* the byte of a count that is above 0 until the page is first overwritten; 0 if it is not known */
};

#define ZGC_MAX_LOANS 3 /* a thread, its name and the name's bytes */

/* The tables of pages from which objects are read while they wait to be moved. It starts zeroed. */
struct zgc_loans {
    uintptr_t tables[ZGC_MAX_LOANS];
    int count;
};

/*
 * Where the object is now, or 0. What is read there counts only if, afterwards, the loans still hold and no pause of
 * the collector has come since the reference was read.
 */
uintptr_t zgc_find_object(const struct zgc_forwarding *zgc, const struct reference_layout *layout, uintptr_t reference,
                          memory_reader *read, struct zgc_loans *loans);

bool zgc_loans_hold(const struct zgc_forwarding *zgc, const struct zgc_loans *loans, memory_reader *read);
