/* Runs a target on seeded changes of its seeds, with any compiler. The argument is the number of inputs. */
#include "base/log.h"
#include "fuzz.h"

#include "../unit/unit.h"
#include "base/interner.h"

static struct interner seeds;
static uint64_t generator = 1;

static void keep_seed(struct text seed) {
    REQUIRE(fuzz_one(seed));
    REQUIRE(interner_add(&seeds, seed.bytes, seed.length) != NO_ID);
}

static size_t up_to(size_t most) {
    return random_below(&generator, (uint32_t)most + 1);
}

static struct text any_seed(void) {
    return interner_text(&seeds, (uint32_t)up_to(interner_count(&seeds) - 1));
}

/* Overwrites, inserts or removes a few bytes. Binary formats survive only the first, so it is the most common. */
static void change(struct buffer *input) {
    char noise[8];
    memset(noise, up_to(3) ? (int)up_to(255) : 0xff, sizeof noise);
    struct text other = any_seed();
    other = text_from(other, up_to(other.length));
    struct text piece = up_to(1) ? (struct text){noise, up_to(3) ? 1 : sizeof noise}
                                 : (struct text){other.bytes, up_to(MIN(other.length, 24))};
    size_t at = up_to(input->length);
    size_t removed = up_to(2) ? piece.length : up_to(1) * up_to(16);
    removed = MIN(removed, input->length - at);
    struct buffer changed = {0};
    buffer_append(&changed, input->bytes, at);
    buffer_append(&changed, piece.bytes, piece.length);
    buffer_append(&changed, input->bytes + at + removed, input->length - at - removed);
    buffer_free(input);
    *input = changed;
}

static bool run_changed_seed(void) {
    struct text seed = any_seed();
    struct buffer input = {0};
    buffer_append(&input, seed.bytes, up_to(15) ? seed.length : up_to(seed.length));
    for (size_t left = 1 + up_to(3); left > 0; left--)
        change(&input);
    char *exact = malloc(input.length); /* so that the sanitizer sees a read past the end */
    REQUIRE(exact);
    memcpy(exact, input.bytes, input.length);
    bool accepted = fuzz_one((struct text){exact, input.length});
    free(exact);
    buffer_free(&input);
    return accepted;
}

int main(int count, char **arguments) {
    REQUIRE(count == 2);
    long rounds = strtol(arguments[1], NULL, 10);
    log_use((struct log_target){STDERR_FILENO, LOG_NONE});
    fuzz_seeds(keep_seed);
    long accepted = 0;
    for (long round = 0; round < rounds; round++)
        accepted += run_changed_seed();
    printf("%s: %ld of %ld inputs accepted\n", arguments[0], accepted, rounds);
    REQUIRE(accepted > rounds / 100 && accepted < rounds - rounds / 100);
    return 0;
}
