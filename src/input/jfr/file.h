/*
 * Finds the chunks of a JFR file and the events of a chunk, through a small window. What an event holds is not its
 * business. The file may be damaged, or growing: see output/jfr/appender.h. One thread at a time, not the handler.
 */
#pragma once

#include "base/array.h"
#include "formats/jfr_chunk.h"
#include "input/jfr/cursor.h"

enum {
    JFR_MAX_EVENT_SIZE = 1 << 30
};

/* Zeroed but for the first three fields. Offsets count from the start of the file. */
struct jfr_file {
    int fd;
    uint64_t length; /* no byte past it is read, as if the file had not grown further yet */
    struct error *error;
    bool failed; /* `error` is set, and reading is over */

    /* The chunk in hand. */
    struct chunk_header header;
    char header_bytes[CHUNK_HEADER_SIZE];
    uint64_t start;
    uint64_t events_end;
    uint64_t next;
    bool is_damaged;
    bool is_incomplete; /* cut short, or read up to `length` only */
    bool has_checkpoint_list;
    ARRAY(uint64_t) checkpoints; /* the last first; listed when damage calls for them */

    uint64_t damage_count;
    uint64_t first_damage;

    struct buffer window;
    uint64_t window_start;
};

/* Its fields hold until the next call on the file. */
struct jfr_event {
    uint64_t offset;
    uint64_t size;
    uint64_t type;
    struct cursor fields;
};

/* False at the end of the file, and after a failure. */
bool jfr_file_next_chunk(struct jfr_file *file);

/* False if no whole event of the chunk begins there. */
bool jfr_file_event_at(struct jfr_file *file, uint64_t offset, struct jfr_event *event);

/* Moves `event`, which is zeroed at first, through the chunk. After damage it goes on at the next checkpoint. */
bool jfr_file_find_next_event(struct jfr_file *file, struct jfr_event *event);

/* The same, with a short cut for a small event that lies in the window, as nearly all do. */
static inline bool jfr_file_next_event(struct jfr_file *file, struct jfr_event *event) {
    enum {
        ONE_BYTE = 0x80
    };
    uint64_t offset = event->offset + event->size;
    uint64_t end = MIN(file->window_start + file->window.length, file->events_end);
    if (event->size > 0 && offset >= file->window_start && offset + ONE_BYTE <= end && !file->failed) {
        const uint8_t *at = (const uint8_t *)file->window.bytes + (offset - file->window_start);
        if (at[0] >= 2 && at[0] < ONE_BYTE && at[0] != CHUNK_MAGIC[0]) {
            struct cursor fields = {at + 1, at + at[0], false};
            uint64_t type = cursor_number(&fields);
            if (!fields.failed) {
                *event = (struct jfr_event){offset, at[0], type, fields};
                return true;
            }
        }
    }
    struct jfr_event copy = *event; /* so that the caller's can stay in registers */
    bool is_found = jfr_file_find_next_event(file, &copy);
    *event = copy;
    return is_found;
}

void jfr_file_note_damage(struct jfr_file *file, uint64_t offset);

/* Both are false. The first of a file's failures stands. */
bool jfr_file_refuse(struct jfr_file *file, const char *what, uint64_t limit, const char *unit);
bool jfr_file_lacks_memory(struct jfr_file *file);

void jfr_file_free(struct jfr_file *file);
