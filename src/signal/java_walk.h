/*
 * HotSpot's stack, frame by frame, for the handler. It reads only the thread's own stack above the interrupted stack
 * pointer, its JavaThread and committed code, so it cannot fault. Method and class data are left to the collector.
 */
#pragma once

#include "signal/code_cache.h"
#include "signal/raw_stack.h"

/* An interpreted frame, in words from its frame pointer. The layout has the slots that moved between releases. */
enum {
    SLOT_RETURN = 1,
    SLOT_LINK = 0,
    SLOT_SENDER_SP = -1,
    SLOT_METHOD = -3
};

struct java_frame {
    uintptr_t pc;
    uintptr_t sp; /* as the frame's own code left it, before an adapter or the interpreter extended it */
    uintptr_t fp;
};

struct java_walk {
    const struct hotspot_layout *layout;
    uintptr_t thread;
    uintptr_t stack_low, stack_high;
    struct raw_frame *frames; /* the caller's, with room for `limit` */
    uint32_t limit;
    uint32_t count; /* frames seen, of which the first `limit` are stored */
    void *spare;    /* the caller's memory for copies of a virtual thread's heap frames */
    size_t spare_size;
    enum walk_outcome outcome;
    bool native_end_guessed;
};

static inline bool walk_can_read(const struct java_walk *walk, uintptr_t address) {
    return address >= walk->stack_low && address <= walk->stack_high - WORD && address % WORD == 0;
}

/* The word at an address on the stack, or 0 for any other address. */
static inline uintptr_t walk_read(const struct java_walk *walk, uintptr_t address) {
    return walk_can_read(walk, address) ? load_word(address) : 0;
}

static inline uintptr_t slot_at(uintptr_t base, int words) {
    return base + (uintptr_t)((intptr_t)words * WORD);
}

static inline void walk_add(struct java_walk *walk, struct raw_frame frame) {
    if (walk->count < walk->limit)
        walk->frames[walk->count] = frame;
    walk->count++;
}

/* Adds an nmethod's or a stub's frame. A pc of 0 stands for the method alone, with nothing inlined. */
void walk_add_blob(struct java_walk *walk, const struct code_blob *blob, uintptr_t pc);

bool walk_is_interpreted_frame(const struct java_walk *walk, uintptr_t fp);

/* Whether fp is the frame pointer of the stub through which the JVM calls Java. */
bool walk_is_entry_frame(const struct java_walk *walk, uintptr_t fp);

/* The frame that a JavaFrameAnchor describes. Its sp is 0 if there is none, and its pc may be 0. */
struct java_frame walk_read_anchor(const struct java_walk *walk, uintptr_t anchor);

/* The same for a copy on the stack, with the pc filled in. False if the address is not on the stack. */
bool walk_read_saved_anchor(const struct java_walk *walk, uintptr_t anchor, struct java_frame *frame);

/*
 * Adds a fully built frame and its callers, and sets the outcome. Since the frame is often a guess, a walk that breaks
 * within a few frames adds nothing and returns false.
 */
bool walk_from(struct java_walk *walk, struct java_frame frame);
