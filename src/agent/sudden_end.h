/*
 * The ends of a JVM that VMDeath does not announce: the process calls exit without DestroyJavaVM, as the java launcher
 * does when the heap is too full for that, and -XX:+ExitOnOutOfMemoryError. Any thread, not the handler.
 */
#pragma once

#include <stdbool.h>

/* Once. `at_end` then runs on a thread of its own, and the process ends without it if it takes too long. */
void sudden_end_install(void (*at_end)(void));

/*
 * HotSpot ends the process for that flag without any call that an agent could see. So while there is a profile to lose,
 * tagent clears the flag and does the same itself, after `at_end`. One caller at a time.
 */
void sudden_end_watch(bool has_profile);
