#include "native/demangle.h"

#include <stdlib.h>
#include <string.h>

/* The Itanium C++ ABI's demangler. <cxxabi.h> is not for C. */
char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);

/* Where the last pair of brackets opens, if nothing but qualifiers follows it. Otherwise the text's length. */
static size_t parameters_start(const char *text) {
    const char *close = strrchr(text, ')');
    if (close && (close[1] == '\0' || close[1] == ' ') && !strpbrk(close, ":>")) {
        int depth = 0;
        for (const char *at = close; at > text; at--) {
            depth += (*at == ')') - (*at == '(');
            if (depth == 0)
                return (size_t)(at - text);
        }
    }
    return strlen(text);
}

bool demangle(struct buffer *name, struct buffer *parameters) {
    buffer_clear(parameters);
    if (strncmp(buffer_string(name), "_Z", 2) != 0)
        return false;
    int status = 0;
    char *text = __cxa_demangle(name->bytes, NULL, NULL, &status);
    if (!text)
        return false;
    /* The parts that a compiler splits off, such as .cold and .isra.0, count as the function. */
    char *clone = strstr(text, " [clone ");
    if (clone)
        *clone = '\0';
    size_t split = parameters_start(text);
    buffer_clear(name);
    buffer_append(name, text, split);
    buffer_append_string(parameters, text + split);
    free(text);
    return true;
}
