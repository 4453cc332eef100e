/*
 * An index from addresses to the functions of one ELF image. It takes 17 bytes a function and is built in one pass,
 * without sorting. Names stay where they are until one is asked for. A zeroed table is empty. Any bytes are safe input.
 * Not the handler.
 */
#pragma once

#include "native/elf_dynamic.h"
#include "native/elf_file.h"

/* Of a larger table the rest is ignored, and so is code beyond an image's first 4 GB. */
#define SYMBOL_TABLE_MAX_SYMBOLS (4U << 20)

struct symbol {
    uint32_t address;
    uint32_t size;
    uint32_t name;
    uint32_t next; /* in its bucket: an index plus one */
};

struct symbol_table {
    struct elf_source source; /* borrowed: it must stay readable for names */
    struct elf_range strings;
    ARRAY(struct symbol) symbols;
    uint32_t *buckets; /* by start address */
    uint32_t bucket_count;
    unsigned bucket_shift;
};

/* Both are false, and leave an empty table, when they find no function. */
bool symbol_table_from_symtab(struct symbol_table *table, const struct elf_file *file);
bool symbol_table_from_dynamic(struct symbol_table *table, const struct elf_source *image,
                               const struct elf_dynamic *dynamic);

/* The function that covers a virtual address, or NULL. */
const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address);

/* Replaces `name` with the plainest of the names that the function has, as malloc for __libc_malloc. */
bool symbol_table_name(const struct symbol_table *table, const struct symbol *symbol, struct buffer *name);

void symbol_table_free(struct symbol_table *table);
