#include "native/symbol_table.h"

#include <string.h>

#define SYMBOLS_PER_BUCKET 4
#define SYMBOLS_PER_READ 1024
#define MAX_ALIASES 16

/* 0 for what is no function. Assembly often states no type or size: it reaches to the next symbol of its section. */
static uint64_t function_size(const Elf64_Sym *symbol, const struct elf_file *file) {
    unsigned type = ELF64_ST_TYPE(symbol->st_info);
    bool is_function = type == STT_FUNC || type == STT_GNU_IFUNC;
    if (symbol->st_shndx == SHN_UNDEF || symbol->st_name == 0)
        return 0;
    if (is_function && symbol->st_size > 0)
        return symbol->st_size;
    bool is_entry = type == STT_NOTYPE && ELF64_ST_BIND(symbol->st_info) != STB_LOCAL;
    if (!(is_function || is_entry) || !file || symbol->st_shndx >= file->section_count)
        return 0;
    const Elf64_Shdr *section = &file->sections[symbol->st_shndx];
    uint64_t into = symbol->st_value - section->sh_addr;
    if (!(section->sh_flags & SHF_EXECINSTR) || into >= section->sh_size)
        return 0;
    return symbol->st_size > 0 ? symbol->st_size : section->sh_size - into;
}

static bool read_functions(struct symbol_table *table, struct elf_range entries, const struct elf_file *file) {
    size_t total = MIN(entries.size / sizeof(Elf64_Sym), SYMBOL_TABLE_MAX_SYMBOLS);
    Elf64_Sym *part = malloc(SYMBOLS_PER_READ * sizeof *part);
    bool ok = part && elf_source_holds(&table->source, entries) && ARRAY_RESERVE(&table->symbols, total);
    for (size_t done = 0; ok && done < total; done += SYMBOLS_PER_READ) {
        size_t count = MIN(SYMBOLS_PER_READ, total - done);
        ok = elf_read(&table->source, entries.offset + done * sizeof *part, part, count * sizeof *part);
        for (size_t i = 0; ok && i < count; i++) {
            uint64_t size = function_size(&part[i], file);
            if (size > 0 && size <= UINT32_MAX && part[i].st_value <= UINT32_MAX)
                table->symbols.items[table->symbols.count++] =
                    (struct symbol){(uint32_t)part[i].st_value, (uint32_t)size, part[i].st_name, 0};
        }
    }
    free(part);
    return ok && table->symbols.count > 0;
}

static bool fill_buckets(struct symbol_table *table) {
    uint64_t highest = 0;
    for (size_t i = 0; i < table->symbols.count; i++)
        highest = MAX(highest, table->symbols.items[i].address);
    while (highest >> table->bucket_shift > table->symbols.count / SYMBOLS_PER_BUCKET)
        table->bucket_shift++;
    table->bucket_count = (uint32_t)(highest >> table->bucket_shift) + 1;
    table->buckets = calloc(table->bucket_count, sizeof *table->buckets);
    if (!table->buckets)
        return false;
    for (uint32_t i = 0; i < table->symbols.count; i++) {
        uint32_t *bucket = &table->buckets[(uint64_t)table->symbols.items[i].address >> table->bucket_shift];
        table->symbols.items[i].next = *bucket;
        *bucket = i + 1;
    }
    return true;
}

static bool build(struct symbol_table *table, struct elf_range entries, const struct elf_file *file) {
    bool has_functions = elf_source_holds(&table->source, table->strings) && read_functions(table, entries, file);
    if (has_functions && fill_buckets(table))
        return true;
    symbol_table_free(table);
    return false;
}

bool symbol_table_from_symtab(struct symbol_table *table, const struct elf_file *file) {
    *table = (struct symbol_table){0};
    const Elf64_Shdr *symtab = elf_file_section(file, SHT_SYMTAB);
    if (!symtab || symtab->sh_link >= file->section_count)
        return false;
    table->source = file->source;
    table->strings = elf_section_range(&file->sections[symtab->sh_link]);
    return build(table, elf_section_range(symtab), file);
}

bool symbol_table_from_dynamic(struct symbol_table *table, const struct elf_source *image,
                               const struct elf_dynamic *dynamic) {
    *table = (struct symbol_table){.source = *image, .strings = dynamic->strings};
    return build(table, dynamic->symbols, NULL);
}

static const struct symbol *linked(const struct symbol_table *table, uint32_t link) {
    return link == 0 ? NULL : &table->symbols.items[link - 1];
}

const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address) {
    const struct symbol *nearest = NULL;
    for (uint64_t end = MIN((address >> table->bucket_shift) + 1, table->bucket_count); end > 0 && !nearest; end--)
        for (const struct symbol *each = linked(table, table->buckets[end - 1]); each; each = linked(table, each->next))
            if (each->address <= address && (!nearest || each->address > nearest->address))
                nearest = each;
    return nearest && address - nearest->address < nearest->size ? nearest : NULL;
}

static size_t obscurity(const struct buffer *name) {
    return strspn(name->bytes, "_") * 2 * ELF_MAX_STRING + name->length;
}

bool symbol_table_name(const struct symbol_table *table, const struct symbol *symbol, struct buffer *name) {
    LOCAL_BUFFER(alias);
    buffer_clear(name);
    int aliases = 0;
    /* symbol_table_find gives the first of its address, so the aliases follow it. */
    for (const struct symbol *each = symbol; each && aliases < MAX_ALIASES; each = linked(table, each->next)) {
        if (each->address != symbol->address)
            continue;
        aliases++;
        if (!elf_read_string(&table->source, table->strings, each->name, &alias))
            continue;
        alias.length = strcspn(alias.bytes, "@"); /* a version, as in memcpy@@GLIBC_2.14 */
        if (alias.length > 0 && (name->length == 0 || obscurity(&alias) < obscurity(name))) {
            buffer_clear(name);
            buffer_append(name, alias.bytes, alias.length);
        }
    }
    return name->length > 0;
}

void symbol_table_free(struct symbol_table *table) {
    ARRAY_FREE(&table->symbols);
    free(table->buckets);
    *table = (struct symbol_table){0};
}
