/*
 * Reaches the whole file of a loaded library that is no longer at its path, as when a JNI library is unpacked from a
 * jar, loaded and deleted. The symbol table is not among what was loaded. Not the handler.
 */
#pragma once

#include "native/elf_source.h"

/* `start` is where the file's first page is loaded, and `path` what it was loaded as. The caller closes the source. */
bool mapped_file_open(uintptr_t start, const char *path, struct elf_source *source);
