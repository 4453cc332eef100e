/* Cases that a real JVM does not give on demand. FormatsTest checks the structure with a JSON parser. */
#include "output_fixture.h"

TEST(times_are_exact_and_count_from_the_oldest_thread) {
    struct profile *profile = new_profile();
    profile->info.epoch_offset = 1700000000 * NS_PER_S;
    uint32_t label = add_label(profile, TEXT("job"), 5, ORIGIN_JAVA);
    profile->threads.items[1].start = NS_PER_S - 100 * NS_PER_US;
    profile->threads.items[1].end = 2 * NS_PER_S + 20999;
    add_samples(profile, label, "A#f", 1);
    add_samples(profile, label, "A#f", 3);
    profile_add_span(profile, (struct span){label, true, true, NS_PER_S + 200 * NS_PER_US, 2 * NS_PER_S});
    const char *json = render(profile, "firefox");
    assert_contains(json, "\"startTime\":1700000000999.9,\"profilingStartTime\":0.1,\"profilingEndTime\":2000.1,");
    assert_contains(json, "\"registerTime\":0,\"unregisterTime\":1000.12,");
    assert_contains(json, "\"time\":[10.1,20.1],\"weight\":[1,3],\"threadCPUDelta\":[0,10000]");
    assert_contains(json, "\"startTime\":[0.3],\"endTime\":[1000.1]");
    profile_free(profile);
}

TEST(a_reused_tid_is_another_track) {
    struct profile *profile = new_profile();
    add_named(profile, "main", 5, "A#f", 1);
    struct label label = {.name = profile_add_text(profile, TEXT("DestroyJavaVM"))};
    label.thread = profile_add_thread(profile, (struct profile_thread){.tid = 5, .first_name = label.name});
    add_samples(profile, profile_add_label(profile, label), "A#f", 1);
    assert_contains(render(profile, "firefox"), "{\"name\":\"main\",\"tid\":5,");
    assert_contains(render(profile, "firefox"), "{\"name\":\"DestroyJavaVM\",\"tid\":\"5.1\",");
    assert_contains(render(profile, "firefox,include=nothing"), "{\"name\":\"No samples\",");
    profile_free(profile);
}

TEST(what_a_group_hides_is_not_in_the_file) {
    struct profile *profile = new_profile();
    add_label(profile, TEXT("login first-password"), 5, ORIGIN_JAVA);
    uint32_t label = add_label(profile, TEXT("login second-password"), 5, ORIGIN_JAVA);
    add_samples(profile, label, "A#f", 1);
    profile_add_span(profile, (struct span){label, true, false, NS_PER_S, 2 * NS_PER_S});
    assert_contains(render(profile, "firefox"), "first-password");
    assert_contains(render(profile, "firefox,group=login"), "{\"name\":\"login\",");
    assert_null(strstr(render(profile, "firefox,group=login"), "password"));
    profile_free(profile);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(times_are_exact_and_count_from_the_oldest_thread),
        cmocka_unit_test(a_reused_tid_is_another_track),
        cmocka_unit_test(what_a_group_hides_is_not_in_the_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
