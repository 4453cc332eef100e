/* Puts a file into the program at build time. A build.mk must make the object depend on the file. */
#pragma once

#include <stddef.h>

/* Declares `name`, the file's bytes followed by a NUL. `path` starts at the top of the tree. */
#define EMBED_FILE(name, path)                                                                                         \
    __asm__(".pushsection .rodata\n" #name ":\n.incbin \"" path "\"\n" #name "_end:\n.byte 0\n.popsection");           \
    extern const char name[] __attribute__((visibility("hidden"))); /* NOLINT(bugprone-macro-parentheses) */           \
    extern const char name##_end[] __attribute__((visibility("hidden")))

#define EMBEDDED_SIZE(name) ((size_t)(name##_end - (name)))
