#include "native/libraries.h"

/* NOLINTBEGIN(bugprone-sizeof-expression): the items are pointers */

struct listing {
    const struct libraries *known;
    struct libraries now;
};

/* This runs under the dynamic linker's lock, so it opens no file and loads no symbols. */
static int list_library(struct dl_phdr_info *info, size_t size, void *argument) {
    (void)size;
    struct listing *listing = argument;
    listing->now.loads = info->dlpi_adds;
    listing->now.unloads = info->dlpi_subs;
    if (info->dlpi_adds == listing->known->loads && info->dlpi_subs == listing->known->unloads)
        return 1;
    struct library *library = library_new(info);
    if (library && !ARRAY_PUSH(&listing->now.by_address, library))
        library_free(library);
    return 0;
}

static int compare_addresses(const void *a, const void *b) {
    uintptr_t first = (*(struct library *const *)a)->code_start;
    uintptr_t second = (*(struct library *const *)b)->code_start;
    return (first > second) - (first < second);
}

static struct library **find_place(const struct libraries *libraries, uintptr_t pc) {
    for (size_t low = 0, high = libraries->by_address.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        struct library **place = &libraries->by_address.items[middle];
        if (pc < (*place)->code_start)
            high = middle;
        else if (pc >= (*place)->code_end)
            low = middle + 1;
        else
            return place;
    }
    return NULL;
}

bool libraries_refresh(struct libraries *libraries) {
    struct listing listing = {.known = libraries};
    if (dl_iterate_phdr(list_library, &listing) != 0)
        return false;
    struct libraries *now = &listing.now;
    if (now->by_address.count > 1)
        qsort(now->by_address.items, now->by_address.count, sizeof *now->by_address.items, compare_addresses);
    bool any_gone = false;
    for (size_t i = 0; i < libraries->by_address.count; i++) {
        struct library *old = libraries->by_address.items[i];
        struct library **place = find_place(now, old->code_start);
        if (place && (*place)->start == old->start && (*place)->fingerprint == old->fingerprint) {
            /* The old one has the symbols. */
            libraries->by_address.items[i] = *place;
            *place = old;
        } else {
            any_gone = true;
        }
    }
    libraries_free(libraries);
    *libraries = *now;
    return any_gone;
}

struct library *libraries_find(const struct libraries *libraries, uintptr_t pc) {
    struct library **place = find_place(libraries, pc);
    return place ? *place : NULL;
}

void libraries_free(struct libraries *libraries) {
    for (size_t i = 0; i < libraries->by_address.count; i++)
        library_free(libraries->by_address.items[i]);
    free(libraries->by_address.items);
    *libraries = (struct libraries){0};
}

/* NOLINTEND(bugprone-sizeof-expression) */
