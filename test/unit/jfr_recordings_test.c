#include "unit.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "input/jfr/reader.h"
#include "output/jfr/writer.h"

#define NOON (INT64_C(1800000000) * NS_PER_S)

/* Ten seconds with one sample in their middle, on a machine that had been up for `uptime`. */
static void merge_recording(struct jfr_reader *reader, int pid, const char *event, int64_t uptime,
                            int64_t epoch_start) {
    struct profile *profile = profile_new(1 << 20);
    profile->info = (struct profile_info){.pid = pid,
                                          .events.of[EVENT_CPU] = {true, event, 4 * NS_PER_MS},
                                          .jvm_start = uptime,
                                          .start = uptime,
                                          .end = uptime + 10 * NS_PER_S,
                                          .epoch_offset = epoch_start - uptime,
                                          .java_command = "App",
                                          .counters[COUNTER_DROPPED_RING_FULL] = 3};
    if (strcmp(event, "wall") == 0)
        profile->info.events = (struct event_set){EVENT_WALL, .of[EVENT_WALL] = {true, event, 4 * NS_PER_MS}};
    uint32_t frame = profile_add_marker(profile, MARKER_UNKNOWN);
    struct label label = {.thread = profile_add_thread(profile, (struct profile_thread){.tid = 1, .start = uptime}),
                          .name = profile_add_text(profile, text_of("task"))};
    struct tally_key key = {.label = profile_add_label(profile, label), .stack = profile_add_stack(profile, &frame, 1)};
    key.event = profile->info.events.main;
    profile_add_sample(profile, &(struct sample){key, uptime + 5 * NS_PER_S, 1, 4 * NS_PER_MS});

    struct options options;
    struct error error;
    struct buffer file = {0};
    int fd = memfd_create("jfr", 0);
    assert_true(options_parse(&options, "jfr", &error) && jfr_write(profile, &options, &file, &error));
    assert_true(file_write_all(fd, file.bytes, file.length));
    assert_true(jfr_reader_read(reader, fd, "test.jfr", &error));
    close(fd);
    buffer_free(&file);
    options_free(&options);
    profile_free(profile);
}

TEST(files_of_different_machines_share_one_clock_and_add_their_losses) {
    struct profile *merged = profile_new(1 << 20);
    struct jfr_reader *reader = jfr_reader_new(merged);
    const struct profile_info *info = &merged->info;
    merge_recording(reader, 7, "itimer", 2 * NS_PER_S, NOON);
    assert_int_equal(info->pid, 7);
    assert_int_equal(info->events.of[EVENT_CPU].interval, 4 * NS_PER_MS);
    assert_string_equal(info->events.of[EVENT_CPU].variant, "itimer");
    assert_string_equal(info->java_command, "App");

    merge_recording(reader, 7, "ctimer", 9000000 * NS_PER_S, NOON - 60 * NS_PER_S);
    assert_int_equal(info->pid, 0);
    assert_int_equal(info->start + info->epoch_offset, NOON - 60 * NS_PER_S);
    assert_int_equal(info->end + info->epoch_offset, NOON + 10 * NS_PER_S);
    assert_int_equal(merged->timeline.points.items[0].time + info->epoch_offset, NOON + 5 * NS_PER_S);
    assert_int_equal(merged->timeline.points.items[1].time + info->epoch_offset, NOON - 55 * NS_PER_S);
    assert_int_equal(info->counters[COUNTER_DROPPED_RING_FULL], 6);
    assert_false(info->events.of[EVENT_WALL].is_on);

    merge_recording(reader, 7, "wall", 2 * NS_PER_S, NOON); /* another recording of the first JVM */
    assert_int_equal(info->counters[COUNTER_DROPPED_RING_FULL], 9);
    assert_true(info->events.of[EVENT_WALL].is_on);
    assert_true(jfr_reader_finish(reader, &(struct error){0}));
    assert_int_equal(profile_duration(info), 20 * NS_PER_S);
    jfr_reader_free(reader);
    profile_free(merged);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_of_different_machines_share_one_clock_and_add_their_losses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
