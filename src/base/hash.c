#include "base/hash.h"

#ifndef __clang_analyzer__ /* the analyser would report on the library's own code */
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

uint64_t hash_bytes(const void *bytes, size_t length) {
    return XXH3_64bits(bytes, length);
}
