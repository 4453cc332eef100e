/*
 * A thread that has left Java code says in its anchor where its Java frames end. Without one, it is in generated code,
 * in a native function that was called without ceremony, or has no Java frames.
 */
#include "signal/top_frame.h"

#include "arch/arch.h"
#include "signal/java_walk.h"

enum {
    CALL_WRAPPER_WORDS = 64, /* from the stack pointer, in the function that owns the JavaCallWrapper */
};

/* In the JVM without an anchor, a thread has no Java frames, or is about to restore the anchor after a call to Java. */
static uintptr_t from_finished_call(struct java_walk *walk) {
    for (int i = 0; i < CALL_WRAPPER_WORDS; i++) {
        uintptr_t end = walk_from_call_wrapper(walk, slot_at(walk->stack_low, i));
        if (end != 0)
            return end;
    }
    walk->outcome = WALK_COMPLETE;
    return 0;
}

static bool from_anchor(struct java_walk *walk, struct java_frame top, struct java_frame anchor) {
    if (anchor.pc == 0) /* then it is the return address of the call into the JVM, once that call is made */
        anchor.pc = anchor.sp > top.sp ? arch_saved_frame(walk, anchor.sp).pc : top.pc;
    if (java_walk_from(walk, anchor))
        return true;
    return arch_walk_from_return(walk, anchor);
}

/* Native code calls stubs too, for instance to flush the instruction cache. */
static bool may_have_native_caller(const struct java_walk *walk, const ucontext_t *context) {
    if (walk->count != 1 || walk->frames[0].kind != RAW_STUB || !walk_can_read(walk, walk->stack_low))
        return false;
    uintptr_t caller = arch_caller_of_frameless(context).pc;
    return caller >> 40 != 0 && caller >> arch_abi.address_bits == 0 && !walk_can_read(walk, caller) &&
           !code_cache_contains(walk->layout, caller);
}

uintptr_t walk_interrupted_thread(struct java_walk *walk, const ucontext_t *context) {
    const struct hotspot_layout *layout = walk->layout;
    struct java_frame top = {.sp = (uintptr_t)__builtin_frame_address(0)};
    if (context)
        top = arch_interrupted_frame(context);
    walk->follow = java_walk_from;
    walk->stack_low = top.sp;
    walk->stack_high = load_word(walk->thread + layout->thread.stack_base);
    walk->count = 0;
    if (walk->stack_high - walk->stack_low > load_word(walk->thread + layout->thread.stack_size)) {
        walk->outcome = WALK_OTHER_STACK;
        return 0;
    }

    walk->outcome = WALK_NO_CALLER;
    bool in_native_code = !code_cache_contains(layout, top.pc);
    struct java_frame anchor = walk_read_anchor(walk, walk->thread + layout->thread.anchor);
    if (walk_can_read(walk, anchor.sp) && from_anchor(walk, top, anchor))
        return in_native_code ? anchor.sp : 0;
    if (!in_native_code) {
        bool found = arch_walk_from_interrupted(walk, context);
        if (found || !may_have_native_caller(walk, context))
            return 0;
    }
    walk->count = 0;
    if (anchor.sp != 0)
        return walk_can_read(walk, anchor.sp) ? anchor.sp : walk->stack_high;
    uintptr_t native_end = 0;
    if (!context)
        walk->outcome = WALK_COMPLETE;
    else if (load_int(walk->thread + layout->thread.state) == layout->thread.in_java)
        native_end = arch_walk_from_leaf_call(walk, context);
    else
        native_end = from_finished_call(walk);
    walk->native_end_guessed = native_end != 0;
    return native_end != 0 ? native_end : walk->stack_high;
}
