#include "native/mapped_file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "signal/safe_read.h"

#ifndef MREMAP_DONTUNMAP
#define MREMAP_DONTUNMAP 4
#endif

#define LARGEST_FILE (UINT64_C(1) << 32)
#define LARGEST_MAPS (64U << 20)

struct page_request {
    uintptr_t start;
    const char *path;
    void *copy;
};

/* False for a page that a debugger or a relocation has changed. The bits are those of the kernel's pagemap.rst. */
static bool is_as_in_file(uintptr_t page) {
    LOCAL_FD(pagemap) = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
    uint64_t entry;
    if (file_read_at(pagemap, page / (uintptr_t)getpagesize() * sizeof entry, &entry, sizeof entry) != sizeof entry)
        return false;
    bool is_present_or_swapped = entry >> 62 != 0;
    return !is_present_or_swapped || (entry >> 61 & 1);
}

/*
 * MREMAP_DONTUNMAP maps a page of a file a second time, from Linux 5.13 on. The first place reads it from the file
 * again. This runs under the dynamic linker's lock, so the library cannot be unloaded and its address given to
 * something else.
 */
static int copy_first_page(struct dl_phdr_info *info, size_t size, void *argument) {
    (void)size;
    struct page_request *request = argument;
    for (size_t i = 0; i < info->dlpi_phnum && strcmp(info->dlpi_name, request->path) == 0; i++) {
        Elf64_Phdr segment;
        if (safe_read(&segment, (uintptr_t)&info->dlpi_phdr[i], sizeof segment) && segment.p_type == PT_LOAD &&
            segment.p_offset == 0 && !(segment.p_flags & PF_W) && info->dlpi_addr + segment.p_vaddr == request->start &&
            is_as_in_file(request->start)) {
            size_t page = (size_t)getpagesize();
            request->copy = mremap((void *)request->start, page, page, MREMAP_MAYMOVE | MREMAP_DONTUNMAP, NULL);
            return 1;
        }
    }
    return 0;
}

/* A mapping can grow over the rest of its file. Linkers put the section headers last. */
static bool map_again(uintptr_t start, const char *path, struct elf_source *source) {
    Elf64_Ehdr header;
    if (!safe_read(&header, start, sizeof header) || header.e_shnum == 0 || header.e_shoff > LARGEST_FILE)
        return false;
    struct page_request request = {start, path, MAP_FAILED};
    dl_iterate_phdr(copy_first_page, &request);
    if (request.copy == MAP_FAILED)
        return false;
    size_t size = header.e_shoff + (size_t)header.e_shnum * header.e_shentsize;
    void *whole = mremap(request.copy, (size_t)getpagesize(), size, MREMAP_MAYMOVE);
    if (whole == MAP_FAILED) {
        munmap(request.copy, (size_t)getpagesize());
        return false;
    }
    *source = (struct elf_source){.kind = ELF_MAPPED, .base = (uintptr_t)whole, .size = size};
    return true;
}

/* For older kernels. It needs CAP_SYS_ADMIN or CAP_CHECKPOINT_RESTORE. */
static bool open_through_proc(uintptr_t start, struct elf_source *source) {
    LOCAL_BUFFER(maps);
    LOCAL_FD(fd) = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    buffer_append_byte(&maps, '\n');
    char text[64];
    snprintf(text, sizeof text, "\n%08" PRIxPTR "-", start);
    const char *line = file_read_rest(fd, LARGEST_MAPS, &maps) ? strstr(buffer_string(&maps), text) : NULL;
    if (!line)
        return false;
    snprintf(text, sizeof text, "/proc/self/map_files/%" PRIxPTR "-%llx", start,
             strtoull(line + strlen(text), NULL, 16));
    return elf_source_open(source, text);
}

bool mapped_file_open(uintptr_t start, const char *path, struct elf_source *source) {
    return map_again(start, path, source) || open_through_proc(start, source);
}
