#include "native/elf_dynamic.h"

#include <elf.h>

#include "base/array.h"

#define MAX_ENTRIES 1024
#define MAX_CHAIN 4096

/* glibc adds the load address to these entries where it can write them. musl never does, nor anyone in the vDSO. */
static uint64_t offset_in(const struct elf_source *image, uint64_t pointer) {
    return image->kind == ELF_LOADED && pointer >= image->base ? pointer - image->base : pointer;
}

/* The table states no count. The last symbol ends the chain that starts last. */
static uint64_t count_by_gnu_hash(const struct elf_source *image, uint64_t table) {
    struct {
        uint32_t buckets;
        uint32_t first_symbol;
        uint32_t filter_words;
        uint32_t filter_shift;
    } header;
    if (!elf_read(image, table, &header, sizeof header))
        return 0;
    struct elf_range buckets = {table + sizeof header + header.filter_words * sizeof(uint64_t),
                                header.buckets * sizeof(uint32_t)};
    uint32_t *starts = elf_copy(image, buckets);
    uint64_t last = 0;
    for (size_t i = 0; starts && i < header.buckets; i++)
        last = MAX(last, starts[i]);
    free(starts);
    if (last < header.first_symbol)
        return header.first_symbol;
    uint64_t chains = buckets.offset + buckets.size;
    for (uint64_t symbol = last; symbol < last + MAX_CHAIN; symbol++) {
        uint32_t hash;
        if (!elf_read(image, chains + (symbol - header.first_symbol) * sizeof hash, &hash, sizeof hash))
            break;
        if (hash & 1)
            return symbol + 1;
    }
    return 0;
}

struct elf_dynamic elf_dynamic_parse(const struct elf_source *image, struct elf_range segment) {
    uint64_t values[DT_NUM] = {0};
    uint64_t gnu_hash = 0;
    uint64_t relative_size = 0;
    for (size_t i = 0; i < MIN(segment.size / sizeof(Elf64_Dyn), MAX_ENTRIES); i++) {
        Elf64_Dyn entry;
        if (!elf_read(image, segment.offset + i * sizeof entry, &entry, sizeof entry) || entry.d_tag == DT_NULL)
            break;
        if (entry.d_tag > 0 && entry.d_tag < DT_NUM)
            values[entry.d_tag] = entry.d_un.d_val;
        else if (entry.d_tag == DT_GNU_HASH)
            gnu_hash = entry.d_un.d_ptr;
        else if (entry.d_tag == DT_RELACOUNT)
            relative_size = entry.d_un.d_val * sizeof(Elf64_Rela);
    }
    uint64_t count = 0;
    uint32_t hash_header[2];
    if (values[DT_HASH] && elf_read(image, offset_in(image, values[DT_HASH]), hash_header, sizeof hash_header))
        count = hash_header[1];
    else if (gnu_hash)
        count = count_by_gnu_hash(image, offset_in(image, gnu_hash));
    /* Relative relocations come first, are the great majority, and name nothing. */
    relative_size = MIN(relative_size, values[DT_RELASZ]);
    return (struct elf_dynamic){
        .symbols = {offset_in(image, values[DT_SYMTAB]), count * sizeof(Elf64_Sym)},
        .strings = {offset_in(image, values[DT_STRTAB]), values[DT_STRSZ]},
        .plt_relocations = {offset_in(image, values[DT_JMPREL]), values[DT_PLTRELSZ]},
        .relocations = {offset_in(image, values[DT_RELA]) + relative_size, values[DT_RELASZ] - relative_size},
    };
}

/* 0, the null symbol, when no relocation fills the slot. */
static uint64_t symbol_of_slot(const struct elf_source *image, struct elf_range table, uint64_t slot) {
    Elf64_Rela *relocations = elf_copy(image, table);
    uint64_t symbol = 0;
    for (size_t i = 0; relocations && symbol == 0 && i < table.size / sizeof *relocations; i++)
        if (relocations[i].r_offset == slot)
            symbol = ELF64_R_SYM(relocations[i].r_info);
    free(relocations);
    return symbol;
}

bool elf_dynamic_import(const struct elf_source *image, const struct elf_dynamic *dynamic, uint64_t slot,
                        struct buffer *name) {
    uint64_t index = symbol_of_slot(image, dynamic->plt_relocations, slot);
    if (index == 0)
        index = symbol_of_slot(image, dynamic->relocations, slot);
    Elf64_Sym symbol;
    return index != 0 && elf_read(image, dynamic->symbols.offset + index * sizeof symbol, &symbol, sizeof symbol) &&
           elf_read_string(image, dynamic->strings, symbol.st_name, name);
}
