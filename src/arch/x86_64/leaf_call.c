/* Generated code calls some native functions without setting the anchor: clocks, barriers, arithmetic. */
#include "arch/x86_64/generated_frame.h"

#define MAX_NATIVE_FRAMES 64
#define MAX_NATIVE_WORDS 1024

/* With luck the native code has not touched r13, which the interpreter's entries need. */
static bool from_native_call(struct java_walk *walk, const struct registers *at, uintptr_t slot, uintptr_t fp) {
    struct registers caller = {.pc = walk_read(walk, slot),
                               .value = {[RSP] = slot + WORD, [RBP] = fp, [R13] = at->value[R13]}};
    return walk_from_generated_code(walk, &caller);
}

uintptr_t arch_walk_from_leaf_call(struct java_walk *walk, const ucontext_t *context) {
    struct registers registers = context_registers(context);
    const struct registers *at = &registers;
    uintptr_t fp = at->value[RBP];
    for (int i = 0; i < MAX_NATIVE_FRAMES && walk_can_read(walk, fp) && walk_call_wrapper(walk, fp) == 0; i++) {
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
        if (returns_from_native_call(walk, slot)) {
            if (from_native_call(walk, at, slot, at->value[RBP]))
                return slot + WORD;
            if (from_native_call(walk, at, slot, walk_read(walk, slot - WORD)))
                return slot + WORD;
        }
        walk->count = 0;
        uintptr_t end = walk_from_call_wrapper(walk, slot);
        if (end != 0)
            return end;
    }
    return 0;
}
