/* Runs a target under libFuzzer. The seeds go into the corpus, which is the first argument. */
#include "base/log.h"
#include "fuzz.h"

#include <limits.h>

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static const char *corpus;

static void write_seed(struct text seed) {
    static int number;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/seed-%d", corpus, number++);
    FILE *file = fopen(path, "w");
    if (!file)
        return; /* the argument is an input to run again */
    REQUIRE(fwrite(seed.bytes, 1, seed.length, file) == seed.length);
    REQUIRE(fclose(file) == 0);
}

int LLVMFuzzerInitialize(int *count, char ***arguments) {
    if (*count > 1) {
        corpus = (*arguments)[1];
        log_use((struct log_target){STDERR_FILENO, LOG_NONE});
        fuzz_seeds(write_seed);
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    fuzz_one((struct text){(const char *)bytes, size});
    return 0;
}
