/* A thread's name in the form in which it was found. It borrows its bytes. Any context. */
#pragma once

#include <stdint.h>

enum {
    NAME_MAX_CHARACTERS = 1024,
    /* Enough UTF-16 for that many characters of any kind, and one unit to tell that there were more. */
    NAME_MAX_UNITS = 2 * NAME_MAX_CHARACTERS + 1,
    OS_NAME_SIZE = 16, /* with its NUL */
};

enum name_encoding {
    ENCODING_UTF8,
    ENCODING_LATIN1,
    ENCODING_UTF16,
};

struct raw_name {
    const void *bytes;
    uint32_t size;
    uint32_t encoding; /* enum name_encoding */
};
