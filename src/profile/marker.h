/* Marker frames, which stand in a stack where real frames are missing and say why. Any thread, not the handler. */
#pragma once

enum marker {
    /* At the root: why the stack ends early. */
    MARKER_TRUNCATED,
    MARKER_BROKEN_STACK,
    MARKER_UNKNOWN_CALLER,
    MARKER_FOREIGN_STACK,
    /* In place of some frames. */
    MARKER_UNKNOWN,
    MARKER_UNKNOWN_NATIVE,
    MARKER_UNKNOWN_METHOD,
    MARKER_FREED_CODE,
    MARKER_FROZEN_FRAMES,
    /* In place of the whole stack. */
    MARKER_NO_FRAMES,
    MARKER_FILTERED,
    MARKER_SIGNAL_BLOCKED,
    MARKER_STACK_NOT_TAKEN,
    MARKER_COLLECTOR_BEHIND,
    MARKER_MEMLIMIT,
    /* AsyncGetCallTrace's errors, in HotSpot's order from -1 down. */
    MARKER_ASGCT_NO_CLASS_LOAD,
    MARKER_ASGCT_GC_ACTIVE,
    MARKER_ASGCT_UNKNOWN_NOT_JAVA,
    MARKER_ASGCT_NOT_WALKABLE_NOT_JAVA,
    MARKER_ASGCT_UNKNOWN_JAVA,
    MARKER_ASGCT_NOT_WALKABLE_JAVA,
    MARKER_ASGCT_UNKNOWN_STATE,
    MARKER_ASGCT_THREAD_EXIT,
    MARKER_ASGCT_DEOPTIMIZATION,
    MARKER_ASGCT_SAFEPOINT,
    MARKER_COUNT,
};

/* As users see it, with the brackets. It lasts for ever. */
const char *marker_name(enum marker marker);
