/* A library: its headers, symbols, dynamic segment, debug link and unwind tables. It is laid out but never run. */
#include "fuzz.h"

#include <libunwind.h>

#include "base/file.h"
#include "native/demangle.h"
#include "native/unwind_rule.h"
#include "signal/safe_read.h"

#define ADDRESSES_TRIED 24

bool __wrap_safe_read(void *to, uintptr_t from, size_t size);
bool __wrap_elf_source_open(struct elf_source *source, const char *path);

static _Alignas(4096) char image[16384];
static struct text file;

/* Only the image is mapped. */
bool __wrap_safe_read(void *to, uintptr_t from, size_t size) {
    uintptr_t offset = from - (uintptr_t)image;
    if (offset > sizeof image || size > sizeof image - offset)
        return false;
    memcpy(to, image + offset, size);
    return true;
}

/* Every path leads to the input, so the library is its own debug file. */
bool __wrap_elf_source_open(struct elf_source *source, const char *path) {
    (void)path;
    *source = elf_source_of_bytes(file.bytes, file.length);
    return true;
}

void fuzz_seeds(void (*add)(struct text)) {
    static const char *const paths[] = {"build/test/fuzz/full.so", "build/test/fuzz/stripped.so"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        struct buffer seed = {0};
        struct error error;
        REQUIRE(file_read(paths[i], sizeof image, &seed, &error));
        add(text_of_buffer(&seed));
        buffer_free(&seed);
    }
}

static bool load(struct library *library) {
    struct elf_source source = elf_source_of_bytes(file.bytes, file.length);
    Elf64_Ehdr header;
    if (!elf_read(&source, 0, &header, sizeof header) || header.e_phoff > sizeof image)
        return false;
    memset(image, 0, sizeof image);
    Elf64_Phdr segment;
    for (size_t i = 0; i < header.e_phnum; i++) {
        if (!elf_read(&source, header.e_phoff + i * sizeof segment, &segment, sizeof segment))
            break;
        if (segment.p_type == PT_LOAD && segment.p_vaddr < sizeof image)
            elf_read(&source, segment.p_offset, image + segment.p_vaddr,
                     MIN(segment.p_filesz, sizeof image - segment.p_vaddr));
    }
    return library_init(library, &(struct dl_phdr_info){.dlpi_addr = (uintptr_t)image,
                                                        .dlpi_name = "/lib/libfuzz.so",
                                                        .dlpi_phdr = (const void *)(image + header.e_phoff),
                                                        .dlpi_phnum = header.e_phnum});
}

static bool has_name(struct library *library, uintptr_t pc) {
    struct buffer name = {0};
    struct buffer parameters = {0};
    bool is_plt_stub;
    bool found = library_function_name(library, pc, &name, &is_plt_stub);
    if (found) {
        REQUIRE(name.length > 0 && name.length <= ELF_MAX_STRING && strlen(name.bytes) == name.length);
        REQUIRE(is_plt_stub || library_function_start(library, pc) <= pc);
        demangle(&name, &parameters);
    }
    buffer_free(&name);
    buffer_free(&parameters);
    return found;
}

/* The unwinder indexes an array with each base. */
static bool has_rule(struct rule_reader *reader, const struct library *library, uintptr_t pc) {
    struct unwind_rule rule = unwind_rule_at(reader, library, pc);
    REQUIRE(MAX(rule.sp.base, rule.pc.base) < BASE_COUNT && MAX(rule.fp.base, rule.spare.base) < BASE_COUNT);
    return rule.kind == RULE_CALL;
}

bool fuzz_one(struct text input) {
    file = input;
    struct library library;
    if (!load(&library))
        return false;
    static struct rule_reader reader;
    REQUIRE(rule_reader_init(&reader));
    bool named = false;
    bool unwound = false;
    /* The first segment also holds the headers; the unwind index follows the code. */
    uintptr_t end = (uintptr_t)image + library.unwind_index.offset;
    for (uintptr_t i = 1; i <= ADDRESSES_TRIED; i++) {
        uintptr_t pc = end - i * 15;
        if (pc >= library.code_start && pc < library.code_end) {
            named |= has_name(&library, pc);
            unwound |= has_rule(&reader, &library, pc);
        }
    }
    library_free(&library);
    rule_reader_free(&reader);
    return named && unwound;
}
