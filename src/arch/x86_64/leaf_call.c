/*
 * The two ways from generated code into native code that set no anchor: a plain call, and a signal. Each leaves a
 * trace on the stack, from which the registers of the generated code can be recovered.
 */
#include "arch/x86_64/generated_frame.h"

enum {
    MAX_NATIVE_FRAMES = 64,
    MAX_OPERAND_WORDS = 1024, /* between an interpreted frame's stack pointer and its frame pointer */
    SMALL_FRAME_WORDS = 8,
    USER_CODE_SEGMENT = 0x33,
    MAX_SIGNAL_FRAME_BYTES = 1024, /* without the vector registers */
};

static bool is_live_interpreted_frame(const struct java_walk *walk, uintptr_t fp, uintptr_t sp) {
    return slot_at(fp, walk->layout->slots.monitors) >= sp && walk_is_interpreted_frame(walk, fp) &&
           arch_is_return_address(walk->layout, walk_read(walk, slot_at(fp, SLOT_RETURN)));
}

/* What rbp held at the call that returns to `caller`. Only the interpreter and some stubs need it. */
static uintptr_t frame_pointer_at_call(const struct java_walk *walk, uintptr_t fp, struct java_frame caller) {
    for (int i = 0; i < MAX_NATIVE_FRAMES && fp < caller.sp && walk_can_read(walk, fp); i++)
        fp = load_word(fp);
    if (!in_interpreter(walk->layout, caller.pc))
        return fp >= caller.sp && walk_can_read(walk, fp) ? fp : caller.fp;
    /* Native code may use rbp for anything, but only live operands lie between here and the frame. */
    for (int i = 0; i < MAX_OPERAND_WORDS && slot_at(caller.sp, i) != fp; i++) {
        if (is_live_interpreted_frame(walk, slot_at(caller.sp, i), caller.sp))
            return slot_at(caller.sp, i);
    }
    return fp;
}

/* The kernel's frame is the handler's return address, a context, and the vector registers, to which that points. */
static const ucontext_t *signal_context_above(const struct java_walk *walk, uintptr_t slot) {
    const ucontext_t *context = (const ucontext_t *)(slot + WORD);
    uintptr_t vectors = walk_read(walk, slot + WORD + offsetof(ucontext_t, uc_mcontext.fpregs));
    if (vectors - slot > MAX_SIGNAL_FRAME_BYTES || !walk_can_read(walk, slot))
        return NULL;
    struct java_frame interrupted = arch_interrupted_frame(context);
    bool is_context = (uint16_t)context->uc_mcontext.gregs[REG_CSGSFS] == USER_CODE_SEGMENT &&
                      interrupted.sp > vectors && walk_can_read(walk, interrupted.sp);
    return is_context && code_cache_contains(walk->layout, interrupted.pc) ? context : NULL;
}

static struct java_frame from_call(struct java_walk *walk, const ucontext_t *context, uintptr_t fp, uintptr_t slot) {
    if (!may_return_from_native_code(walk->layout, walk_read(walk, slot)))
        return (struct java_frame){0};
    struct java_frame caller = arch_saved_frame(walk, slot + WORD);
    caller.fp = frame_pointer_at_call(walk, fp, caller);
    /* With luck the native code has not touched r13, which the interpreter's entries need. */
    uintptr_t r13 = (uintptr_t)context->uc_mcontext.gregs[REG_R13];
    struct registers at = {.pc = caller.pc, .value = {[RSP] = caller.sp, [RBP] = caller.fp, [R13] = r13}};
    walk_from_generated_code(walk, &at);
    return caller;
}

/* The signal found a stub that a native function had called. That function is left out, and is taken to be small. */
static void from_below_stub(struct java_walk *walk, const ucontext_t *context) {
    for (int i = 0; i < SMALL_FRAME_WORDS && walk->outcome == WALK_NO_CALLER; i++) {
        struct java_walk rest = *walk;
        rest.frames++;
        rest.limit--;
        from_call(&rest, context, walk->native_caller.fp, slot_at(walk->native_caller.sp, i - 1));
        if (rest.outcome != WALK_NO_CALLER) {
            walk->count = 1 + rest.count;
            walk->outcome = rest.outcome;
            walk->settled_sp = rest.settled_sp;
        }
    }
}

struct java_frame arch_walk_from_trace(struct java_walk *walk, const ucontext_t *context, uintptr_t slot) {
    const ucontext_t *older = signal_context_above(walk, slot);
    if (!older)
        return from_call(walk, context, arch_interrupted_frame(context).fp, slot);
    walk->native_caller.sp = 0;
    arch_walk_from_interrupted(walk, older);
    if (walk->native_caller.sp != 0)
        from_below_stub(walk, older);
    return arch_interrupted_frame(older);
}
