#include "native/elf_source.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "base/file.h"
#include "signal/safe_read.h"

bool elf_source_open(struct elf_source *source, const char *path) {
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0)
        return false;
    struct stat status;
    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode)) {
        close(fd);
        return false;
    }
    *source = (struct elf_source){.kind = ELF_IN_FILE, .fd = fd, .size = (uint64_t)status.st_size};
    return true;
}

void elf_source_close(struct elf_source *source) {
    if (source->kind == ELF_IN_FILE)
        close(source->fd);
    if (source->kind == ELF_MAPPED)
        munmap((void *)source->base, source->size);
    *source = (struct elf_source){0};
}

bool elf_read(const struct elf_source *source, uint64_t offset, void *to, size_t size) {
    if (size == 0 || !elf_source_holds(source, (struct elf_range){offset, size}))
        return false;
    if (source->kind == ELF_IN_FILE)
        return file_read_at(source->fd, offset, to, size) == (ssize_t)size;
    if (source->kind == ELF_LOADED || source->kind == ELF_MAPPED)
        return safe_read(to, source->base + offset, size);
    memcpy(to, (const void *)(source->base + offset), size);
    return true;
}

void *elf_copy(const struct elf_source *source, struct elf_range range) {
    void *copy =
        range.size > 0 && range.size <= ELF_MAX_COPY && elf_source_holds(source, range) ? malloc(range.size) : NULL;
    if (copy && elf_read(source, range.offset, copy, range.size))
        return copy;
    free(copy);
    return NULL;
}

bool elf_read_string(const struct elf_source *source, struct elf_range table, uint64_t index, struct buffer *out) {
    buffer_clear(out);
    if (!elf_source_holds(source, table))
        return false;
    char part[256];
    while (index < table.size && out->length < ELF_MAX_STRING) {
        size_t size = MIN(sizeof part, table.size - index);
        if (!elf_read(source, table.offset + index, part, size))
            return false;
        size_t length = strnlen(part, size);
        buffer_append(out, part, length);
        if (length < size || out->failed)
            break;
        index += size;
    }
    return out->length > 0 && !out->failed;
}
