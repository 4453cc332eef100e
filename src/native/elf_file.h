/* The sections and notes of a 64-bit little-endian ELF file. Any bytes are safe input. Not the handler. */
#pragma once

#include <elf.h>

#include "base/array.h"
#include "native/elf_source.h"

struct elf_file {
    struct elf_source source; /* borrowed */
    Elf64_Shdr *sections;     /* its owner frees them */
    size_t section_count;
    struct elf_range section_names;
};

struct build_id {
    uint8_t length; /* 0 when there is none */
    uint8_t bytes[63];
};

/* False when it is no such file, or has no sections. */
bool elf_file_parse(struct elf_file *file, struct elf_source source);

/* The first of a type, or NULL. */
const Elf64_Shdr *elf_file_section(const struct elf_file *file, uint32_t type);

static inline struct elf_range elf_section_range(const Elf64_Shdr *section) {
    return (struct elf_range){section->sh_offset, section->sh_size};
}

struct build_id elf_file_build_id(const struct elf_file *file);

/* From the notes of one section or segment. */
struct build_id elf_notes_build_id(const struct elf_source *source, struct elf_range notes);

/* The name and the CRC-32 of the separate debug file. */
bool elf_file_debuglink(const struct elf_file *file, struct buffer *name, uint32_t *crc);
