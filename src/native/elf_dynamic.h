/*
 * What the dynamic segment of a loaded image tells: it is there even when the file is stripped or gone. Offsets in
 * `image` are virtual addresses. Any bytes are safe input. Not the handler.
 */
#pragma once

#include "native/elf_source.h"

/* A table that the image lacks is empty. */
struct elf_dynamic {
    struct elf_range symbols;
    struct elf_range strings;
    struct elf_range plt_relocations;
    struct elf_range relocations;
};

struct elf_dynamic elf_dynamic_parse(const struct elf_source *image, struct elf_range segment);

/* The name of the function whose address the dynamic linker puts into `slot` of the global offset table. */
bool elf_dynamic_import(const struct elf_source *image, const struct elf_dynamic *dynamic, uint64_t slot,
                        struct buffer *name);
