/* One loaded library, or the program, or the vDSO, and the names of its functions. Collector thread only. */
#pragma once

#include <link.h>

#include "native/symbol_table.h"

struct library {
    uintptr_t start; /* of all its segments */
    uintptr_t end;
    uintptr_t code_start;
    uintptr_t code_end;
    struct elf_source image;
    struct elf_range head;         /* the start of the first segment, if that is also the start of the file */
    struct elf_range unwind_index; /* .eh_frame_hdr */
    uint64_t unwind_index_in_file;
    struct elf_range dynamic_segment;
    struct build_id build_id;
    uint64_t fingerprint; /* tells it from another library that is loaded in its place */
    char *path;
    char *name;

    /* Filled when the first address is looked up. */
    bool symbols_loaded;
    struct elf_dynamic dynamic;
    struct symbol_table symbols;
    struct elf_source symbol_file; /* open only while its names are too many to keep in `names` */
    uint64_t symbol_file_changed;
    char *names;
};

/* Only within dl_iterate_phdr. False for one without code, or when memory ran out. */
bool library_init(struct library *library, const struct dl_phdr_info *info);
void library_free(struct library *library);

/* Where the function that holds `pc` starts, or 0 when no symbol covers it. */
uintptr_t library_function_start(struct library *library, uintptr_t pc);

/* Replaces `name` with the symbol of that function, still mangled. For a PLT stub it is the stub's target. */
bool library_function_name(struct library *library, uintptr_t pc, struct buffer *name, bool *is_plt_stub);
