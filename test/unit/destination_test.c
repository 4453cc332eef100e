#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "output/destination.h"
#include "unit.h"

TEST(placeholders_expand) {
    struct buffer path = {0};
    struct error error;
    setenv("TAGENT_TEST", "%p", 1);
    assert_true(destination_expand("/a/%p-%n-%n{3}-%{TAGENT_TEST}-%%n-50%", 42, 7, &path, &error));
    assert_string_equal(path.bytes, "/a/42-7-1-%p-%n-50%");
    assert_false(destination_expand("%n{0}", 1, 1, &path, &error));
    assert_false(destination_expand("%{OPEN", 1, 1, &path, &error));
    assert_false(destination_uses("%%n", "n"));
    buffer_free(&path);
}

static void assert_content(const char *path, const char *expected) {
    struct buffer content = {0};
    struct error error;
    assert_true(file_read(path, 100, &content, &error));
    assert_string_equal(buffer_string(&content), expected);
    buffer_free(&content);
}

TEST(a_file_is_replaced_whole_or_not_at_all) {
    char folder[] = "/tmp/tagent-test-XXXXXX";
    char file[64];
    char link[64];
    struct error error;
    assert_non_null(mkdtemp(folder));
    snprintf(file, sizeof file, "%s/out", folder);
    snprintf(link, sizeof link, "%s/link", folder);
    assert_true(destination_write(file, text_of("old"), &error));
    assert_int_equal(chmod(file, 0600) | symlink(file, link), 0);

    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, usual.rlim_max});
    bool written = destination_write(file, text_of("too long"), &error);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_false(written);
    assert_content(file, "old");

    struct stat status;
    assert_true(destination_write(link, text_of("new"), &error));
    assert_content(file, "new");
    assert_int_equal(stat(file, &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
    assert_int_equal(unlink(link) | unlink(file), 0);
    assert_int_equal(rmdir(folder), 0); /* no temporary file is left */
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(placeholders_expand),
        cmocka_unit_test(a_file_is_replaced_whole_or_not_at_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
