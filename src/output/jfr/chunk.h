/*
 * The filling of a JFR chunk, which every reader skips. A tick is a nanosecond. Any thread, not the handler.
 *
 * Read as an event, a header's magic "FLR" says: 70 bytes ('F') of the unknown type 76 ('L'). A blank chunk's first
 * event has two bytes, so the two readings meet at byte 70, and a blank chunk is also a valid run of events.
 */
#pragma once

#include <stdint.h>

#include "base/buffer.h"
#include "formats/jfr_chunk.h"

#define CHUNK_BLANK_SIZE 200 /* the smallest blank chunk; a larger one does not read its other bytes */
#define CHUNK_MIN_PADDING 8

/* Appends the first CHUNK_BLANK_SIZE bytes of a chunk without content, which begins when `after` ends. */
void chunk_append_blank(struct buffer *out, uint64_t size, const struct chunk_header *after);

/* Appends an event of `size` bytes, at least CHUNK_MIN_PADDING, that means nothing. */
void chunk_append_padding(struct buffer *out, size_t size);

/* Begins a checkpoint event, up to its number of pools. `distance` leads back to the one before, or is 0. */
size_t chunk_begin_checkpoint(struct buffer *out, int64_t ticks, uint64_t distance);
