/* Marker frames, which stand in a stack where real frames are missing and say why. Any thread, not the handler. */
#pragma once

#define MARKER_TABLE(X)                                                                                                \
    /* At the root: why the stack ends early. */                                                                       \
    X(TRUNCATED, "[truncated]")                                                                                        \
    X(BROKEN_STACK, "[broken_stack]")                                                                                  \
    X(UNKNOWN_CALLER, "[unknown_caller]")                                                                              \
    X(FOREIGN_STACK, "[foreign_stack]")                                                                                \
    /* In place of some frames. */                                                                                     \
    X(UNKNOWN, "[unknown]")                                                                                            \
    X(UNKNOWN_NATIVE, "[unknown_native]")                                                                              \
    X(UNKNOWN_METHOD, "[unknown_method]")                                                                              \
    X(FREED_CODE, "[freed_code]")                                                                                      \
    X(FROZEN_FRAMES, "[frozen_frames]")                                                                                \
    /* In place of the whole stack. */                                                                                 \
    X(NO_FRAMES, "[no_frames]")                                                                                        \
    X(FILTERED, "[filtered]")                                                                                          \
    X(SIGNAL_BLOCKED, "[signal_blocked]")                                                                              \
    X(STACK_NOT_TAKEN, "[stack_not_taken]")                                                                            \
    X(COLLECTOR_BEHIND, "[collector_behind]")                                                                          \
    X(MEMLIMIT, "[memlimit reached]")                                                                                  \
    /* AsyncGetCallTrace's errors, in HotSpot's order from -1 down. */                                                 \
    X(ASGCT_NO_CLASS_LOAD, "[no_class_load]")                                                                          \
    X(ASGCT_GC_ACTIVE, "[GC_active]")                                                                                  \
    X(ASGCT_UNKNOWN_NOT_JAVA, "[unknown_not_Java]")                                                                    \
    X(ASGCT_NOT_WALKABLE_NOT_JAVA, "[not_walkable_not_Java]")                                                          \
    X(ASGCT_UNKNOWN_JAVA, "[unknown_Java]")                                                                            \
    X(ASGCT_NOT_WALKABLE_JAVA, "[not_walkable_Java]")                                                                  \
    X(ASGCT_UNKNOWN_STATE, "[unknown_state]")                                                                          \
    X(ASGCT_THREAD_EXIT, "[thread_exit]")                                                                              \
    X(ASGCT_DEOPTIMIZATION, "[deoptimization]")                                                                        \
    X(ASGCT_SAFEPOINT, "[safepoint]")

enum marker {
#define X(id, name) MARKER_##id,
    MARKER_TABLE(X)
#undef X
    MARKER_COUNT
};

/* As users see it, with the brackets. It lasts for ever. */
const char *marker_name(enum marker marker);
