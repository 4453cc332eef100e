/*
 * The types in tagent's JFR files, and the metadata event that declares them. Fields are written in the order of
 * types.c's table, and async-profiler's converter reads many of them by position. Any thread, not the handler.
 */
#pragma once

#include <stdint.h>

#include "base/buffer.h"
#include "formats/jfr_chunk.h"
#include "formats/jfr_names.h"

/* All are below 'L', the type that a chunk header has when it is read as an event (see chunk.h). */
enum jfr_type {
    JFR_METADATA = CHUNK_METADATA_TYPE,
    JFR_CHECKPOINT = CHUNK_CHECKPOINT_TYPE,

    JFR_BOOLEAN = 4,
    JFR_INT,
    JFR_LONG,
    JFR_STRING,

    JFR_LABEL,
    JFR_DESCRIPTION,
    JFR_CATEGORY,
    JFR_CONTENT_TYPE,
    JFR_TIMESTAMP,
    JFR_TIMESPAN,
    JFR_DATA_AMOUNT,

    JFR_THREAD,
    JFR_THREAD_GROUP,
    JFR_THREAD_STATE,
    JFR_NAME_ORIGIN,
    JFR_SYMBOL,
    JFR_CLASS,
    JFR_CLASS_LOADER,
    JFR_PACKAGE,
    JFR_METHOD,
    JFR_NATIVE_FUNCTION,
    JFR_FRAME_TYPE,
    JFR_STACK_FRAME,
    JFR_STACK_TRACE,

    JFR_FIRST_EVENT,
    JFR_EXECUTION_SAMPLE = JFR_FIRST_EVENT,
    JFR_WALL_SAMPLE,
    JFR_SAMPLE_WEIGHT,
    JFR_THREAD_NAME,
    JFR_THREAD_START,
    JFR_THREAD_RUNNING,
    JFR_THREAD_END,
    JFR_COUNTERS,
    JFR_CLOCK,
    JFR_ACTIVE_RECORDING,
    JFR_ACTIVE_SETTING,
    JFR_JVM_INFORMATION,
    JFR_OS_INFORMATION,
    JFR_CPU_INFORMATION,
    JFR_PHYSICAL_MEMORY,
    JFR_VIRTUALIZATION,
    JFR_PLAIN_SAMPLE, /* plus an enum event: for a row of the event table that names none of the types above */
    JFR_TYPE_COUNT = JFR_PLAIN_SAMPLE + EVENT_COUNT,
};

/* The keys begin at 1. The converter takes STATE_DEFAULT for a CPU sample, and any other for a wall sample. */
static inline uint64_t schema_state_key(enum jfr_state state) {
    return 1 + state;
}

/* The type that the event's row names. */
enum jfr_type schema_type_of(enum event event);

/* `utc_offset` is in seconds. */
void schema_append_metadata(struct buffer *out, long utc_offset);

/* The least metadata that Mission Control accepts: one type. */
void schema_append_blank_metadata(struct buffer *out);

/* The pools whose content never changes, as they stand in a checkpoint. Gives their number. */
unsigned schema_append_fixed_pools(struct buffer *out);
