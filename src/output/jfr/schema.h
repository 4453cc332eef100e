/*
 * The types in tagent's JFR files, and the metadata event that declares them. Fields are written in the order of
 * schema.c's tables, and async-profiler's converter reads many of them by position. Any thread, not the handler.
 */
#pragma once

#include <stdint.h>

#include "base/buffer.h"
#include "profile/profile.h"

/* All are below 'L', the type that a chunk header has when it is read as an event (see chunk.h). */
enum jfr_type {
    JFR_METADATA,
    JFR_CHECKPOINT,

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
    JFR_TYPE_COUNT,
};

/* Keys of the thread state pool. The converter takes STATE_DEFAULT for a CPU sample and any other for a wall sample. */
enum jfr_state {
    JFR_STATE_CPU = 1,
    JFR_STATE_RUNNABLE,
    JFR_STATE_SLEEPING,
    JFR_STATE_END,
};

/* Keys of the frame type pool are those of enum frame_type, but for this one: the converter has 5 for the kernel. */
enum {
    JFR_FRAME_C1 = 6,
    JFR_ORIGIN_COUNT = ORIGIN_PLACEHOLDER + 1,
};

/* The modifiers of every method that is not Java. */
#define JFR_MODIFIER_NATIVE 0x100

/* What readers show as "N/A" in a timestamp. */
#define JFR_NO_TIME INT64_MIN

/*
 * The metadata ids. JDK readers skip metadata whose id they have just seen, and tagent's reader knows its own files by
 * it. The first follows the tables; raise SCHEMA_REVISION when a field changes only its meaning.
 */
uint64_t schema_id(void);
#define SCHEMA_BLANK_ID 0

/* `utc_offset` is in seconds. */
void schema_append_metadata(struct buffer *out, long utc_offset);

/* The least metadata that Mission Control accepts: one type. */
void schema_append_blank_metadata(struct buffer *out);

/* The pools whose content never changes, as they stand in a checkpoint. Gives their number. */
unsigned schema_append_fixed_pools(struct buffer *out);
