/*
 * The bytes of an ELF image: in a buffer, in a file, or loaded in this process. Every read is checked and goes
 * through the kernel, so a file that shrinks gives a failed read and no fault. A source borrows what it reads. Not the
 * handler.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"

enum elf_source_kind {
    ELF_IN_BUFFER,
    ELF_IN_FILE,
    ELF_MAPPED, /* the file, mapped for this source alone */
    ELF_LOADED, /* offsets are the image's virtual addresses */
};

struct elf_source {
    enum elf_source_kind kind;
    int fd;
    uintptr_t base;
    uint64_t size;
};

struct elf_range {
    uint64_t offset;
    uint64_t size;
};

/* Longer names are cut. */
#define ELF_MAX_STRING 4096
#define ELF_MAX_COPY (64U << 20)

static inline struct elf_source elf_source_of_bytes(const void *bytes, size_t size) {
    return (struct elf_source){.kind = ELF_IN_BUFFER, .base = (uintptr_t)bytes, .size = size};
}

static inline bool elf_source_holds(const struct elf_source *source, struct elf_range range) {
    return range.offset <= source->size && range.size <= source->size - range.offset;
}

/* Only a regular file opens. The caller closes it. */
bool elf_source_open(struct elf_source *source, const char *path);

/* Leaves an empty source. */
void elf_source_close(struct elf_source *source);

bool elf_read(const struct elf_source *source, uint64_t offset, void *to, size_t size);

/* The caller frees the copy. NULL if it is empty, unreadable or larger than ELF_MAX_COPY. */
void *elf_copy(const struct elf_source *source, struct elf_range range);

/* Replaces `out` with the string that starts `index` bytes into a string table. False when it is empty. */
bool elf_read_string(const struct elf_source *source, struct elf_range table, uint64_t index, struct buffer *out);
