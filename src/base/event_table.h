/*
 * All that tagent can sample, in one table. Options, help, the profile, readers and writers go by its rows and never by
 * a particular event. A new event is a row here and a file in src/events/ that defines `NAME_source`.
 * It is constant. Any context, the handler included.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/clock.h"
#include "base/text.h"

/* Identifier, name, the help of the option `NAME[=INTERVAL]`, and the other fields of struct event_type. */
/* clang-format off */
#define EVENT_TABLE(X)                                                                                                 \
    X(CPU, cpu, "Sample CPU time, alone or beside another event. Alone it is `event=cpu`. Default: 10ms.",             \
      .title = "CPU", .label = "CPU", .column = "CPU", .unit = UNIT_NANOSECONDS, .default_interval = 10 * NS_PER_MS,   \
      .jfr_type = "jdk.ExecutionSample",                                                                               \
      .variants = {{"itimer", "CPU time, by one timer for the process (the default)"},                                 \
                   {"ctimer", "CPU time, by a timer for each thread"},                                                 \
                   {"cpu", "CPU time, by perf's clock, down to 100us"}})                                               \
    X(WALL, wall, "Sample wall-clock time, alone or beside another event. Default: 50ms.",                             \
      .title = "thread time", .label = "wall time", .column = "Time", .unit = UNIT_NANOSECONDS,                        \
      .default_interval = 50 * NS_PER_MS,                                                                              \
      .detail = DETAIL_THREAD_STATE, .jfr_type = "profiler.WallClockSample",                                           \
      .variants = {{"wall", "time on the clock, running or waiting"}})
/* clang-format on */

enum event {
#define X(id, ...) EVENT_##id,
    EVENT_TABLE(X)
#undef X
    EVENT_COUNT
};

/* Of a sample's value, and of the interval. */
enum event_unit {
    UNIT_NANOSECONDS,
};

/* What a sample's `detail` is. */
enum event_detail {
    DETAIL_NONE,         /* always 0 */
    DETAIL_THREAD_STATE, /* an enum thread_state */
};

enum thread_state {
    STATE_RUNNING,
    STATE_SLEEPING, /* in any wait: parked, blocked, or in a system call that sleeps */
    STATE_COUNT,
};

#define EVENT_MAX_VARIANTS 3

/* One way of sampling an event: a value of the option `event`. */
struct event_variant {
    const char *name;
    const char *help;
};

struct event_type {
    const char *name;
    const char *title;  /* of its values, as in "2 s of CPU" */
    const char *label;  /* beside the other events, as on the page's switch */
    const char *column; /* above its values in a table */
    enum event_unit unit;
    int64_t default_interval;
    enum event_detail detail;
    const char *jfr_type;  /* output/jfr/types.c may declare it; otherwise it gets a plain layout */
    const char *jfr_value; /* its field with a sample's value; NULL for the two that tagent.SampleWeight covers */
    struct event_variant variants[EVENT_MAX_VARIANTS + 1]; /* they end with a NULL name */
};

extern const struct event_type event_types[EVENT_COUNT];

/* How one event is sampled. */
struct event_setting {
    bool is_on;
    const char *variant; /* it outlives the setting; NULL when not known */
    int64_t interval;    /* 0 when not known */
    int64_t longest;     /* 0, unless parts of a profile had different intervals: `interval` is then the shortest */
};

/* The events that a command asks for, or that a profile holds. */
struct event_set {
    enum event main; /* the one that a format of one event shows */
    struct event_setting of[EVENT_COUNT];
};

/* Turns an event on. The first becomes the main one. */
void event_set_add(struct event_set *set, enum event event, const char *variant, int64_t interval);

/* Takes in how another part of the profile was sampled. */
void event_setting_merge(struct event_setting *setting, struct event_setting part);

int event_set_count(const struct event_set *set);

/* In any letter case. NULL when there is none. */
const struct event_variant *event_variant_named(struct text name, enum event *event);

/* STATE_RUNNING for an event whose samples have no state. */
static inline enum thread_state event_thread_state(enum event event, uint32_t detail) {
    return event_types[event].detail == DETAIL_THREAD_STATE ? (enum thread_state)detail : STATE_RUNNING;
}
