/*
 * JDK 8 stops G1's marking thread before it tells agents of its end. If daemon threads then cause two collections, the
 * second waits for that thread for ever, so time spent in VMDeath can hang the exit. There the agent ends a step
 * sooner: after the last shutdown hook, or in Runtime.halt.
 */
#pragma once

#include <jni.h>

/* Once, on a Java thread. `at_exit` is called then. It does nothing in other JVMs. */
void exit_hook_install(JNIEnv *jni, void (*at_exit)(void));
