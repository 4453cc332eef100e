#include "input/jfr/file.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "base/file.h"

enum {
    WINDOW_SIZE = 64 << 10
};

bool jfr_file_refuse(struct jfr_file *file, const char *what, uint64_t limit, const char *unit) {
    if (!file->failed)
        error_format(file->error, STATUS_BAD_FILE, "the chunk at byte %" PRIu64 " has %s than %" PRIu64 "%s",
                     file->start, what, limit, unit);
    file->failed = true;
    return false;
}

bool jfr_file_lacks_memory(struct jfr_file *file) {
    if (!file->failed)
        error_format(file->error, STATUS_NO_RESOURCES, "out of memory");
    file->failed = true;
    return false;
}

static bool cannot_read(struct jfr_file *file) {
    file->failed = true;
    return error_set(file->error, STATUS_BAD_FILE, "cannot read the JFR file: %m");
}

/* Gives the number of bytes read, which is less than `size` at the end of the file. */
static size_t read_at(struct jfr_file *file, uint64_t offset, char *bytes, size_t size) {
    ssize_t count = file->failed ? 0 : file_read_at(file->fd, offset, bytes, size);
    if (count < 0)
        cannot_read(file);
    return (size_t)MAX(count, 0);
}

/* It never reads past `end`: in a growing file those bytes are not final. */
static bool move_window(struct jfr_file *file, uint64_t offset, size_t size, uint64_t end) {
    size_t wanted = MIN(MAX(size, WINDOW_SIZE), end - offset);
    buffer_clear(&file->window);
    if (!buffer_reserve(&file->window, wanted))
        return jfr_file_lacks_memory(file);
    file->window_start = offset;
    file->window.length = read_at(file, offset, file->window.bytes, wanted);
    return file->window.length >= size;
}

static inline bool load(struct jfr_file *file, uint64_t offset, size_t size, uint64_t end, struct cursor *cursor) {
    bool is_in_window = offset >= file->window_start && offset + size <= file->window_start + file->window.length;
    if (!is_in_window && !move_window(file, offset, size, end))
        return false;
    const uint8_t *start = (const uint8_t *)file->window.bytes + (offset - file->window_start);
    *cursor = (struct cursor){start, start + size, false};
    return true;
}

static bool has_header_at(struct jfr_file *file, uint64_t offset) {
    char bytes[CHUNK_HEADER_SIZE];
    struct chunk_header header;
    return read_at(file, offset, bytes, sizeof bytes) == sizeof bytes && chunk_decode_header(bytes, &header);
}

/* The first header from `offset` on, else `end`. */
static uint64_t find_header(struct jfr_file *file, uint64_t offset, uint64_t end) {
    struct cursor bytes;
    while (offset + CHUNK_HEADER_SIZE <= end && load(file, offset, CHUNK_HEADER_SIZE, end, &bytes)) {
        struct chunk_header header;
        if (chunk_decode_header((const char *)bytes.at, &header))
            return offset;
        offset++;
    }
    return end;
}

/* A writer changes the header of its last chunk before it uncovers what follows. */
static bool is_being_written(struct jfr_file *file) {
    char bytes[CHUNK_HEADER_SIZE];
    return read_at(file, file->start, bytes, sizeof bytes) == sizeof bytes &&
           memcmp(bytes, file->header_bytes, sizeof bytes) != 0;
}

void jfr_file_note_damage(struct jfr_file *file, uint64_t offset) {
    bool is_first_in_chunk = !file->is_damaged;
    file->is_damaged = true;
    if (!is_first_in_chunk || file->failed)
        return;
    if (is_being_written(file)) {
        file->next = file->length;
        return;
    }
    if (file->damage_count == 0)
        file->first_damage = offset;
    file->damage_count++;
}

/* The header's size counts if the file ends there, or another header follows. */
static void find_end_of_chunk(struct jfr_file *file, uint64_t file_size) {
    uint64_t end = MIN(file_size, file->length);
    bool fits = file->header.size >= CHUNK_HEADER_SIZE && file->header.size <= file_size - file->start;
    uint64_t stated_end = fits ? file->start + file->header.size : UINT64_MAX;
    if (fits && (stated_end >= end || has_header_at(file, stated_end))) {
        file->events_end = file->next = MIN(stated_end, end);
    } else {
        file->next = find_header(file, file->start + CHUNK_HEADER_SIZE, end);
        file->events_end = MIN(stated_end, file->next);
        jfr_file_note_damage(file, file->events_end);
    }
    file->is_incomplete = file->events_end != stated_end;
}

bool jfr_file_next_chunk(struct jfr_file *file) {
    file->start = file->next;
    file->is_damaged = false;
    file->has_checkpoint_list = false;
    file->checkpoints.count = 0;
    if (file->failed || file->start >= file->length)
        return false;
    memset(file->header_bytes, 0, sizeof file->header_bytes);
    size_t size = read_at(file, file->start, file->header_bytes, MIN(CHUNK_HEADER_SIZE, file->length - file->start));
    if (size < CHUNK_HEADER_SIZE || !chunk_decode_header(file->header_bytes, &file->header)) {
        if (size > 0)
            jfr_file_note_damage(file, file->start);
        return false;
    }
    /* After the header, so that a growing file is never shorter than that says. */
    struct stat status;
    if (fstat(file->fd, &status) != 0)
        return cannot_read(file);
    find_end_of_chunk(file, MAX((uint64_t)status.st_size, file->start + CHUNK_HEADER_SIZE));
    return !file->failed;
}

static inline bool load_event(struct jfr_file *file, uint64_t offset, struct jfr_event *event) {
    uint64_t room = file->events_end - offset;
    struct cursor head;
    if (!load(file, offset, MIN(WIRE_MAX_NUMBER_SIZE, room), file->events_end, &head))
        return false;
    const uint8_t *start = head.at;
    uint64_t size = cursor_number(&head);
    size_t width = (size_t)(head.at - start);
    if (size <= width || size > room)
        return false;
    if (size > JFR_MAX_EVENT_SIZE) {
        jfr_file_refuse(file, "an event larger", JFR_MAX_EVENT_SIZE >> 20, " MB");
        return false;
    }
    struct cursor fields;
    if (!load(file, offset, size, file->events_end, &fields))
        return false;
    fields.at += width;
    uint64_t type = cursor_number(&fields);
    *event = (struct jfr_event){offset, size, type, fields};
    return !fields.failed;
}

bool jfr_file_event_at(struct jfr_file *file, uint64_t offset, struct jfr_event *event) {
    return offset >= file->start + CHUNK_HEADER_SIZE && offset < file->events_end && load_event(file, offset, event);
}

/* The header knows the last checkpoint, and each of them the one before. */
static void list_checkpoints(struct jfr_file *file) {
    file->has_checkpoint_list = true;
    uint64_t offset = file->start + file->header.last_checkpoint;
    uint64_t room_end = file->events_end;
    struct jfr_event event;
    while (jfr_file_event_at(file, offset, &event) && event.type == CHUNK_CHECKPOINT_TYPE &&
           offset + event.size <= room_end) {
        if (!ARRAY_PUSH(&file->checkpoints, offset)) {
            jfr_file_lacks_memory(file);
            return;
        }
        cursor_number(&event.fields); /* the time */
        cursor_number(&event.fields); /* the duration */
        room_end = offset;
        offset += cursor_number(&event.fields);
    }
}

static uint64_t checkpoint_after(struct jfr_file *file, uint64_t offset) {
    if (!file->has_checkpoint_list)
        list_checkpoints(file);
    size_t later = 0;
    size_t earlier = file->checkpoints.count;
    while (later < earlier) {
        size_t middle = (later + earlier) / 2;
        if (file->checkpoints.items[middle] > offset)
            later = middle + 1;
        else
            earlier = middle;
    }
    return later > 0 ? file->checkpoints.items[later - 1] : file->events_end;
}

/* tagent's last block, while it is still masked as a chunk of its own. The header reads as the start of an event. */
static bool is_mask(const struct jfr_event *event) {
    return event->size == (uint64_t)CHUNK_MAGIC[0] && event->type == (uint64_t)CHUNK_MAGIC[1] &&
           memcmp(event->fields.at, &CHUNK_MAGIC[2], 2) == 0;
}

bool jfr_file_find_next_event(struct jfr_file *file, struct jfr_event *event) {
    uint64_t offset = event->size == 0 ? file->start + CHUNK_HEADER_SIZE : event->offset + event->size;
    while (offset < file->events_end && !file->failed) {
        if (load_event(file, offset, event)) {
            if (!is_mask(event))
                return true;
            file->events_end = offset;
        } else {
            jfr_file_note_damage(file, offset);
            offset = checkpoint_after(file, offset);
        }
    }
    return false;
}

void jfr_file_free(struct jfr_file *file) {
    ARRAY_FREE(&file->checkpoints);
    buffer_free(&file->window);
}
