/*
 * HotSpot's stack, frame by frame, for the handler. It reads only the thread's own stack above the interrupted stack
 * pointer, its JavaThread and committed code, so it cannot fault. Method and class data are left to the collector.
 */
#pragma once

#include "arch/walk.h"

/*
 * Adds a fully built frame and its callers, and sets the outcome. Since the frame is often a guess, a walk that breaks
 * within a few frames adds nothing and returns false.
 */
bool java_walk_from(struct java_walk *walk, struct java_frame frame);
