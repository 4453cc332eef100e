/* Finds the separate debug file of a library, in the places where gdb looks. Not the handler. */
#pragma once

#include "native/elf_file.h"

/* Where a library has no build id, the whole debug file is read to check it. A larger one is not used. */
#define DEBUG_FILE_MAX_CHECKSUMMED (256U << 20)

/* Both open only a file that belongs to this very build. The caller closes `found`. */
bool debug_file_by_build_id(const struct build_id *id, struct elf_source *found);
bool debug_file_by_link(const struct elf_source *library, const char *library_path, struct elf_source *found);
