#include <regex.h>

#include "base/regex/regex.h"
#include "output_fixture.h"

/* The groups as <whole><first>..., with - for one that took no part; or "none", or the error. */
static bool run_regex(struct regex *regex, struct text text, struct regex_match *match) {
    struct regex_subject subject = regex_subject_of(text);
    return regex_search(regex, &subject, match);
}

static const char *search_text(const char *pattern, struct text text) {
    static struct buffer out;
    static struct error error;
    struct regex *regex = regex_compile(text_of(pattern), &error);
    if (!regex)
        return error.message;
    struct regex_match match;
    bool found = run_regex(regex, text, &match);
    buffer_clear(&out);
    for (int i = 0; found && i <= regex_group_count(regex); i++) {
        buffer_append_byte(&out, '<');
        text_append_escaped(&out, match.groups[i].bytes ? match.groups[i] : text_of("-"), "");
        buffer_append_byte(&out, '>');
    }
    regex_free(regex);
    return found ? buffer_string(&out) : "none";
}

static const char *search(const char *pattern, const char *text) {
    return search_text(pattern, text_of(text));
}

TEST(matches_and_captures) {
    static const char *const cases[][3] = {
        {"stage ([0-9]+)", "task 5.0 in stage 12.0", "<stage 12><12>"},
        {"(\\w+)-(\\d+)$", "pool-1-thread-22", "<thread-22><thread><22>"},
        {"[\\w-]+", " a_1-b c", "<a_1-b>"},
        {"[^\\D]\\S\\W\\s", "1a- ", "<1a- >"},
        {"a|ab|abc", "xabcd", "<abc>"},
        {"(a)|(b)", "b", "<b><-><b>"},
        {"^(.*)-", "a-b-c", "<a-b-><a-b>"},
        {"^(.*?)-", "a-b-c", "<a-><a>"},
        {"(?:ab){2,3}(c?)", "abababab", "<ababab><>"},
        {"a{,2}b{2,}", "aaabbb", "<aabbb>"},
        {"(a){0}b", "ab", "<b><->"},
        {"(?i)get [^a-c]", "GET B, Get d", "<Get d>"},
        {"\\bid\\b", "tid id", "<id>"},
        {"[]a]+[[:upper:][:digit:]]+", "]aB1c", "<]aB1>"},
        {"^.[一-龥]\\x41\\u00e9$", "😀中Aé", "<😀中Aé>"},
        {"\\(TID \\d+\\)", "(TID 5)", "<(TID 5)>"},
        {"(|a)+$", "", "<><>"},
        {"^b", "a\nb", "none"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(search(cases[i][0], cases[i][1]), cases[i][2]);
    assert_string_equal(search_text("a.*z$", TEXT("a\0\n\xffz")), "<a\\x00\\x0a\\xffz>");
}

TEST(errors_say_what_to_write) {
    static const char *const cases[][2] = {
        {"*worker*", "any text is .*"},
        {"a**", "nothing to repeat"},
        {"(a", "( is not closed"},
        {"a)", "write \\)"},
        {"[a", "[ is not closed"},
        {"[", "[ is not closed"},
        {"[z-a]", "backwards"},
        {"[a-\\d]", "ends in a class"},
        {"[:digit:]", "[[:digit:]]"},
        {"[[:number:]]", "unknown class"},
        {"/user/{id}", "write \\{"},
        {"a{3,2}", "count such as"},
        {"(a)\\1", "back references"},
        {"\\p{L}", "\\p is not supported"},
        {"(?=a)", "only (?:"},
        {"a\\", "ends in a backslash"},
        {"\\x4", "two hex digits"},
        {"\\<a", "write \\b"},
        {"((a{255}){255}){255}", "more than 2000 steps"},
        {"a{99999999999999}", "more than 2000 steps"},
        {"(((((((((((((((((((((((((((((((((a", "nested more than 32"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(search(cases[i][0], ""), cases[i][1]);
    char pattern[REGEX_MAX_LENGTH + 2] = {0};
    memset(pattern, 'a', REGEX_MAX_LENGTH);
    assert_string_equal(search(pattern, "b"), "none");
    pattern[REGEX_MAX_LENGTH] = 'a';
    assert_contains(search(pattern, "b"), "longer than 1024");
}

/* A matcher that backtracks would never come back from these. */
TEST(pathological_patterns_end) {
    char text[4097] = {0};
    memset(text, 'a', sizeof text - 1);
    static const char *const patterns[] = {"(a+)+b", "(a|aa)*b", "((a*)*)*b", "(.*a){30}b", "(a?){200}a{200}b"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        assert_string_equal(search(patterns[i], text), "none");
}

static void random_pattern(struct buffer *out, uint64_t *seed) {
    static const char *const atoms[] = {"a", "b", "c", "a", "b", "ab", "ca", ".", "[ab]", "[^a]"};
    static const char *const repeats[] = {"", "", "", "*", "+", "?", "{2}", "{1,3}", "{0,2}", "{2,}"};
    buffer_clear(out);
    buffer_append_string(out, random_below(seed, 5) ? "" : "^");
    int depth = 0;
    for (uint32_t left = 1 + random_below(seed, 6); left > 0; left--) {
        for (; depth < 2 && random_below(seed, 4) == 0; depth++)
            buffer_append_byte(out, '(');
        buffer_append_string(out, atoms[random_below(seed, COUNT_OF(atoms))]);
        buffer_append_string(out, repeats[random_below(seed, COUNT_OF(repeats))]);
        for (; depth > 0 && (left == 1 || random_below(seed, 3) == 0); depth--)
            buffer_printf(out, ")%s", repeats[random_below(seed, COUNT_OF(repeats))]);
        buffer_append_string(out, left > 1 && random_below(seed, 4) == 0 ? "|" : "");
    }
    buffer_append_string(out, random_below(seed, 5) ? "" : "$");
}

TEST(finds_the_same_match_as_libc) {
    uint64_t seed = 1;
    struct buffer pattern = {0};
    struct error error;
    for (int round = 0; round < 2000; round++) {
        random_pattern(&pattern, &seed);
        regex_t theirs;
        assert_int_equal(regcomp(&theirs, pattern.bytes, REG_EXTENDED), 0);
        struct regex *ours = regex_compile(text_of_buffer(&pattern), &error);
        assert_non_null(ours);
        for (int trial = 0; trial < 8; trial++) {
            char text[10] = {0};
            for (uint32_t i = random_below(&seed, sizeof text); i-- > 0;)
                text[i] = (char)('a' + random_below(&seed, 3));
            regmatch_t expected;
            struct regex_match match;
            bool found = run_regex(ours, text_of(text), &match);
            if (found != (regexec(&theirs, text, 1, &expected, 0) == 0) ||
                (found && (match.groups[0].bytes != text + expected.rm_so ||
                           match.groups[0].length != (size_t)(expected.rm_eo - expected.rm_so))))
                fail_msg("%s on %s", pattern.bytes, text);
        }
        regfree(&theirs);
        regex_free(ours);
    }
    buffer_free(&pattern);
}

TEST(any_pattern_compiles_or_gets_a_message) {
    static const char alphabet[] = "a1()()[]{}|*+?^$\\.,-:dxb\xc3\xa9";
    uint64_t seed = 2;
    int compiled = 0;
    for (int round = 0; round < 30000; round++) {
        char pattern[12];
        size_t length = random_below(&seed, sizeof pattern);
        for (size_t i = 0; i < length; i++)
            pattern[i] = alphabet[random_below(&seed, sizeof alphabet)];
        struct error error = {0};
        struct regex *regex = regex_compile((struct text){pattern, length}, &error);
        assert_true(regex || error.message[0]);
        struct regex_match match;
        struct text text = TEXT("aa1,-é\0x");
        if (regex && run_regex(regex, text, &match))
            assert_true(match.groups[0].bytes + match.groups[0].length <= text.bytes + text.length);
        compiled += regex != NULL;
        regex_free(regex);
    }
    assert_true(compiled > 3000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matches_and_captures),
        cmocka_unit_test(errors_say_what_to_write),
        cmocka_unit_test(pathological_patterns_end),
        cmocka_unit_test(finds_the_same_match_as_libc),
        cmocka_unit_test(any_pattern_compiles_or_gets_a_message),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
