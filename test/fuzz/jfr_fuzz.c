/* JFR files as `tagent report` reads them, and every format written from them. */
#include "profiles.h"

#include "output/jfr/chunk.h"
#include "output/jfr/reader.h"

/* The reader skips the metadata, which is most of a small file. Its shortest form keeps changes where they matter. */
static void append_without_metadata(struct buffer *out, struct text file) {
    struct cursor cursor = {(const uint8_t *)file.bytes + CHUNK_HEADER_SIZE, (const uint8_t *)file.bytes + file.length,
                            false};
    struct text rest = text_from(file, CHUNK_HEADER_SIZE + cursor_number(&cursor));
    buffer_append(out, file.bytes, CHUNK_HEADER_SIZE);
    buffer_append(out, "\2\0", 2);
    buffer_append(out, rest.bytes, rest.length);
}

void fuzz_seeds(void (*add)(struct text)) {
    struct buffer file = {0};
    struct buffer chunks = {0};
    for (int i = 0; i < 2; i++) {
        struct profile *profile = sample_profile(TEXT("GET /é"));
        if (i == 1) {
            struct sample sample = {{1, 1, EVENT_WALL, STATE_SLEEPING}, profile->info.start, 50, 5000};
            event_set_add(&profile->info.events, EVENT_WALL, "wall", 100);
            profile->info.counters[0] = 9;
            profile_add_sample(profile, &sample);
        }
        REQUIRE(render(profile, i == 0 ? "jfr" : "jfr,jmc,group=order", &file));
        append_without_metadata(&chunks, text_of_buffer(&file));
        add(text_of_buffer(&chunks));
        profile_free(profile);
    }
    buffer_free(&file);
    buffer_free(&chunks);
}

bool fuzz_one(struct text input) {
    struct profile *profile = profile_new(SIZE_MAX);
    struct recordings recordings = {0};
    struct error error;
    int fd = file_of(input);
    bool accepted = jfr_read_with_info(fd, input.length, profile, &recordings, &error) || refused(&error);
    close(fd);
    /* Most changes keep the length, so the content picks the format. */
    size_t choice = 0;
    for (size_t i = 0; i < input.length; i++)
        choice += (uint8_t)input.bytes[i];
    if (accepted)
        render_somehow(profile, choice);
    profile_free(profile);
    recordings_free(&recordings);
    return accepted;
}
