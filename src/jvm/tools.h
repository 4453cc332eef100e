/*
 * The agent's JVMTI environments. Each listener has its own, because HotSpot can lose an event while an environment's
 * callbacks are being replaced. They last as long as the JVM. Any thread, not the handler.
 */
#pragma once

#include <jvmti.h>
#include <stdbool.h>

enum tools_user {
    TOOLS_AGENT,
    TOOLS_THREADS,
    TOOLS_PAUSES,
    TOOLS_STUBS,
    TOOLS_ASGCT,
    TOOLS_USER_COUNT
};

/* After vm_structs_load. `at_launch`: from Agent_OnLoad. Gives JNI_EDETACHED while the JVM is starting or ending. */
jint tools_open(JavaVM *vm, bool at_launch);

/* After tools_open has succeeded. */
jvmtiEnv *tools_of(enum tools_user user);
