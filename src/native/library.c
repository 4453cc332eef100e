#include "native/library.h"

#include <limits.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "arch/arch.h"
#include "base/hash.h"
#include "base/log.h"
#include "native/debug_file.h"
#include "native/mapped_file.h"
#include "signal/safe_read.h"

#define MAX_SEGMENTS 64
#define COMPARED_BYTES 2048
#define MAX_KEPT_NAMES (64U << 10)

static void note_segment(struct library *library, const Elf64_Phdr *segment) {
    uintptr_t start = library->image.base + segment->p_vaddr;
    struct elf_range range = {segment->p_vaddr, segment->p_filesz};
    if (segment->p_type == PT_LOAD) {
        library->start = MIN(library->start, start);
        library->end = MAX(library->end, start + segment->p_memsz);
        library->image.size = library->end - library->image.base;
        if (segment->p_offset == 0)
            library->head = range;
        if (segment->p_flags & PF_X) {
            library->code_start = MIN(library->code_start, start);
            library->code_end = MAX(library->code_end, start + segment->p_memsz);
        }
    } else if (segment->p_type == PT_GNU_EH_FRAME) {
        library->unwind_index = range;
        library->unwind_index_in_file = segment->p_offset;
    } else if (segment->p_type == PT_DYNAMIC) {
        library->dynamic_segment = range;
    }
}

static bool set_names(struct library *library, const char *loaded_as) {
    char program[PATH_MAX] = "";
    const char *name = loaded_as;
    if (library->start == getauxval(AT_SYSINFO_EHDR)) {
        library->path = strdup("");
        name = "[vdso]";
    } else if (loaded_as[0] == '\0') {
        library->path = strdup("/proc/self/exe");
        name = readlink("/proc/self/exe", program, sizeof program - 1) > 0 ? program : "[program]";
    } else {
        library->path = strdup(loaded_as);
    }
    library->name = strdup(basename(name));
    return library->path && library->name;
}

bool library_init(struct library *library, const struct dl_phdr_info *info) {
    /* Even the program headers are pages of the file, which may have been truncated. */
    Elf64_Phdr segments[MAX_SEGMENTS];
    size_t count = MIN(info->dlpi_phnum, COUNT_OF(segments));
    if (!safe_read(segments, (uintptr_t)info->dlpi_phdr, count * sizeof *segments))
        return false;
    *library = (struct library){
        .start = UINTPTR_MAX, .code_start = UINTPTR_MAX, .image = {.kind = ELF_LOADED, .base = info->dlpi_addr}};
    for (size_t i = 0; i < count; i++)
        note_segment(library, &segments[i]);
    for (size_t i = 0; i < count && library->build_id.length == 0; i++)
        if (segments[i].p_type == PT_NOTE)
            library->build_id =
                elf_notes_build_id(&library->image, (struct elf_range){segments[i].p_vaddr, segments[i].p_filesz});
    if (library->code_end == 0 || !set_names(library, info->dlpi_name ? info->dlpi_name : "")) {
        library_free(library);
        return false;
    }
    library->fingerprint = hash_bytes(segments, count * sizeof *segments) ^
                           hash_bytes(library->build_id.bytes, library->build_id.length) ^
                           hash_bytes(library->path, strlen(library->path));
    return true;
}

static void drop_symbols(struct library *library) {
    symbol_table_free(&library->symbols);
    elf_source_close(&library->symbol_file);
    free(library->names);
    library->names = NULL;
    library->symbols_loaded = false;
}

void library_free(struct library *library) {
    drop_symbols(library);
    free(library->path);
    free(library->name);
}

static bool starts_alike(const struct library *library, struct elf_range loaded, const struct elf_source *file,
                         uint64_t offset) {
    char in_memory[COMPARED_BYTES];
    char on_disk[COMPARED_BYTES];
    size_t size = MIN(loaded.size, COMPARED_BYTES);
    return size == 0 || (elf_read(&library->image, loaded.offset, in_memory, size) &&
                         elf_read(file, offset, on_disk, size) && memcmp(in_memory, on_disk, size) == 0);
}

/* An upgrade leaves another file at the path. The head has the layout and the build id; the index, the functions. */
static bool is_loaded_from(const struct library *library, const struct elf_source *file) {
    return library->head.size > 0 && starts_alike(library, library->head, file, 0) &&
           (library->build_id.length > 0 ||
            starts_alike(library, library->unwind_index, file, library->unwind_index_in_file));
}

static uint64_t last_change(const struct elf_source *file) {
    struct stat status;
    return fstat(file->fd, &status) == 0 ? status.st_mtim.tv_sec * 1000000000ULL + status.st_mtim.tv_nsec : 0;
}

/* Takes the file over if it has symbols. Small libraries are many, and should not cost a descriptor each. */
static bool use_symtab(struct library *library, struct elf_source *source) {
    struct elf_file file;
    if (!elf_file_parse(&file, *source))
        return false;
    bool found = symbol_table_from_symtab(&library->symbols, &file);
    free(file.sections);
    if (!found)
        return false;
    struct elf_range strings = library->symbols.strings;
    library->names = strings.size <= MAX_KEPT_NAMES ? elf_copy(source, strings) : NULL;
    if (library->names) {
        library->symbols.source = elf_source_of_bytes(library->names, strings.size);
        library->symbols.strings.offset = 0;
    } else {
        library->symbol_file = *source;
        library->symbol_file_changed = source->kind == ELF_IN_FILE ? last_change(source) : 0;
        *source = (struct elf_source){0};
    }
    return true;
}

static bool use_debug_file(struct library *library, const struct elf_source *own) {
    struct elf_source debug = {0};
    if (!debug_file_by_build_id(&library->build_id, &debug))
        debug_file_by_link(own, library->path, &debug);
    bool found = use_symtab(library, &debug);
    elf_source_close(&debug);
    return found;
}

/* Leaves `own` empty if the file is out of reach. */
static void open_own_file(const struct library *library, struct elf_source *own) {
    if (elf_source_open(own, library->path) && is_loaded_from(library, own))
        return;
    elf_source_close(own);
    bool has_file = library->path[0] != '\0'; /* the vDSO has none */
    if (has_file && mapped_file_open(library->start, library->path, own) && !is_loaded_from(library, own))
        elf_source_close(own);
}

static void load_symbols(struct library *library) {
    library->symbols_loaded = true;
    library->dynamic = elf_dynamic_parse(&library->image, library->dynamic_segment);
    struct elf_source own = {0};
    open_own_file(library, &own);
    const char *origin = "its symbol table";
    if (!use_symtab(library, &own)) {
        origin = "a debug file";
        if (!use_debug_file(library, &own)) {
            origin = "its exports";
            symbol_table_from_dynamic(&library->symbols, &library->image, &library->dynamic);
        }
    }
    elf_source_close(&own);
    log_debug("%s: %zu functions from %s", library->name, library->symbols.symbols.count, origin);
}

static const struct symbol *find_symbol(struct library *library, uintptr_t pc) {
    if (!library->symbols_loaded)
        load_symbols(library);
    return symbol_table_find(&library->symbols, pc - library->image.base);
}

uintptr_t library_function_start(struct library *library, uintptr_t pc) {
    const struct symbol *symbol = find_symbol(library, pc);
    return symbol ? library->image.base + symbol->address : 0;
}

bool library_function_name(struct library *library, uintptr_t pc, struct buffer *name, bool *is_plt_stub) {
    if (library->symbol_file.kind == ELF_IN_FILE && last_change(&library->symbol_file) != library->symbol_file_changed)
        drop_symbols(library); /* the file was overwritten */
    const struct symbol *symbol = find_symbol(library, pc);
    *is_plt_stub = false;
    if (symbol)
        return symbol_table_name(&library->symbols, symbol, name);
    uintptr_t slot = arch_plt_slot(pc, safe_read);
    if (slot)
        *is_plt_stub = elf_dynamic_import(&library->image, &library->dynamic, slot - library->image.base, name);
    return *is_plt_stub;
}
