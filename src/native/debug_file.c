#include "native/debug_file.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define SYSTEM_FOLDER "/usr/lib/debug"

/* The build id decides if there is one. */
struct wanted {
    struct build_id id;
    uint32_t crc;
};

static bool has_crc(const struct elf_source *source, uint32_t expected) {
    if (source->size > DEBUG_FILE_MAX_CHECKSUMMED)
        return false;
    uint32_t table[256];
    for (uint32_t byte = 0; byte < COUNT_OF(table); byte++) {
        table[byte] = byte;
        for (int bit = 0; bit < 8; bit++)
            table[byte] = table[byte] >> 1 ^ (table[byte] & 1 ? 0xedb88320 : 0);
    }
    uint32_t crc = UINT32_MAX;
    uint8_t part[8192];
    for (uint64_t done = 0; done < source->size; done += sizeof part) {
        size_t size = MIN(sizeof part, source->size - done);
        if (!elf_read(source, done, part, size))
            return false;
        for (size_t i = 0; i < size; i++)
            crc = crc >> 8 ^ table[(crc ^ part[i]) & 0xff];
    }
    return ~crc == expected;
}

static bool is_wanted(const struct elf_source *source, const struct wanted *wanted) {
    struct elf_file file;
    if (!elf_file_parse(&file, *source))
        return false;
    bool has_symbols = elf_file_section(&file, SHT_SYMTAB) != NULL;
    struct build_id id = elf_file_build_id(&file);
    free(file.sections);
    if (wanted->id.length == 0)
        return has_symbols && has_crc(source, wanted->crc);
    return has_symbols && id.length == wanted->id.length && memcmp(id.bytes, wanted->id.bytes, id.length) == 0;
}

__attribute__((format(printf, 3, 4))) static bool try_path(const struct wanted *wanted, struct elf_source *found,
                                                           const char *format, ...) {
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(path, sizeof path, format, arguments); /* NOLINT(clang-analyzer-valist.Uninitialized) */
    va_end(arguments);
    if (length < 0 || length >= PATH_MAX || !elf_source_open(found, path))
        return false;
    if (is_wanted(found, wanted))
        return true;
    elf_source_close(found);
    return false;
}

/* What gdb, perf or debuginfod-find downloaded earlier. The agent itself downloads nothing. */
static bool try_debuginfod_cache(const struct wanted *wanted, const char *hex, struct elf_source *found) {
    const char *folder = secure_getenv("DEBUGINFOD_CACHE_PATH");
    if (folder)
        return try_path(wanted, found, "%s/%s/debuginfo", folder, hex);
    folder = secure_getenv("XDG_CACHE_HOME");
    if (folder)
        return try_path(wanted, found, "%s/debuginfod_client/%s/debuginfo", folder, hex);
    folder = secure_getenv("HOME");
    return folder && try_path(wanted, found, "%s/.cache/debuginfod_client/%s/debuginfo", folder, hex);
}

bool debug_file_by_build_id(const struct build_id *id, struct elf_source *found) {
    if (id->length == 0)
        return false;
    struct wanted wanted = {.id = *id};
    char hex[2 * sizeof id->bytes + 1];
    for (size_t i = 0; i < id->length; i++)
        snprintf(hex + 2 * i, 3, "%02x", id->bytes[i]);
    if (try_path(&wanted, found, SYSTEM_FOLDER "/.build-id/%.2s/%s.debug", hex, hex + 2))
        return true;
    return try_debuginfod_cache(&wanted, hex, found);
}

bool debug_file_by_link(const struct elf_source *library, const char *library_path, struct elf_source *found) {
    static const char *const places[][2] = {{"", ""}, {"", "/.debug"}, {SYSTEM_FOLDER, ""}}; /* around the folder */
    struct elf_file file;
    if (!elf_file_parse(&file, *library))
        return false;
    struct wanted wanted = {.id = elf_file_build_id(&file)};
    LOCAL_BUFFER(name);
    bool has_link = elf_file_debuglink(&file, &name, &wanted.crc);
    free(file.sections);
    char folder[PATH_MAX];
    if (!has_link || !realpath(library_path, folder))
        return false;
    *strrchr(folder, '/') = '\0';
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (try_path(&wanted, found, "%s%s%s/%s", places[i][0], folder, places[i][1], name.bytes))
            return true;
    return false;
}
