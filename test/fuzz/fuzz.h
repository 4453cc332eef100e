/*
 * What a fuzz target provides. Each *_fuzz.c is linked with libfuzzer.c for `make fuzz`, and with seeded.c for
 * `make test`. A broken property aborts.
 */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/array.h"
#include "base/error.h"
#include "base/text.h"

/* Calls `add` with each sound input to start from. */
void fuzz_seeds(void (*add)(struct text seed));

/* Whether the parser accepted the input. */
bool fuzz_one(struct text input);

#define TEXT(literal) ((struct text){literal, sizeof(literal) - 1})

#define REQUIRE(property)                                                                                              \
    ((property) ? (void)0 : (fprintf(stderr, "%s:%d: not true: %s\n", __FILE__, __LINE__, #property), abort()))

/* A refusal names its cause, on one line. Always false. */
static inline bool refused(const struct error *error) {
    REQUIRE(error->status != STATUS_OK && error->message[0] != '\0' && !strchr(error->message, '\n'));
    return false;
}

static inline bool lies_inside(struct text part, struct text whole) {
    return part.length == 0 || (part.bytes >= whole.bytes && part.bytes + part.length <= whole.bytes + whole.length);
}

/* A descriptor at the start of this content. */
static inline int file_of(struct text content) {
    int fd = memfd_create("fuzz", 0);
    REQUIRE(pwrite(fd, content.bytes, content.length, 0) == (ssize_t)content.length);
    return fd;
}
