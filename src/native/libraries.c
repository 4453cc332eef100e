#include "native/libraries.h"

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
    struct library library;
    if (!library_init(&library, info))
        return 0;
    if (!ARRAY_PUSH(&listing->now.by_address, library))
        library_free(&library);
    return 0;
}

static int compare_addresses(const void *a, const void *b) {
    uintptr_t first = ((const struct library *)a)->code_start;
    uintptr_t second = ((const struct library *)b)->code_start;
    return (first > second) - (first < second);
}

static int compare_with_code(const void *pc, const void *item) {
    const struct library *library = item;
    return (*(const uintptr_t *)pc >= library->code_end) - (*(const uintptr_t *)pc < library->code_start);
}

struct library *libraries_find(const struct libraries *libraries, uintptr_t pc) {
    size_t count = libraries->by_address.count;
    return count > 0 ? bsearch(&pc, libraries->by_address.items, count, sizeof(struct library), compare_with_code)
                     : NULL;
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
        struct library *old = &libraries->by_address.items[i];
        struct library *same = libraries_find(now, old->code_start);
        if (same && same->start == old->start && same->fingerprint == old->fingerprint) {
            library_free(same); /* the old one has the symbols */
            *same = *old;
        } else {
            library_free(old);
            any_gone = true;
        }
    }
    free(libraries->by_address.items);
    *libraries = *now;
    return any_gone;
}

void libraries_free(struct libraries *libraries) {
    for (size_t i = 0; i < libraries->by_address.count; i++)
        library_free(&libraries->by_address.items[i]);
    free(libraries->by_address.items);
    *libraries = (struct libraries){0};
}
