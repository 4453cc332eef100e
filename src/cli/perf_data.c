/* Reads the bytes of a HotSpot hsperfdata file, which are not trusted. */
#include "base/array.h"
#include "cli/jvm_facts.h"

/* The layout of PerfDataPrologue and PerfDataEntry in HotSpot's perfMemory.hpp, in this machine's byte order. */
static const char magic[] = "\xca\xfe\xc0\xc0";
#define FIRST_ENTRY_FIELD 24
#define PROLOGUE_SIZE 32

struct entry {
    uint32_t length;
    uint32_t name_offset;
    uint32_t vector_length; /* 0 for a number */
    uint8_t type_and_units[4];
    uint32_t data_offset;
};

static struct text string_at(struct text entry, size_t offset) {
    return (struct text){entry.bytes + offset, strnlen(entry.bytes + offset, entry.length - offset)};
}

bool perf_data_find(struct text file, const char *name, struct text *value) {
    if (file.length < PROLOGUE_SIZE || memcmp(file.bytes, magic, sizeof magic - 1) != 0)
        return false;
    uint32_t first;
    memcpy(&first, file.bytes + FIRST_ENTRY_FIELD, sizeof first);
    struct entry entry;
    for (size_t at = first; at + sizeof entry <= file.length; at += entry.length) {
        memcpy(&entry, file.bytes + at, sizeof entry);
        if (entry.length < sizeof entry || entry.length > file.length - at || entry.name_offset > entry.length ||
            entry.data_offset > entry.length)
            return false;
        struct text bytes = {file.bytes + at, entry.length};
        if (!text_equals(string_at(bytes, entry.name_offset), text_of(name)))
            continue;
        *value = string_at(bytes, entry.data_offset);
        if (entry.vector_length == 0)
            value->length = MIN(sizeof(int64_t), entry.length - entry.data_offset);
        return true;
    }
    return false;
}
