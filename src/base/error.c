#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

void error_format(struct error *error, enum status status, const char *format, ...) {
    char message[sizeof error->message]; /* an argument may be the error's own last message */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    text_make_printable(message);
    memcpy(error->message, message, strlen(message) + 1);
    error->status = status;
}

void *allocate(size_t size, struct error *error) {
    void *memory = calloc(1, size);
    if (!memory)
        error_no_memory(error);
    return memory;
}
