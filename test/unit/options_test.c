#include "base/array.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "options/options.h"
#include "unit.h"

static struct options parse(const char *text) {
    struct options options;
    struct error error;
    if (!options_parse(&options, text, &error))
        fail_msg("%s: %s", text, error.message);
    return options;
}

TEST(options_as_people_type_them) {
    struct options options =
        parse(" Start , EVENT:Cpu,,interval = 1.5 MS,File=C:a\\,b.HTML,threads=Yes,memlimit=64MB,\r\n");
    assert_int_equal(options.action, ACTION_START);
    assert_int_equal(options.event, EVENT_CPU);
    assert_int_equal(options.interval, 1500 * NS_PER_US);
    assert_string_equal(options.file, "C:a,b.HTML");
    assert_int_equal(options_format(&options), FORMAT_HTML);
    assert_true(options.threads);
    assert_int_equal(options.memlimit, 64 << 20);
    options_free(&options);
}

TEST(bare_numbers_mean_what_they_do_in_async_profiler) {
    struct options options = parse("flat,interval=1000000,timeout=30,loop=23:05,quiet");
    assert_int_equal(options.action, ACTION_DUMP);
    assert_int_equal(options.flat, 200);
    assert_int_equal(options.interval, NS_PER_MS);
    assert_int_equal(options.timeout.ns, 30 * NS_PER_S);
    assert_true(options.loop.is_time_of_day);
    assert_int_equal(options.loop.ns, NS_PER_S * (23 * 3600 + 5 * 60));
    assert_int_equal(options.loglevel, LOG_WARN);
    options_free(&options);
}

TEST(wall_takes_the_interval_only_when_it_has_no_time_of_its_own) {
    struct options alone = parse("start,wall,interval=5ms");
    struct options timed = parse("start,wall=50ms,interval=5ms");
    assert_int_equal(alone.interval, 5 * NS_PER_MS);
    assert_int_equal(timed.interval, 50 * NS_PER_MS);
    options_free(&alone);
    options_free(&timed);
}

TEST(resume_with_another_wall_interval_keeps_the_cpu_event) {
    struct options last = parse("start,event=cpu,interval=2ms,wall=20ms,file=a.jfr");
    struct options options = parse("resume,wall=40ms");
    struct error error;
    assert_true(options_resume(&options, &last, &error));
    assert_int_equal(options.event, EVENT_CPU);
    assert_int_equal(options.interval, 2 * NS_PER_MS);
    assert_int_equal(options.wall, 40 * NS_PER_MS);
    options_free(&options);
    options_free(&last);
}

TEST(errors_name_the_cause) {
    static const char *const cases[][2] = {
        {"start,intreval=1ms", "did you mean 'interval'"},
        {"start,zzzzzzzz", "'help' lists"},
        {"start,event=alloc", "event=alloc is unsupported"},
        {"start,cstack=fp", "'cstack' is unsupported"},
        {"start,interval=10", "a number without a unit is nanoseconds"},
        {"start,interval=-1ms", "expected a time"},
        {"start,jstackdepth=1.5", "expected a whole number"},
        {"start,timeout=24:00", "hh:mm:ss"},
        {"start,stop", "exclude each other"},
        {"collapsed,jfr", "exclude each other"},
        {"start=now", "takes no value"},
        {"start,file=", "file needs a value"},
        {"start,file=\"a.html\"", "leave out the quotes"},
        {"start,group='job-(.)'", "leave out the quotes"},
        {"start,event", "jcmd cuts"},
        {"start,a\nb", "'a?b'"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct options options;
        struct error error;
        assert_false(options_parse(&options, cases[i][0], &error));
        assert_int_equal(error.status, STATUS_BAD_OPTION);
        if (!strstr(error.message, cases[i][1]))
            fail_msg("%s: %s", cases[i][0], error.message);
    }
}

TEST(stop_inherits_what_it_does_not_give) {
    struct options start = parse("start,threads,simple,include=a,file=out.txt");
    struct options stop = parse("stop,simple=no,include=b");
    options_inherit(&stop, &start);
    assert_true(stop.threads && !stop.simple);
    assert_int_equal(stop.include.count, 1);
    assert_string_equal(stop.include.items[0], "b");
    assert_string_equal(stop.file, "out.txt");

    struct options other_format = parse("dump,flamegraph");
    options_inherit(&other_format, &start);
    assert_null(other_format.file);
    options_free(&other_format);
    options_free(&stop);
    options_free(&start);
}

TEST(resume_outlives_the_options_that_it_continues) {
    struct options start = parse("start,event=cpu,interval=1ms,filter=job*,timeout=5,file=out.txt");
    struct options resume = parse("resume,interval=2ms");
    struct error error;
    assert_true(options_resume(&resume, &start, &error));
    options_free(&start);
    assert_int_equal(resume.event, EVENT_CPU);
    assert_int_equal(resume.interval, 2 * NS_PER_MS);
    assert_false(option_time_is_set(resume.timeout));
    assert_string_equal(resume.filter.items[0], "job*");
    assert_string_equal(resume.file, "out.txt");
    options_free(&resume);
}

TEST(the_reference_page_has_the_table) {
    struct buffer tables = {0};
    struct buffer page = {0};
    struct error error;
    options_help(&tables, true);
    assert_true(file_read("docs/options.md", 1 << 20, &page, &error));
    if (!strstr(buffer_string(&page), buffer_string(&tables))) {
        file_write_all(2, tables.bytes, tables.length);
        fail_msg("docs/options.md must hold the tables above");
    }
    buffer_free(&tables);
    buffer_free(&page);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_as_people_type_them),
        cmocka_unit_test(bare_numbers_mean_what_they_do_in_async_profiler),
        cmocka_unit_test(wall_takes_the_interval_only_when_it_has_no_time_of_its_own),
        cmocka_unit_test(resume_with_another_wall_interval_keeps_the_cpu_event),
        cmocka_unit_test(errors_name_the_cause),
        cmocka_unit_test(stop_inherits_what_it_does_not_give),
        cmocka_unit_test(resume_outlives_the_options_that_it_continues),
        cmocka_unit_test(the_reference_page_has_the_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
