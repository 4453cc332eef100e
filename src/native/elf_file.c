#include "native/elf_file.h"

#include <string.h>

#define MAX_NOTES 32

static uint64_t padded(uint64_t size) {
    return (size + 3) & ~UINT64_C(3);
}

bool elf_file_parse(struct elf_file *file, struct elf_source source) {
    *file = (struct elf_file){.source = source};
    Elf64_Ehdr header;
    if (!elf_read(&source, 0, &header, sizeof header) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB ||
        header.e_shentsize != sizeof(Elf64_Shdr))
        return false;
    file->sections = elf_copy(&source, (struct elf_range){header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr)});
    if (!file->sections)
        return false;
    file->section_count = header.e_shnum;
    if (header.e_shstrndx < header.e_shnum)
        file->section_names = elf_section_range(&file->sections[header.e_shstrndx]);
    return true;
}

const Elf64_Shdr *elf_file_section(const struct elf_file *file, uint32_t type) {
    for (size_t i = 0; i < file->section_count; i++)
        if (file->sections[i].sh_type == type)
            return &file->sections[i];
    return NULL;
}

struct build_id elf_notes_build_id(const struct elf_source *source, struct elf_range notes) {
    struct {
        Elf64_Nhdr header;
        char owner[4];
    } note;
    struct build_id id = {0};
    uint64_t at = 0;
    for (int i = 0; i < MAX_NOTES && at + sizeof note <= notes.size; i++) {
        if (!elf_read(source, notes.offset + at, &note, sizeof note))
            break;
        if (note.header.n_type == NT_GNU_BUILD_ID && note.header.n_namesz == sizeof note.owner &&
            memcmp(note.owner, ELF_NOTE_GNU, sizeof note.owner) == 0 && note.header.n_descsz <= sizeof id.bytes &&
            elf_read(source, notes.offset + at + sizeof note, id.bytes, note.header.n_descsz)) {
            id.length = (uint8_t)note.header.n_descsz;
            break;
        }
        at += sizeof note.header + padded(note.header.n_namesz) + padded(note.header.n_descsz);
    }
    return id;
}

struct build_id elf_file_build_id(const struct elf_file *file) {
    struct build_id id = {0};
    for (size_t i = 0; i < file->section_count && id.length == 0; i++)
        if (file->sections[i].sh_type == SHT_NOTE)
            id = elf_notes_build_id(&file->source, elf_section_range(&file->sections[i]));
    return id;
}

bool elf_file_debuglink(const struct elf_file *file, struct buffer *name, uint32_t *crc) {
    for (size_t i = 0; i < file->section_count; i++) {
        const Elf64_Shdr *section = &file->sections[i];
        if (section->sh_type != SHT_PROGBITS || (section->sh_flags & SHF_ALLOC) ||
            !elf_read_string(&file->source, file->section_names, section->sh_name, name) ||
            strcmp(name->bytes, ".gnu_debuglink") != 0)
            continue;
        return elf_read_string(&file->source, elf_section_range(section), 0, name) && !strchr(name->bytes, '/') &&
               elf_read(&file->source, section->sh_offset + padded(name->length + 1), crc, sizeof *crc);
    }
    return false;
}
