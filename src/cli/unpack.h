/*
 * An input file as its readers want it: unpacked if it is gzipped, and with its first bytes known, also when it is a
 * pipe. zlib is the launcher's only, so that the agent does not depend on it. For the launcher's thread.
 */
#pragma once

#include "base/text.h"
#include "input/source.h"

enum {
    /* A file may unpack to this many bytes, and beyond that to this many times its size. */
    UNPACK_FREE_SIZE = 128 << 20,
    UNPACK_MAX_RATIO = 250,
};

struct unpacker;

/* The descriptor stays the caller's. NULL after an error. No error names the file. */
struct unpacker *unpacker_open(int fd, struct error *error);
void unpacker_close(struct unpacker *unpacker);

/* The first four bytes of the content, or all of a shorter one. */
struct text unpacker_head(const struct unpacker *unpacker);

/* The content, from its first byte. It belongs to the unpacker. */
struct source *unpacker_source(struct unpacker *unpacker);

/* The content as a descriptor for pread, in place of the source. If need be that is a nameless file under TMPDIR. */
bool unpacker_seekable(struct unpacker *unpacker, int *fd, struct error *error);
