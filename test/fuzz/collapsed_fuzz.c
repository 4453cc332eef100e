/* Collapsed files, and every format written from them. */
#include "profiles.h"

#include "input/collapsed_reader.h"

void fuzz_seeds(void (*add)(struct text)) {
    add(TEXT("[main tid=1];java/lang/Thread.run_[0];a/B$$Lambda$7/0x00007f12.call([IJ)V_[j] 3\n[tid=2];[unknown] 1\n"));
    add(TEXT("\xef\xbb\xbf[a\\x3bb\\u2028 é];libc.so.6`std::map<int, int>::at(int);f_[k] 12\r\n\r\nx.y;z 40000000000"));
    add(TEXT("# a comment\nmain;load 10.5 30.25\nmain;parse 20 5\n"));
}

static struct profile *read_profile(struct text content) {
    struct profile *profile = profile_new(SIZE_MAX);
    struct collapsed_reader *reader = collapsed_reader_new(profile);
    FILE *file = fdopen(file_of(content), "r");
    struct error error;
    bool ok = collapsed_reader_read(reader, file, "file", &error) || refused(&error);
    fclose(file);
    collapsed_reader_free(reader);
    if (ok)
        return profile;
    profile_free(profile);
    return NULL;
}

static uint64_t total(const struct profile *profile) {
    uint64_t sum = 0;
    for (size_t i = 0; i < profile->tally_sums.count; i++)
        REQUIRE(!__builtin_add_overflow(sum, profile->tally_sums.items[i].count, &sum));
    return sum;
}

bool fuzz_one(struct text input) {
    struct profile *profile = read_profile(input);
    if (!profile)
        return false;
    struct buffer written = {0};
    REQUIRE(render(profile, "threads", &written));
    struct profile *again = read_profile(text_of_buffer(&written));
    REQUIRE(again);
    uint64_t lost_decimals = profile_count_unit(&profile->info) / profile_count_unit(&again->info);
    REQUIRE(total(again) * lost_decimals == total(profile));
    render_somehow(profile, input.length);
    buffer_free(&written);
    profile_free(again);
    profile_free(profile);
    return true;
}
