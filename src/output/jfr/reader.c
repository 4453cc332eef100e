/*
 * A chunk is read twice, for its constants and then for its events, through a small window. It ends where the next
 * magic stands in place of an event: the header is of no use, as the last one changes while the file grows.
 */
#include "output/jfr/reader.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "output/jfr/chunk.h"
#include "output/jfr/constants.h"
#include "output/jfr/schema.h"

#define WINDOW_SIZE ((size_t)64 << 10)
#define MAX_EVENT_SIZE ((uint64_t)1 << 30)

/* A run of wall samples is spread over its time in at most this many steps. */
#define MAX_RUN_STEPS 64

struct reader {
    int fd;
    uint64_t length;
    struct error *error;
    struct buffer window;
    uint64_t window_start;
    struct constants constants;
    uint64_t weights[2];           /* by enum event */
    struct recordings *recordings; /* or NULL */
    uint8_t header[CHUNK_HEADER_SIZE];
};

struct event_frame {
    uint64_t type;
    uint64_t size; /* 0 at the end of the chunk */
    struct cursor fields;
};

static bool damaged(struct reader *reader, uint64_t offset) {
    return error_set(reader->error, STATUS_BAD_FILE, "the JFR file is damaged near byte %" PRIu64, offset);
}

/* The cursor holds until the next call. */
static bool load(struct reader *reader, uint64_t offset, uint64_t size, struct cursor *cursor) {
    if (size > reader->length - offset || size > MAX_EVENT_SIZE)
        return damaged(reader, offset);
    struct buffer *window = &reader->window;
    if (offset < reader->window_start || offset + size > reader->window_start + window->length) {
        size_t wanted = MIN(MAX(size, WINDOW_SIZE), reader->length - offset);
        buffer_clear(window);
        reader->window_start = offset;
        if (!buffer_reserve(window, wanted))
            return error_no_memory(reader->error);
        while (window->length < size) {
            ssize_t count = pread(reader->fd, window->bytes + window->length, wanted - window->length,
                                  (off_t)(offset + window->length));
            if (count == 0)
                return damaged(reader, offset + window->length);
            if (count < 0 && errno != EINTR)
                return error_set(reader->error, STATUS_BAD_FILE, "cannot read the JFR file: %m");
            window->length += (size_t)MAX(count, 0);
        }
    }
    const uint8_t *start = (const uint8_t *)window->bytes + (offset - reader->window_start);
    *cursor = (struct cursor){start, start + size, false};
    return true;
}

static bool is_magic(struct cursor cursor) {
    return (size_t)(cursor.end - cursor.at) >= sizeof CHUNK_MAGIC &&
           memcmp(cursor.at, CHUNK_MAGIC, sizeof CHUNK_MAGIC) == 0;
}

static bool load_event(struct reader *reader, uint64_t offset, struct event_frame *event) {
    event->size = 0;
    if (offset == reader->length)
        return true;
    struct cursor head;
    if (!load(reader, offset, MIN(WIRE_MAX_NUMBER_SIZE, reader->length - offset), &head))
        return false;
    if (is_magic(head))
        return true;
    event->size = cursor_number(&head);
    if (!load(reader, offset, event->size, &event->fields))
        return false;
    cursor_number(&event->fields);
    event->type = cursor_number(&event->fields);
    return !event->fields.failed || damaged(reader, offset);
}

static void read_samples(struct reader *reader, struct cursor *fields, bool is_run) {
    struct sample sample = {.time = constants_time(&reader->constants, fields)};
    sample.key.label = constants_label(&reader->constants, fields);
    sample.key.stack = constants_stack(&reader->constants, fields);
    uint64_t state = cursor_below(fields, JFR_STATE_END);
    sample.key.event = state == JFR_STATE_CPU ? EVENT_CPU : EVENT_WALL;
    sample.key.detail = state == JFR_STATE_SLEEPING ? STATE_SLEEPING : STATE_RUNNING;
    uint64_t count = is_run ? cursor_below(fields, UINT32_MAX) : 1;
    int64_t span = is_run ? (int64_t)cursor_below(fields, CONSTANTS_TIME_LIMIT) : 0;
    if (fields->failed)
        return;

    struct profile *profile = reader->constants.profile;
    int64_t steps = span > profile->timeline.step ? (int64_t)MIN(count, MAX_RUN_STEPS) : count > 0;
    int64_t first = sample.time;
    for (int64_t step = 0; step < steps; step++) {
        sample.time = step == 0 ? first : first + span - span / (steps - 1) * (steps - 1 - step);
        sample.count = count / (uint64_t)(steps - step);
        sample.value = sample.count * reader->weights[sample.key.event];
        count -= sample.count;
        profile_add_sample(profile, &sample);
    }
}

static void read_span(struct reader *reader, struct cursor *fields) {
    struct span span = {.start = constants_time(&reader->constants, fields)};
    span.end = span.start + (int64_t)cursor_below(fields, CONSTANTS_TIME_LIMIT);
    span.label = constants_label(&reader->constants, fields);
    cursor_text(fields, &reader->constants.text); /* the name and the origin are the label's */
    cursor_number(fields);
    span.start_exact = cursor_below(fields, 2);
    span.end_exact = cursor_below(fields, 2);
    if (!fields->failed)
        profile_add_span(reader->constants.profile, span);
}

static void read_lifetime(struct reader *reader, struct cursor *fields, bool is_end) {
    struct profile *profile = reader->constants.profile;
    int64_t time = constants_time(&reader->constants, fields);
    const struct label *label = profile_label(profile, constants_label(&reader->constants, fields));
    cursor_number(fields); /* the thread again */
    bool is_exact = cursor_below(fields, 2);
    if (fields->failed || label->thread == PROFILE_OVERFLOW)
        return;
    struct profile_thread *thread = &profile->threads.items[label->thread];
    if (is_end) {
        thread->end = MAX(time, thread->start);
        thread->end_exact = is_exact;
    } else {
        thread->first_name = label->name;
        thread->start_exact = is_exact;
    }
}

static void read_event(struct reader *reader, uint64_t type, struct cursor *fields) {
    if (type == JFR_EXECUTION_SAMPLE || type == JFR_WALL_SAMPLE) {
        read_samples(reader, fields, type == JFR_WALL_SAMPLE);
    } else if (type == JFR_SAMPLE_WEIGHT) {
        cursor_number(fields);
        enum event kind = cursor_below(fields, 2) ? EVENT_WALL : EVENT_CPU;
        reader->weights[kind] = cursor_below(fields, CONSTANTS_TIME_LIMIT);
    } else if (type == JFR_THREAD_NAME) {
        read_span(reader, fields);
    } else if (type == JFR_THREAD_START || type == JFR_THREAD_RUNNING || type == JFR_THREAD_END) {
        read_lifetime(reader, fields, type == JFR_THREAD_END);
    }
}

static void read_definition(struct reader *reader, uint64_t type, struct cursor *fields) {
    if (type == JFR_CHECKPOINT) {
        constants_read(&reader->constants, fields);
    } else if (type == JFR_CLOCK) {
        uint64_t ticks = cursor_number(fields);
        reader->constants.origin = (int64_t)(cursor_number(fields) - ticks);
        if (reader->recordings)
            reader->constants.origin = recordings_begin_chunk(reader->recordings, &reader->constants.profile->info,
                                                              reader->header, reader->constants.origin);
    } else if (reader->recordings) {
        recordings_read_event(reader->recordings, &reader->constants.profile->info, type, fields);
        reader->constants.out_of_memory |= reader->recordings->out_of_memory;
    }
}

/* Leaves `*offset` at the chunk's end. */
static bool read_events(struct reader *reader, uint64_t *offset,
                        void (*take)(struct reader *, uint64_t type, struct cursor *fields)) {
    for (struct event_frame event; load_event(reader, *offset, &event); *offset += event.size) {
        if (event.size == 0)
            return true;
        take(reader, event.type, &event.fields);
        if (reader->constants.out_of_memory)
            return error_no_memory(reader->error);
        if (event.fields.failed)
            return damaged(reader, *offset);
    }
    return false;
}

/* The first event is tagent's metadata, or the two bytes with which a blank chunk begins. */
static bool check_chunk(struct reader *reader, uint64_t offset) {
    struct cursor header;
    if (!load(reader, offset, MIN(CHUNK_HEADER_SIZE, reader->length - offset), &header))
        return false;
    if (!is_magic(header) || header.end - header.at < CHUNK_HEADER_SIZE)
        return error_set(reader->error, STATUS_BAD_FILE, "not a JFR file");
    memcpy(reader->header, header.at, CHUNK_HEADER_SIZE);
    struct event_frame first;
    if (!load_event(reader, offset + CHUNK_HEADER_SIZE, &first))
        return false;
    if (first.size > 0 && first.type == JFR_METADATA) {
        cursor_number(&first.fields);
        cursor_number(&first.fields);
        if (first.size == 2 || cursor_number(&first.fields) == schema_id())
            return true;
    }
    return error_set(reader->error, STATUS_BAD_FILE, "this JFR file was not written by this version of tagent");
}

static bool read_chunk(struct reader *reader, uint64_t *offset) {
    if (!check_chunk(reader, *offset))
        return false;
    *offset += CHUNK_HEADER_SIZE;
    uint64_t first_pass = *offset;
    bool ok = read_events(reader, &first_pass, read_definition) && read_events(reader, offset, read_event);
    constants_end_chunk(&reader->constants);
    return ok;
}

bool jfr_read(int fd, uint64_t length, struct profile *profile, struct error *error) {
    return jfr_read_with_info(fd, length, profile, NULL, error);
}

bool jfr_read_with_info(int fd, uint64_t length, struct profile *profile, struct recordings *recordings,
                        struct error *error) {
    struct reader reader = {
        .fd = fd, .length = length, .error = error, .constants.profile = profile, .recordings = recordings};
    bool ok = length > 0 || error_set(error, STATUS_BAD_FILE, "not a JFR file");
    for (uint64_t offset = 0; ok && offset < length;)
        ok = read_chunk(&reader, &offset);
    constants_free(&reader.constants);
    buffer_free(&reader.window);
    return ok;
}
