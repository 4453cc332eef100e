#include "formats/jfr_chunk.h"

#include <endian.h>
#include <string.h>

#include "base/array.h"

/* A struct chunk_header is these bytes, in the processor's order. */
#define NUMBERS_OFFSET 8
#define NUMBER_COUNT 7
_Static_assert(sizeof(struct chunk_header) == NUMBER_COUNT * sizeof(uint64_t), "the header has no other fields");

static void swap_numbers(void *to, const void *from) {
    uint64_t numbers[NUMBER_COUNT];
    memcpy(numbers, from, sizeof numbers);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        numbers[i] = htobe64(numbers[i]);
    memcpy(to, numbers, sizeof numbers);
}

void chunk_encode_header(const struct chunk_header *header, char bytes[CHUNK_HEADER_SIZE]) {
    static const char magic_and_version[NUMBERS_OFFSET] = {'F', 'L', 'R', 0, 0, 2, 0, 0};
    /* The state says "finished" from the start: readers wait for a chunk that is not. Numbers are compressed. */
    static const char state_and_flags[4] = {0, 0, 0, 1};
    memcpy(bytes, magic_and_version, sizeof magic_and_version);
    swap_numbers(bytes + NUMBERS_OFFSET, header);
    memcpy(bytes + CHUNK_HEADER_SIZE - sizeof state_and_flags, state_and_flags, sizeof state_and_flags);
}

bool chunk_decode_header(const char bytes[CHUNK_HEADER_SIZE], struct chunk_header *header) {
    const char *major = bytes + sizeof CHUNK_MAGIC;
    swap_numbers(header, bytes + NUMBERS_OFFSET);
    return memcmp(bytes, CHUNK_MAGIC, sizeof CHUNK_MAGIC) == 0 && major[0] == 0 && (major[1] == 1 || major[1] == 2);
}
