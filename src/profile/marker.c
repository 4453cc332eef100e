#include "profile/marker.h"

static const char *const names[MARKER_COUNT] = {
    [MARKER_TRUNCATED] = "[truncated]",
    [MARKER_BROKEN_STACK] = "[broken_stack]",
    [MARKER_UNKNOWN_CALLER] = "[unknown_caller]",
    [MARKER_FOREIGN_STACK] = "[foreign_stack]",
    [MARKER_UNKNOWN] = "[unknown]",
    [MARKER_UNKNOWN_NATIVE] = "[unknown_native]",
    [MARKER_UNKNOWN_METHOD] = "[unknown_method]",
    [MARKER_FREED_CODE] = "[freed_code]",
    [MARKER_FROZEN_FRAMES] = "[frozen_frames]",
    [MARKER_NO_FRAMES] = "[no_frames]",
    [MARKER_FILTERED] = "[filtered]",
    [MARKER_SIGNAL_BLOCKED] = "[signal_blocked]",
    [MARKER_STACK_NOT_TAKEN] = "[stack_not_taken]",
    [MARKER_COLLECTOR_BEHIND] = "[collector_behind]",
    [MARKER_MEMLIMIT] = "[memlimit reached]",
    [MARKER_ASGCT_NO_CLASS_LOAD] = "[no_class_load]",
    [MARKER_ASGCT_GC_ACTIVE] = "[GC_active]",
    [MARKER_ASGCT_UNKNOWN_NOT_JAVA] = "[unknown_not_Java]",
    [MARKER_ASGCT_NOT_WALKABLE_NOT_JAVA] = "[not_walkable_not_Java]",
    [MARKER_ASGCT_UNKNOWN_JAVA] = "[unknown_Java]",
    [MARKER_ASGCT_NOT_WALKABLE_JAVA] = "[not_walkable_Java]",
    [MARKER_ASGCT_UNKNOWN_STATE] = "[unknown_state]",
    [MARKER_ASGCT_THREAD_EXIT] = "[thread_exit]",
    [MARKER_ASGCT_DEOPTIMIZATION] = "[deoptimization]",
    [MARKER_ASGCT_SAFEPOINT] = "[safepoint]",
};

const char *marker_name(enum marker marker) {
    return names[marker];
}
