/* xxHash, compiled in so that it is no run-time dependency. Any context. */
#pragma once

#include <stddef.h>
#include <stdint.h>

uint64_t hash_bytes(const void *bytes, size_t length);
