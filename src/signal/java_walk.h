/*
 * HotSpot's stack, frame by frame, for the handler. It reads only the thread's own stack above the interrupted stack
 * pointer, its JavaThread and committed code, so it cannot fault. Method and class data are left to the collector.
 */
#pragma once

#include <ucontext.h>

#include "arch/walk.h"

/*
 * Walks the Java frames of the interrupted thread, and sets the walk's stack bounds and outcome. Returns where the
 * native frames above them end, or 0 if it has none or is on another stack. Without a context, the calling thread is
 * walked from its anchor. The frames need GUESS_ROOM beyond the limit.
 */
uintptr_t walk_interrupted_thread(struct java_walk *walk, const ucontext_t *context);
