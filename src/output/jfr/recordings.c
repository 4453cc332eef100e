#include "output/jfr/recordings.h"

#include <endian.h>

#include "base/clock.h"
#include "base/hash.h"
#include "output/jfr/constants.h"
#include "output/jfr/schema.h"

/* The shared clock starts this long before the first file's, so that older files fit on it too. */
#define HEADROOM (NS_PER_S * 3600 * 24 * 365 * 10)

/* Past the year 2100, and small enough that adding a time to it cannot overflow. */
#define EPOCH_OFFSET_LIMIT (INT64_C(1) << 62)

enum {
    HEADER_START_EPOCH = 32,
    HEADER_DURATION = 40,
    HEADER_START_TICKS = 48,
};

static uint64_t header_field(const uint8_t *header, size_t offset) {
    uint64_t value;
    memcpy(&value, header + offset, sizeof value);
    return be64toh(value);
}

/* Unsigned sums, because a damaged file may make them wrap. */
int64_t recordings_begin_chunk(struct recordings *recordings, struct profile_info *info, const uint8_t *header,
                               int64_t origin) {
    uint64_t start = (uint64_t)origin + header_field(header, HEADER_START_TICKS);
    uint64_t epoch_offset = header_field(header, HEADER_START_EPOCH) - start;
    bool is_first = info->end == 0;
    if (is_first)
        info->epoch_offset = (int64_t)(epoch_offset - HEADROOM) % EPOCH_OFFSET_LIMIT;
    uint64_t shift = epoch_offset - (uint64_t)info->epoch_offset;
    /* Chunks of one machine differ by jitter, which would tear apart threads that are known by their start. */
    if (shift - (uint64_t)recordings->shift + NS_PER_S > 2 * NS_PER_S)
        recordings->shift = (int64_t)shift;
    start = (start + (uint64_t)recordings->shift) % CONSTANTS_TIME_LIMIT;
    info->start = is_first ? (int64_t)start : MIN(info->start, (int64_t)start);
    info->end = MAX(info->end, (int64_t)((start + header_field(header, HEADER_DURATION)) % CONSTANTS_TIME_LIMIT));
    origin = (int64_t)(((uint64_t)origin + (uint64_t)recordings->shift) % CONSTANTS_TIME_LIMIT);
    info->jvm_start = is_first ? origin : MIN(info->jvm_start, origin);
    return origin;
}

static void read_jvm(struct recordings *recordings, struct profile_info *info, struct cursor *fields) {
    cursor_text(fields, &recordings->text);
    cursor_text(fields, &recordings->jvm_version);
    cursor_text(fields, &recordings->text);
    cursor_text(fields, &recordings->text);
    cursor_text(fields, &recordings->java_command);
    uint64_t identity[2];
    identity[0] = cursor_number(fields);
    identity[1] = cursor_below(fields, INT32_MAX);
    uint64_t key = hash_bytes(identity, sizeof identity) >> 1;
    const uint64_t *known = map_find(&recordings->jvm_indexes, key);
    recordings->current = known ? *known : recordings->jvms.count;
    if (!known && !(ARRAY_PUSH(&recordings->jvms, (struct recorded_jvm){0}) &&
                    map_put(&recordings->jvm_indexes, key, recordings->current)))
        recordings->out_of_memory = true;
    bool is_only = recordings->jvms.count == 1;
    info->pid = is_only ? (int)identity[1] : 0;
    info->jvm_version = is_only ? buffer_string(&recordings->jvm_version) : NULL;
    info->java_command = is_only ? buffer_string(&recordings->java_command) : NULL;
}

static void read_setting(struct recordings *recordings, struct profile_info *info, struct cursor *fields) {
    cursor_number(fields);
    cursor_text(fields, &recordings->text);
    bool is_event = strcmp(buffer_string(&recordings->text), "event") == 0;
    bool is_interval = strcmp(buffer_string(&recordings->text), "interval") == 0;
    bool is_wall_interval = strcmp(buffer_string(&recordings->text), "wall") == 0;
    bool is_first = event_set_count(&info->events) == 0;
    cursor_text(fields, is_event && is_first ? &recordings->event : &recordings->text);
    int64_t number = (int64_t)(strtoull(buffer_string(&recordings->text), NULL, 10) % CONSTANTS_TIME_LIMIT);
    struct event_setting *of = info->events.of;
    if (is_event && is_first) {
        const char *variant = buffer_string(&recordings->event);
        enum event main = strcmp(variant, "wall") == 0 ? EVENT_WALL : EVENT_CPU;
        event_set_add(&info->events, main, variant, of[EVENT_CPU].interval);
        if (main == EVENT_WALL)
            of[EVENT_CPU].interval = 0;
        else if (of[EVENT_WALL].interval > 0)
            event_set_add(&info->events, EVENT_WALL, "wall", of[EVENT_WALL].interval);
    } else if (is_event) {
        recordings->mixes_kinds |=
            (strcmp(buffer_string(&recordings->text), "wall") == 0) != (info->events.main == EVENT_WALL);
    } else if (is_first && (is_interval || is_wall_interval)) {
        of[is_interval ? EVENT_CPU : EVENT_WALL].interval = number;
    }
}

/* A JVM's counters only grow. A file of another release may have fewer of them, or more. */
static void read_counters(struct recordings *recordings, struct profile_info *info, struct cursor *fields) {
    for (size_t i = 0; i < COUNTER_COUNT && fields->at < fields->end && recordings->current < recordings->jvms.count;
         i++) {
        uint64_t *highest = &recordings->jvms.items[recordings->current].counters[i];
        uint64_t value = cursor_number(fields);
        info->counters[i] += value - MIN(value, *highest);
        *highest = MAX(value, *highest);
    }
}

void recordings_read_event(struct recordings *recordings, struct profile_info *info, uint64_t type,
                           struct cursor *fields) {
    if (type != JFR_JVM_INFORMATION && type != JFR_ACTIVE_SETTING && type != JFR_COUNTERS)
        return;
    cursor_number(fields); /* the time */
    if (type == JFR_JVM_INFORMATION)
        read_jvm(recordings, info, fields);
    else if (type == JFR_ACTIVE_SETTING)
        read_setting(recordings, info, fields);
    else
        read_counters(recordings, info, fields);
}

void recordings_free(struct recordings *recordings) {
    ARRAY_FREE(&recordings->jvms);
    map_free(&recordings->jvm_indexes);
    buffer_free(&recordings->event);
    buffer_free(&recordings->jvm_version);
    buffer_free(&recordings->java_command);
    buffer_free(&recordings->text);
}
