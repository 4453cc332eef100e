#include <inttypes.h>
#include <sched.h>
#include <stdio.h>

#include "threads/name_history.h"
#include "unit.h"

static struct name_history history;
static struct thread_slot slot;
static atomic_bool done;

static void rename_to(uint64_t number) {
    char text[32];
    int length = snprintf(text, sizeof text, "task %" PRIu64, number);
    name_history_rename(&history, &slot, (struct raw_name){text, (uint32_t)length, ENCODING_UTF8}, ORIGIN_JAVA,
                        (int64_t)number);
}

/* What the handler does. */
static uint64_t sample(void) {
    return atomic_fetch_or(&slot.name_word, NAME_SAMPLED) >> 1;
}

static int set_up(void **state) {
    (void)state;
    slot = (struct thread_slot){0};
    name_history_init(&history);
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    name_history_free(&history);
    return 0;
}

static void assert_recalled(uint64_t generation) {
    char expected[32];
    snprintf(expected, sizeof expected, "task %" PRIu64, generation);
    struct recalled_name name = {0};
    assert_true(name_history_recall(&history, generation, &name));
    assert_string_equal(buffer_string(&name.text), expected);
    assert_int_equal(name.start, generation);
    buffer_free(&name.text);
}

static void *rename_without_end(void *unused) {
    for (uint64_t number = 2; !done; number++) {
        rename_to(number);
        if (number % 256 == 0)
            sched_yield();
    }
    return unused;
}

TEST(each_sample_gets_the_text_of_its_generation_during_a_rename_storm) {
    rename_to(1);
    pthread_t renamer;
    assert_int_equal(pthread_create(&renamer, NULL, rename_without_end, NULL), 0);
    for (uint64_t last = 0; last < 100000;) {
        uint64_t generations[8];
        for (size_t i = 0; i < COUNT_OF(generations); i++)
            last = generations[i] = sample();
        sched_yield();
        for (size_t i = 0; i < COUNT_OF(generations); i++)
            assert_recalled(generations[i]);
    }
    done = true;
    pthread_join(renamer, NULL);
}

TEST(only_sampled_names_are_kept) {
    for (uint64_t number = 1; number <= 1000; number++) {
        rename_to(number);
        if (number == 500)
            sample();
    }
    assert_int_equal(STAILQ_FIRST(&history.retired)->generation, 500);
    assert_null(STAILQ_NEXT(STAILQ_FIRST(&history.retired), link));
    assert_int_equal(name_history_end_of(&history, 500), 501);
    assert_false(name_history_recall(&history, 499, &(struct recalled_name){0}));
    assert_recalled(500);
}

TEST(a_first_name_does_not_undo_a_rename) {
    rename_to(1);
    name_history_begin(&history, &slot, (struct raw_name){"o\0l\0d", 6, ENCODING_UTF16}, 0);
    assert_recalled(sample());
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(each_sample_gets_the_text_of_its_generation_during_a_rename_storm, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(only_sampled_names_are_kept, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_first_name_does_not_undo_a_rename, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
