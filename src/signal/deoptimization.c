#include "signal/deoptimization.h"

#include "arch/arch.h"

/* Continuation.enterSpecial is one. The description names it as the caller and omits the frames in the heap. */
static bool is_native_method(const struct hotspot_layout *layout, uintptr_t pc) {
    struct code_blob blob;
    return code_cache_find(layout, pc, &blob) && blob.is_nmethod &&
           load_byte(blob.start + layout->deoptimization.compile_level) == 0;
}

uintptr_t walk_from_deoptimization(struct java_walk *walk, uintptr_t pc) {
    const struct hotspot_layout *layout = walk->layout;
    uintptr_t description =
        layout->deoptimization.is_known ? load_word(walk->thread + layout->deoptimization.current) : 0;
    if (description == 0)
        return 0;
    int size = layout->deoptimization.caller - layout->deoptimization.old_frame;
    struct java_frame old = arch_read_vm_frame(description + layout->deoptimization.old_frame, size);
    struct java_frame caller = arch_read_vm_frame(description + layout->deoptimization.caller, size);
    struct code_blob stub, method;
    if (!code_cache_find(layout, old.pc, &method) || !method.is_nmethod || caller.sp != old.sp + method.frame_size ||
        is_native_method(layout, caller.pc))
        return 0;
    if (code_cache_find(layout, pc, &stub))
        walk_add_blob(walk, &stub, pc);
    walk_add_blob(walk, &method, old.pc);
    if (walk->follow(walk, caller))
        return caller.sp;
    walk->count = 0;
    return 0;
}
