/* The parts of a recording's life that need no JVM: file names, checks of commands, and states. */
#include <unistd.h>

#include "agent/checks.h"
#include "agent/commands.h"
#include "agent/schedule.h"
#include "base/log.h"
#include "unit.h"

static struct options parsed(const char *text) {
    struct options options;
    struct error error;
    assert_true(options_parse(&options, text, &error));
    return options;
}

static void assert_next_name(bool is_named, struct buffer *path, const char *ending) {
    assert_true(is_named);
    assert_string_equal(strrchr(buffer_string(path), '/') + 1, ending);
    buffer_free(path);
}

TEST(a_dump_takes_no_number_from_the_loop) {
    struct options loop = parsed("start,loop=1s,file=build/part-%n.txt");
    struct options dump = parsed("dump,file=build/dump-%n.txt");
    struct files files = {0};
    struct buffer path = {0};
    struct error error;
    assert_next_name(files_name(&loop, files.next_number, &path, &error), &path, "part-0.txt");
    files_advance(&files, &loop);
    files.next_in_loop = files.next_number;
    assert_next_name(files_name(&dump, files.next_number, &path, &error), &path, "dump-1.txt");
    files_advance(&files, &dump);
    assert_next_name(files_name(&loop, files.next_in_loop, &path, &error), &path, "part-1.txt");
    files_advance_loop(&files, &loop);
    files_advance_loop(&files, &loop);
    assert_next_name(files_name(&dump, files.next_number, &path, &error), &path, "dump-3.txt");
    options_free(&loop);
    options_free(&dump);
}

/* The events that `command` writes of a recording, the main one first, then the messages. */
static void assert_picked(const char *recorded_text, const char *command_text, const char *expected) {
    struct options recorded = parsed(recorded_text);
    struct options command = parsed(command_text);
    struct buffer found = {0};
    struct buffer messages = {0};
    log_divert(&(struct log_target){STDERR_FILENO, LOG_INFO}, &messages);
    check_picked_events(&command, &recorded.events);
    log_divert(NULL, NULL);
    for (int i = 0; i < EVENT_COUNT; i++) {
        enum event event = (command.events.main + i) % EVENT_COUNT;
        if (command.events.of[event].is_on)
            buffer_printf(&found, "%s ", command.events.of[event].variant);
    }
    buffer_append_string(&found, strstr(buffer_string(&messages), "was not recorded") ? "warned" : "silent");
    assert_string_equal(buffer_string(&found), expected);
    buffer_free(&found);
    buffer_free(&messages);
    options_free(&recorded);
    options_free(&command);
}

TEST(a_command_picks_among_the_recorded_events) {
    assert_picked("start,event=ctimer,wall", "dump,event=wall", "wall silent");
    assert_picked("start,event=ctimer,wall", "dump,event=wall\\,cpu", "wall ctimer silent");
    assert_picked("start,event=ctimer", "dump,event=wall\\,cpu", "ctimer warned");
    assert_picked("start,event=ctimer", "stop,event=wall", "ctimer warned");
}

static void assert_refused(struct recording *recording, const char *text, enum status status, const char *cause) {
    struct options command = parsed(text);
    struct error error;
    bool starts = command.action == ACTION_START || command.action == ACTION_RESUME;
    enum recording_state before = recording->state;
    assert_false(starts ? recording_start(recording, &command, &error)
                        : dump_recording(recording, &command, NULL, &error));
    assert_int_equal(error.status, status);
    assert_non_null(strstr(error.message, cause));
    assert_int_equal(recording->state, before);
    options_free(&command);
}

TEST(a_refused_command_leaves_the_state_as_it_was) {
    struct options recorded = parsed("start,filter=job*,file=build/out.collapsed");
    struct recording recording = {0};
    assert_refused(&recording, "dump", STATUS_WRONG_STATE, "nothing is recorded");
    assert_refused(&recording, "start,loop=1s,file=build/same.txt", STATUS_BAD_OPTION, "loop needs");
    recording = (struct recording){.state = RECORDING_RUNNING, .options = &recorded};
    assert_refused(&recording, "start", STATUS_WRONG_STATE, "already running");
    assert_refused(&recording, "stop,filter=other", STATUS_BAD_OPTION, "filter is for start");
    assert_refused(&recording, "stop,file=build/no/such/folder.txt", STATUS_BAD_FILE, "no/such");
    recording.state = RECORDING_SAVED;
    assert_refused(&recording, "stop", STATUS_WRONG_STATE, "no recording is running");
    assert_refused(&recording, "resume,event=wall", STATUS_BAD_OPTION, "cannot change the main event");
    options_free(&recorded);
}

TEST(only_a_running_recording_is_ever_due) {
    struct recording recording = {.state = RECORDING_RUNNING, .stop_due = 20, .rotation_due = 10};
    assert_int_equal(recording_next_due(&recording), 10);
    recording.state = RECORDING_UNSAVED;
    assert_int_equal(recording_next_due(&recording), NEVER);
}

TEST(list_names_every_variant_of_the_table) {
    struct options list = parsed("list");
    struct buffer answer = {0};
    struct error error;
    assert_true(question_answer(&(struct recording){0}, &list, &answer, &error));
    for (enum event event = 0; event < EVENT_COUNT; event++)
        for (const struct event_variant *variant = event_types[event].variants; variant->name; variant++)
            assert_non_null(strstr(buffer_string(&answer), variant->help));
    buffer_free(&answer);
    options_free(&list);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_dump_takes_no_number_from_the_loop),
        cmocka_unit_test(a_command_picks_among_the_recorded_events),
        cmocka_unit_test(a_refused_command_leaves_the_state_as_it_was),
        cmocka_unit_test(only_a_running_recording_is_ever_due),
        cmocka_unit_test(list_names_every_variant_of_the_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
