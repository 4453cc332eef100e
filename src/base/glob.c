#include "base/glob.h"

#include <locale.h>
#include <pthread.h>
#include <wctype.h>

static locale_t unicode;

static void load_unicode(void) {
    unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

static int32_t next_character(struct text text, size_t *at, bool any_case) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int32_t c = text_next(text, at);
    if (c == TEXT_INVALID)
        return -(uint8_t)text.bytes[*at - 1];
    if (!any_case)
        return c;
    if (c < 0x80)
        return c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c;
    pthread_once(&once, load_unicode); /* the program's own locale is usually C, which knows only ASCII */
    return unicode ? (int32_t)towlower_l((wint_t)c, unicode) : c;
}

bool glob_matches(struct text pattern, struct text text, bool any_case) {
    size_t p = 0;
    size_t t = 0;
    size_t after_star = 0; /* only the last star ever needs to take more text */
    size_t star_end = 0;
    while (t < text.length) {
        if (p < pattern.length && pattern.bytes[p] == '*') {
            after_star = ++p;
            star_end = t;
            if (p == pattern.length)
                return true;
        } else if (p == pattern.length || next_character(pattern, &p, any_case) != next_character(text, &t, any_case)) {
            if (after_star == 0)
                return false;
            text_next(text, &star_end);
            p = after_star;
            t = star_end;
        }
    }
    while (p < pattern.length && pattern.bytes[p] == '*')
        p++;
    return p == pattern.length;
}
