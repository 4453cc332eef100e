#include "threads/inherited_names.h"

#include <stdatomic.h>
#include <unistd.h>

#include "base/array.h"
#include "base/hash.h"
#include "threads/os_thread.h"

/* A fixed size, because servers rename without end: a later name may push an earlier one out. */
static _Atomic uint32_t recent_hashes[1 << 14];
static char process_name[OS_NAME_SIZE];

static _Atomic uint32_t *place_of(struct text os_name, uint32_t *hash) {
    uint64_t whole = hash_bytes(os_name.bytes, os_name.length);
    *hash = (uint32_t)(whole >> 32) | 1;
    return &recent_hashes[whole % COUNT_OF(recent_hashes)];
}

struct name_note inherited_names_prepare(struct text os_name) {
    struct name_note note;
    note.place = place_of(os_name, &note.hash);
    __builtin_prefetch((const void *)note.place);
    return note;
}

void inherited_names_note(struct name_note note) {
    /* Pool threads share a prefix, and so this cache line. */
    if (note.place && atomic_load_explicit(note.place, memory_order_relaxed) != note.hash)
        atomic_store_explicit(note.place, note.hash, memory_order_relaxed);
}

void inherited_names_note_process(void) {
    os_thread_name(getpid(), process_name);
}

bool inherited_names_has(struct text os_name) {
    uint32_t hash;
    _Atomic uint32_t *place = place_of(os_name, &hash);
    return text_equals(os_name, text_of(process_name)) || atomic_load_explicit(place, memory_order_relaxed) == hash;
}
