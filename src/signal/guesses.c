#include "signal/guesses.h"

#include "arch/arch.h"
#include "base/array.h"

enum {
    MAX_GUESSES = 24,
    MAX_NATIVE_BYTES = 64 * 1024,
    CALL_WRAPPER_WORDS = 64, /* from the stack pointer, in the function that owns the JavaCallWrapper */
};

/* A walk that puts its frames after those of the earlier guesses, and leaves room for its RAW_GUESS. */
static struct java_walk next_guess(const struct java_walk *walk) {
    struct java_walk guess = *walk;
    guess.frames += walk->count + 1;
    guess.count = 0;
    guess.outcome = WALK_NO_CALLER;
    return guess;
}

static void keep_guess(struct java_walk *walk, const struct java_walk *guess, struct java_frame start) {
    walk->frames[walk->count] = (struct raw_frame){
        .address = start.pc, .detail = (uint32_t)start.sp, .offset = guess->outcome, .kind = RAW_GUESS};
    walk->count += 1 + MIN(guess->count, guess->limit);
    walk->has_guesses = true;
}

/* An old trace leads into the true stack within a few frames, if it leads anywhere. The true one lies below that. */
uintptr_t guesses_in_java(struct java_walk *walk, const ucontext_t *context) {
    uintptr_t search_end = MIN(walk->stack_low + MAX_NATIVE_BYTES, walk->stack_high);
    uintptr_t needed_end = 0;
    int guesses_left = MAX_GUESSES;
    struct java_walk guess = next_guess(walk);
    uintptr_t first = walk->native_caller.sp != 0 ? walk->native_caller.sp - WORD : walk->stack_low;
    for (uintptr_t slot = first; slot < search_end; slot += WORD) {
        struct java_frame start = arch_walk_from_trace(&guess, context, slot);
        if (start.sp == 0) /* or the JVM is just starting or ending a call to Java */
            start.sp = walk_from_call_wrapper(&guess, slot);
        if (start.sp == 0)
            continue;
        keep_guess(walk, &guess, start);
        needed_end = MAX(needed_end, start.sp);
        if (guess.outcome == WALK_COMPLETE || guess.outcome == WALK_TRUNCATED)
            search_end = MIN(search_end, guess.settled_sp);
        guesses_left--;
        if (guesses_left == 0 || walk->count >= GUESS_ROOM)
            break;
        guess = next_guess(walk);
    }
    return needed_end == 0 ? 0 : MAX(needed_end, search_end);
}

uintptr_t guesses_in_jvm(struct java_walk *walk) {
    struct java_walk guess = next_guess(walk);
    for (int i = 0; i < CALL_WRAPPER_WORDS; i++) {
        uintptr_t end = walk_from_call_wrapper(&guess, slot_at(walk->stack_low, i));
        if (end != 0) {
            keep_guess(walk, &guess, (struct java_frame){.sp = end});
            return end;
        }
    }
    return 0;
}
