#include "threads/inherited_names.h"

#include <stdatomic.h>
#include <unistd.h>

#include "base/array.h"
#include "base/hash.h"
#include "threads/os_thread.h"

enum {
    OS_NAME_LENGTH = OS_NAME_SIZE - 1
};

/* A fixed size, because servers rename without end: a later name may push an earlier one out. */
static _Atomic uint32_t recent_hashes[1 << 14];
static char process_name[OS_NAME_SIZE];

static _Atomic uint32_t *place_of(struct text os_name, uint32_t *hash) {
    uint64_t whole = hash_bytes(os_name.bytes, os_name.length);
    *hash = (uint32_t)(whole >> 32) | 1;
    return &recent_hashes[whole % COUNT_OF(recent_hashes)];
}

struct name_note inherited_names_prepare(struct raw_name name) {
    /* HotSpot hands the kernel modified UTF-8, which encodes each unit by itself. */
    const uint16_t *units = name.bytes;
    char bytes[OS_NAME_LENGTH + 3];
    size_t length = 0;
    for (size_t i = 0; i < name.size / 2 && length < OS_NAME_LENGTH; i++) {
        unsigned unit = units[i];
        if (unit > 0 && unit < 0x80) {
            bytes[length++] = (char)unit;
            continue;
        }
        if (unit >= 0x800)
            bytes[length++] = (char)(0xe0 | unit >> 12);
        bytes[length++] = (char)((unit >= 0x800 ? 0x80 : 0xc0) | (unit >> 6 & 0x3f));
        bytes[length++] = (char)(0x80 | (unit & 0x3f));
    }
    struct name_note note;
    note.place = place_of((struct text){bytes, MIN(length, OS_NAME_LENGTH)}, &note.hash);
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
