/* Growing typed arrays. A zeroed array is empty; growth moves the items. One thread at a time, not the handler. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(fixed_array) (sizeof(fixed_array) / sizeof((fixed_array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

#define ARRAY(type)                                                                                                    \
    struct {                                                                                                           \
        type *items;                                                                                                   \
        size_t count;                                                                                                  \
        size_t capacity;                                                                                               \
    }

/* These are false when memory ran out; the array is then unchanged. */
#define ARRAY_RESERVE(array, total)                                                                                    \
    array_grow(&(array)->items, &(array)->capacity, total, sizeof(__typeof__(*(array)->items)))
#define ARRAY_PUSH(array, ...)                                                                                         \
    (ARRAY_RESERVE(array, (array)->count + 1) && ((array)->items[(array)->count++] = (__VA_ARGS__), true))
#define ARRAY_COPY(to, from)                                                                                           \
    array_copy(&(to)->items, &(to)->count, &(to)->capacity, (from)->items, (from)->count, sizeof *(to)->items)

#define ARRAY_BYTES(array) ((array)->count * sizeof *(array)->items)
#define ARRAY_FREE(array) (free((array)->items), (array)->items = NULL, (array)->count = (array)->capacity = 0)

/* Declares a zeroed `struct type` that `type_free` frees when its block is left. */
#define LOCAL(type, name) struct type name __attribute__((cleanup(type##_free))) = {0}

/* `items` is the address of the pointer to the items. */
bool array_grow(void *items, size_t *capacity, size_t total, size_t item_size);
bool array_copy(void *items, size_t *count, size_t *capacity, const void *from, size_t from_count, size_t item_size);
