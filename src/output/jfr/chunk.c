#include "output/jfr/chunk.h"

#include "base/clock.h"
#include "output/jfr/schema.h"
#include "output/jfr/wire.h"

#define PADDING_SIZE_WIDTH 5

static void fill_to(struct buffer *out, size_t length) {
    while (out->length < length && !out->failed)
        buffer_append_byte(out, 0);
}

/* Readers find metadata through the header, and skip any other event of its type by the size. */
static void begin_padding(struct buffer *out, uint64_t size) {
    wire_wide_number(out, size, PADDING_SIZE_WIDTH);
    wire_number(out, JFR_METADATA);
}

void chunk_append_padding(struct buffer *out, size_t size) {
    size_t start = out->length;
    begin_padding(out, size);
    fill_to(out, start + size);
}

size_t chunk_begin_checkpoint(struct buffer *out, int64_t ticks, uint64_t distance) {
    size_t event = wire_begin_event(out, JFR_CHECKPOINT, ticks);
    wire_number(out, 0); /* duration */
    wire_number(out, -distance);
    wire_number(out, 0); /* flags */
    return event;
}

void chunk_append_blank(struct buffer *out, uint64_t size, const struct chunk_header *after) {
    struct chunk_header header = {.size = size,
                                  .start_epoch_ns = after->start_epoch_ns + after->duration,
                                  .start_ticks = after->start_ticks + after->duration,
                                  .ticks_per_second = NS_PER_S};
    size_t start = out->length;
    fill_to(out, start + CHUNK_HEADER_SIZE);
    buffer_append(out, (const char[]){2, JFR_METADATA}, 2); /* an event of only its size and type */

    header.metadata = out->length - start;
    schema_append_blank_metadata(out);
    header.last_checkpoint = out->length - start;
    size_t checkpoint = chunk_begin_checkpoint(out, 0, 0);
    wire_number(out, 0);
    wire_end_event(out, checkpoint);

    begin_padding(out, size - (out->length - start));
    fill_to(out, start + CHUNK_BLANK_SIZE);
    if (!out->failed)
        chunk_encode_header(&header, out->bytes + start);
}
