#include "cli/unpack.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/array.h"
#include "base/file.h"

#define GZIP_MAGIC "\x1f\x8b"
#define GZIP_ONLY (16 + MAX_WBITS)

enum {
    BLOCK_SIZE = 64 << 10,
    HEAD_SIZE = 4,
};

struct unpacker {
    struct source content; /* first, so that it leads back here */
    struct source file;
    bool is_regular; /* and read from its start */
    int spool;

    char head[HEAD_SIZE];
    struct text head_read;
    struct text head_left; /* what `content` has yet to give of it */

    bool is_gzip;
    bool is_inside_member;
    uint64_t packed_size;
    uint64_t unpacked_size;
    z_stream stream; /* its input is what is left of `block`, also for a plain file */
    Bytef block[BLOCK_SIZE];
};

/* Stops short of `size` only at the end. */
static bool read_fully(struct source *source, void *bytes, size_t size, size_t *count, struct error *error) {
    *count = 0;
    for (size_t part = 1; part > 0 && *count < size; *count += part)
        if (!source->read(source, (char *)bytes + *count, size - *count, &part, error))
            return false;
    return true;
}

static bool fill_block(struct unpacker *unpacker, struct error *error) {
    size_t count;
    if (!read_fully(&unpacker->file, unpacker->block, BLOCK_SIZE, &count, error))
        return false;
    unpacker->stream.next_in = unpacker->block;
    unpacker->stream.avail_in = (uInt)count;
    unpacker->packed_size += count;
    return true;
}

/* Files that were joined with `cat` have several members. */
static bool inflate_some(struct unpacker *unpacker, struct error *error) {
    int status = inflate(&unpacker->stream, Z_NO_FLUSH);
    unpacker->is_inside_member = status != Z_STREAM_END;
    if (status == Z_STREAM_END)
        status = inflateReset(&unpacker->stream);
    if (status == Z_MEM_ERROR)
        return error_no_memory(error);
    if (status != Z_OK && status != Z_BUF_ERROR)
        return error_set(error, STATUS_BAD_FILE,
                         "the gzip data is damaged (%s), so what it unpacks to may be wrong; to read that anyway, "
                         "pipe it in from zcat",
                         unpacker->stream.msg ? unpacker->stream.msg : "no reason");
    return true;
}

static bool read_gzip(struct unpacker *unpacker, void *bytes, size_t size, size_t *count, struct error *error) {
    z_stream *stream = &unpacker->stream;
    stream->next_out = bytes;
    stream->avail_out = (uInt)MIN(size, UINT_MAX);
    for (bool is_over = false; stream->next_out == bytes && !is_over;) {
        if (stream->avail_in == 0 && !fill_block(unpacker, error))
            return false;
        is_over = stream->avail_in == 0;
        if ((!is_over || unpacker->is_inside_member) && !inflate_some(unpacker, error))
            return false;
    }
    *count = (size_t)(stream->next_out - (Bytef *)bytes);
    unpacker->content.is_cut = *count == 0 && unpacker->is_inside_member;
    unpacker->unpacked_size += *count;
    if (unpacker->unpacked_size > MAX(UNPACK_FREE_SIZE, UNPACK_MAX_RATIO * unpacker->packed_size))
        return error_set(error, STATUS_BAD_FILE,
                         "it unpacks to more than %d MB and %d times its size; if that is right, pipe it in from zcat",
                         UNPACK_FREE_SIZE >> 20, UNPACK_MAX_RATIO);
    return true;
}

static bool read_content(struct source *source, void *bytes, size_t size, size_t *count, struct error *error) {
    struct unpacker *unpacker = (struct unpacker *)source;
    z_stream *stream = &unpacker->stream;
    if (unpacker->head_left.length > 0) {
        *count = MIN(size, unpacker->head_left.length);
        memcpy(bytes, unpacker->head_left.bytes, *count);
        unpacker->head_left = text_from(unpacker->head_left, *count);
        return true;
    }
    if (unpacker->is_gzip)
        return read_gzip(unpacker, bytes, size, count, error);
    if (stream->avail_in == 0)
        return unpacker->file.read(&unpacker->file, bytes, size, count, error);
    *count = MIN(size, stream->avail_in);
    memcpy(bytes, stream->next_in, *count);
    stream->next_in += *count;
    stream->avail_in -= (uInt)*count;
    return true;
}

static bool read_head(struct unpacker *unpacker, struct error *error) {
    size_t count;
    if (!read_fully(&unpacker->file, unpacker->block, HEAD_SIZE, &count, error))
        return false;
    unpacker->stream.next_in = unpacker->block;
    unpacker->stream.avail_in = (uInt)count;
    if (text_starts_with((struct text){(const char *)unpacker->block, count}, GZIP_MAGIC)) {
        if (inflateInit2(&unpacker->stream, GZIP_ONLY) != Z_OK)
            return error_no_memory(error);
        unpacker->is_gzip = true;
    }
    if (!read_fully(&unpacker->content, unpacker->head, HEAD_SIZE, &count, error))
        return false;
    unpacker->head_read = unpacker->head_left = (struct text){unpacker->head, count};
    return true;
}

struct unpacker *unpacker_open(int fd, struct error *error) {
    struct unpacker *unpacker = calloc(1, sizeof *unpacker);
    if (!unpacker) {
        error_format(error, STATUS_NO_RESOURCES, "out of memory");
        return NULL;
    }
    struct stat status;
    unpacker->is_regular = fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && lseek(fd, 0, SEEK_CUR) == 0;
    unpacker->content.read = read_content;
    unpacker->file = source_of_file(fd);
    unpacker->spool = -1;
    if (read_head(unpacker, error))
        return unpacker;
    unpacker_close(unpacker);
    return NULL;
}

void unpacker_close(struct unpacker *unpacker) {
    if (unpacker->is_gzip)
        inflateEnd(&unpacker->stream);
    if (unpacker->spool >= 0)
        close(unpacker->spool);
    free(unpacker);
}

struct text unpacker_head(const struct unpacker *unpacker) {
    return unpacker->head_read;
}

struct source *unpacker_source(struct unpacker *unpacker) {
    return &unpacker->content;
}

static bool cannot_spool(const char *folder, struct error *error) {
    return error_set(error, STATUS_BAD_FILE, "cannot write a temporary copy in %.400s: %m; TMPDIR picks the folder",
                     folder);
}

bool unpacker_seekable(struct unpacker *unpacker, int *fd, struct error *error) {
    *fd = unpacker->file.fd;
    if (unpacker->is_regular && !unpacker->is_gzip)
        return true;
    const char *folder = getenv("TMPDIR");
    if (!folder || !folder[0])
        folder = "/tmp";
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/tagent-XXXXXX", folder);
    *fd = unpacker->spool = mkostemp(path, O_CLOEXEC);
    if (*fd < 0)
        return cannot_spool(folder, error);
    unlink(path);
    char bytes[BLOCK_SIZE];
    for (size_t count = 1; count > 0;) {
        if (!read_content(&unpacker->content, bytes, sizeof bytes, &count, error))
            return false;
        if (!file_write_all(*fd, bytes, count))
            return cannot_spool(folder, error);
    }
    return true;
}
