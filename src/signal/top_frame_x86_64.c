/*
 * A thread that has left Java code says in its anchor where its Java frames end. Without one, it is in generated code,
 * in a native function that was called without ceremony, or has no Java frames.
 */
#include "signal/top_frame.h"

#include <ucontext.h>

#include "signal/generated_frame.h"

enum {
    MAX_NATIVE_FRAMES = 64,
    MAX_NATIVE_WORDS = 1024,
    CALL_WRAPPER_WORDS = 64, /* from the stack pointer, in the function that owns the JavaCallWrapper */
};

/* With luck the native code has not touched r13, which the interpreter's entries need. */
static bool from_native_call(struct java_walk *walk, const struct registers *at, uintptr_t slot, uintptr_t fp) {
    struct registers caller = {.pc = walk_read(walk, slot),
                               .value = {[RSP] = slot + WORD, [RBP] = fp, [R13] = at->value[R13]}};
    return walk_from_generated_code(walk, &caller);
}

/*
 * Generated code calls some native functions without setting the anchor: clocks, barriers, arithmetic. Returns where
 * the native frames seem to end, or 0. The collector checks that against the unwind tables.
 */
static uintptr_t from_leaf_call(struct java_walk *walk, const struct registers *at) {
    uintptr_t fp = at->value[RBP];
    for (int i = 0; i < MAX_NATIVE_FRAMES && walk_can_read(walk, fp) && !walk_is_entry_frame(walk, fp); i++) {
        uintptr_t link = load_word(fp);
        uintptr_t slot = slot_at(fp, SLOT_RETURN);
        if (returns_from_native_call(walk, slot)) {
            from_native_call(walk, at, slot, link);
            return slot + WORD;
        }
        if (link <= fp || code_cache_contains(walk->layout, walk_read(walk, slot)))
            break;
        fp = link;
    }
    /* Some function on the way keeps no frame pointer, or this is not a leaf call but the start of a call to Java. */
    for (int i = 0; i < MAX_NATIVE_WORDS; i++) {
        uintptr_t slot = slot_at(at->value[RSP], i);
        if (returns_from_native_call(walk, slot) && (from_native_call(walk, at, slot, at->value[RBP]) ||
                                                     from_native_call(walk, at, slot, walk_read(walk, slot - WORD))))
            return slot + WORD;
        walk->count = 0;
        uintptr_t end = walk_from_call_wrapper(walk, slot);
        if (end != 0)
            return end;
    }
    return 0;
}

/* In the JVM without an anchor, a thread has no Java frames, or is about to restore the anchor after a call to Java. */
static uintptr_t from_finished_call(struct java_walk *walk, const struct registers *at) {
    for (int i = 0; i < CALL_WRAPPER_WORDS; i++) {
        uintptr_t end = walk_from_call_wrapper(walk, slot_at(at->value[RSP], i));
        if (end != 0)
            return end;
    }
    walk->outcome = WALK_COMPLETE;
    return 0;
}

static bool from_anchor(struct java_walk *walk, const struct registers *at, struct java_frame anchor) {
    if (anchor.pc == 0) /* then it is the return address of the call into the JVM, once that call is made */
        anchor.pc = anchor.sp > at->value[RSP] ? walk_read(walk, slot_at(anchor.sp, -1)) : at->pc;
    if (walk_from(walk, anchor))
        return true;
    struct registers last = {.pc = anchor.pc, .value = {[RSP] = anchor.sp, [RBP] = anchor.fp}};
    return walk_from_generated_code(walk, &last);
}

static bool looks_like_library_code(const struct java_walk *walk, uintptr_t address) {
    return address >> 40 != 0 && address >> 47 == 0 && !walk_can_read(walk, address) &&
           !code_cache_contains(walk->layout, address);
}

/* Native code calls stubs too, for instance to flush the instruction cache. */
static bool may_have_native_caller(const struct java_walk *walk) {
    return walk->count == 1 && walk->frames[0].kind == RAW_STUB &&
           looks_like_library_code(walk, walk_read(walk, walk->stack_low));
}

static void read_registers(const ucontext_t *context, struct registers *registers) {
    static const int saved_as[REGISTER_COUNT] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                                 REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                                 REG_R12, REG_R13, REG_R14, REG_R15};
    registers->interrupted = true;
    registers->pc = (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
    for (int i = 0; i < REGISTER_COUNT; i++)
        registers->value[i] = (uintptr_t)context->uc_mcontext.gregs[saved_as[i]];
}

uintptr_t walk_interrupted_thread(struct java_walk *walk, const void *ucontext) {
    const struct hotspot_layout *layout = walk->layout;
    struct registers at;
    read_registers(ucontext, &at);
    walk->stack_low = at.value[RSP];
    walk->stack_high = load_word(walk->thread + layout->thread.stack_base);
    walk->count = 0;
    if (walk->stack_high - walk->stack_low > load_word(walk->thread + layout->thread.stack_size)) {
        walk->outcome = WALK_OTHER_STACK;
        return 0;
    }

    walk->outcome = WALK_NO_CALLER;
    bool in_native_code = !code_cache_contains(layout, at.pc);
    struct java_frame anchor = walk_read_anchor(walk, walk->thread + layout->thread.anchor);
    if (walk_can_read(walk, anchor.sp) && from_anchor(walk, &at, anchor))
        return in_native_code ? anchor.sp : 0;
    if (!in_native_code && (walk_from_generated_code(walk, &at) || !may_have_native_caller(walk)))
        return 0;
    walk->count = 0;
    if (anchor.sp != 0)
        return walk_can_read(walk, anchor.sp) ? anchor.sp : walk->stack_high;
    bool in_java = load_int(walk->thread + layout->thread.state) == layout->thread.in_java;
    uintptr_t native_end = in_java ? from_leaf_call(walk, &at) : from_finished_call(walk, &at);
    walk->native_end_guessed = native_end != 0;
    return native_end != 0 ? native_end : walk->stack_high;
}
