/*
 * The interrupted frame is the hard one: it may be half built, half removed, or belong to code that describes no frame
 * at all. Each case below lists where its caller can be, likeliest first. A guess counts only if it is a return address
 * and the walk from it holds up. The order matters, because a stack is full of old return addresses.
 */
#include "arch/x86_64/generated_frame.h"

#include "base/array.h"

enum {
    FEW_WORDS = 6,
    MAX_SAVED_WORDS = 512,     /* all registers, vectors included */
    MAX_ARGUMENT_BYTES = 2100, /* what an adapter adds to a frame */
    MAX_THAW_BLOB_BYTES = 8192,
    CALL_STUB_BYTES = 384, /* on either side of its call */
};

bool returns_from_native_call(const struct java_walk *walk, uintptr_t slot) {
    uintptr_t target = call_target(walk->layout, walk_read(walk, slot));
    return target != 0 && !code_cache_contains(walk->layout, target);
}

/*
 * Interpreted and entry frames are found by their frame pointer, which compiled code may pass on untouched. An old
 * return address would then skip all frames in between, unless the stack pointer has to fit too. An adapter moves it
 * by no more than the size of the arguments.
 */
static bool fits_frame_pointer(const struct java_walk *walk, struct java_frame caller) {
    enum {
        SLOT_LAST_SP = -2,
        SLOT_ARGUMENT_COUNT = 2,
        ENTRY_FRAME_WORDS = 12,
        SLACK = 4 * WORD
    };
    uintptr_t arguments_end, last_sp;
    if (caller.pc == walk->layout->call_stub_return) {
        arguments_end = slot_at(caller.fp, -ENTRY_FRAME_WORDS);
        last_sp = slot_at(arguments_end, -(uint8_t)walk_read(walk, slot_at(caller.fp, SLOT_ARGUMENT_COUNT)));
    } else if (in_interpreter(walk->layout, caller.pc)) {
        arguments_end = slot_at(caller.fp, walk->layout->slots.monitors);
        last_sp = walk_read(walk, slot_at(caller.fp, SLOT_LAST_SP));
        if ((intptr_t)last_sp < 0) /* in words from the frame pointer, in newer releases */
            last_sp = caller.fp + last_sp * WORD;
    } else {
        return true;
    }
    return last_sp == 0 || caller.sp + (arguments_end - last_sp) + SLACK >= last_sp;
}

static bool try_caller(struct java_walk *walk, struct java_frame caller) {
    return arch_is_return_address(walk->layout, caller.pc) && walk->follow(walk, caller);
}

/* The caller's frame pointer is still in its register, or has been saved next to the return address. */
static bool try_slot(struct java_walk *walk, const struct registers *at, uintptr_t slot) {
    uintptr_t pc = walk_read(walk, slot);
    if (!arch_is_return_address(walk->layout, pc) || returns_from_native_call(walk, slot))
        return false;
    struct java_frame caller = {pc, slot + WORD, at->value[RBP]};
    struct code_blob blob;
    if (code_cache_find(walk->layout, pc, &blob) && blob.is_nmethod)
        caller.sp += pushed_bytes_at(&blob, pc);
    if (fits_frame_pointer(walk, caller) && walk->follow(walk, caller))
        return true;
    caller.fp = walk_read(walk, slot - WORD);
    return fits_frame_pointer(walk, caller) && walk->follow(walk, caller);
}

static bool try_depth(struct java_walk *walk, const struct registers *at, int depth) {
    return depth >= 0 && try_slot(walk, at, at->value[RSP] + depth);
}

static bool try_slots(struct java_walk *walk, const struct registers *at, int first, int last) {
    for (int i = first; i <= last; i++) {
        if (try_depth(walk, at, i * WORD))
            return true;
    }
    return false;
}

static bool try_return(struct java_walk *walk, const struct code_blob *blob, const struct registers *at) {
    struct java_frame caller;
    if (!play_return(walk, blob, at, &caller))
        return false;
    return walk->follow(walk, caller);
}

/* The first and last instructions of any code. */
static bool try_edge(struct java_walk *walk, const struct code_blob *blob, const struct registers *at) {
    if (try_return(walk, blob, at))
        return true;
    return try_depth(walk, at, frame_depth_at_edge(blob, at->pc));
}

/* On the way into the interpreter, r13 holds the caller's stack pointer and the return address floats. */
static bool try_sender_register(struct java_walk *walk, const struct registers *at, uintptr_t pc) {
    return at->value[R13] - at->value[RSP] < MAX_ARGUMENT_BYTES &&
           try_caller(walk, (struct java_frame){pc, at->value[R13], at->value[RBP]});
}

/* Where the return address is by the blob's frame size, or -1 if it is not known from where on that size holds. */
static int depth_by_frame_size(const struct hotspot_layout *layout, const struct code_blob *blob, uintptr_t pc) {
    uintptr_t code = code_blob_code_start(layout, blob);
    uintptr_t body = code_blob_body_start(layout, blob);
    if (body == 0)
        body = end_of_stub_prologue(blob, code);
    if (body == 0 || blob->frame_size == 0)
        return -1;
    if (pc < body)
        return frame_depth_in_prologue(blob, code, pc);
    return blob->frame_size - WORD + pushed_bytes_at(blob, pc);
}

enum call_fit {
    CALLS_ANOTHER_METHOD, /* an old return address, unless the call has been patched since */
    CALLS_UNKNOWN,
    CALLS_THIS_METHOD,
};

static bool try_depth_fitting(struct java_walk *walk, const struct registers *at, int depth,
                              const struct code_blob *nmethod, enum call_fit least) {
    const struct hotspot_layout *layout = walk->layout;
    uintptr_t target = depth >= 0 ? call_target(layout, walk_read(walk, at->value[RSP] + depth)) : 0;
    enum call_fit fit = CALLS_UNKNOWN;
    struct code_blob callee;
    /* A method handle's nmethod, which has no frame, and the caller's own stubs jump on to any method. */
    if (code_cache_find(layout, target, &callee) && callee.is_nmethod && callee.frame_size > 0 &&
        target < code_blob_stubs_start(layout, &callee)) {
        bool same =
            load_word(callee.start + layout->nmethod.method) == load_word(nmethod->start + layout->nmethod.method);
        fit = same ? CALLS_THIS_METHOD : CALLS_ANOTHER_METHOD;
    }
    return fit >= least && try_depth(walk, at, depth);
}

/* The slow paths of garbage collectors' barriers save registers below the frame. */
static bool try_saved_registers(struct java_walk *walk, const struct registers *at, const struct code_blob *nmethod) {
    for (int saved = 0; saved <= MAX_SAVED_WORDS; saved++) {
        if (try_depth_fitting(walk, at, nmethod->frame_size + (saved - 1) * WORD, nmethod, CALLS_UNKNOWN))
            return true;
    }
    return false;
}

static bool from_nmethod(struct java_walk *walk, const struct code_blob *blob, const struct registers *at) {
    const struct hotspot_layout *layout = walk->layout;
    bool in_stubs = at->pc >= code_blob_stubs_start(layout, blob);
    /* In a stub on the way to a callee, the return address leads back into this method. */
    if (in_stubs && try_depth(walk, at, 0))
        return true;
    walk_add_blob(walk, blob, 0);
    if (try_edge(walk, blob, at))
        return true;
    if (at->pc >= code_blob_body_start(layout, blob) && !in_stubs) {
        walk->count = 0;
        walk_add_blob(walk, blob, at->pc + at->interrupted); /* debug information describes the code before it */
    }
    int depth = depth_by_frame_size(layout, blob, at->pc);
    if (try_depth_fitting(walk, at, depth, blob, CALLS_UNKNOWN))
        return true;
    if (try_depth_fitting(walk, at, 0, blob, CALLS_THIS_METHOD))
        return true;
    if (try_depth_fitting(walk, at, WORD, blob, CALLS_THIS_METHOD))
        return true;
    if (try_saved_registers(walk, at, blob))
        return true;
    if (try_depth(walk, at, depth))
        return true;
    return try_slots(walk, at, 0, 1);
}

static bool try_slot_calling(struct java_walk *walk, const struct registers *at, uintptr_t slot,
                             const struct code_blob *callee) {
    uintptr_t target = call_target(walk->layout, walk_read(walk, slot));
    return target > callee->start && target < callee->end && try_slot(walk, at, slot);
}

static bool try_slots_calling(struct java_walk *walk, const struct registers *at, int first, int last,
                              const struct code_blob *callee) {
    for (int i = first; i <= last; i++) {
        if (try_slot_calling(walk, at, slot_at(at->value[RSP], i), callee))
            return true;
    }
    return false;
}

static bool try_call_stub(struct java_walk *walk, const struct registers *at) {
    uintptr_t call = walk->layout->call_stub_return;
    if (at->pc + CALL_STUB_BYTES < call || at->pc > call + CALL_STUB_BYTES)
        return false;
    if (at->value[RBP] - at->value[RSP] < MAX_ARGUMENT_BYTES &&
        walk->follow(walk, (struct java_frame){call, at->value[RSP], at->value[RBP]}))
        return true;
    return at->pc < call && walk_from_call_wrapper(walk, at->value[RDI]) != 0; /* the stub's first argument */
}

/* Adapters move the return address through rax. To patch their caller they save all registers, and r13 points at it. */
static bool try_adapter(struct java_walk *walk, const struct code_blob *blob, const struct registers *at) {
    uintptr_t sp = at->value[RSP];
    int saved_r13 = depth_of_saved_r13(blob, at->pc);
    if (saved_r13 >= 0)
        return try_slot(walk, at, walk_read(walk, sp + saved_r13));
    if (try_sender_register(walk, at, at->value[RAX]))
        return true;
    if (try_depth(walk, at, 0))
        return true;
    if (try_sender_register(walk, at, walk_read(walk, sp)))
        return true;
    return try_caller(walk, (struct java_frame){at->value[RAX], sp, at->value[RBP]});
}

/* The stubs that deliver an exception have the return address of the frame that gets it in rdx. */
static bool try_exception_pc(struct java_walk *walk, const struct registers *at, bool has_frame_pointer) {
    uintptr_t pc = at->value[RDX], sp = at->value[RSP], fp = at->value[RBP];
    if (has_frame_pointer && try_caller(walk, (struct java_frame){pc, slot_at(fp, 2), walk_read(walk, fp)}))
        return true;
    for (int pushed = 0; pushed <= 2; pushed++) {
        if (try_caller(walk, (struct java_frame){pc, slot_at(sp, pushed), fp}))
            return true;
    }
    return false;
}

/* A stub that sets no frame pointer still has that of an older frame, and following it would skip frames. */
static bool may_have_frame_pointer(const struct java_walk *walk, const struct registers *at) {
    uintptr_t fp = at->value[RBP];
    return fp - at->value[RSP] < (uintptr_t)MAX_SAVED_WORDS * WORD && !walk_is_interpreted_frame(walk, fp) &&
           !walk_is_entry_frame(walk, fp);
}

/* The stubs that bring back a virtual thread's frames share a small blob with the return barrier. */
static bool try_thaw_stub(struct java_walk *walk, const struct code_blob *blob, const struct registers *at) {
    if (!walk->layout->has_continuations || blob->frame_size > 0 || blob->end - blob->start > MAX_THAW_BLOB_BYTES)
        return false;
    for (uintptr_t pc = blob->start + blob->header_size; pc < blob->end; pc++) {
        if (arch_return_barrier_field(blob, pc) > 0)
            return walk->follow(walk, (struct java_frame){pc, at->value[RSP], 0});
    }
    return false;
}

static bool from_stub(struct java_walk *walk, const struct code_blob *blob, const struct registers *at) {
    walk_add_blob(walk, blob, at->pc);
    if (code_blob_is_upcall(walk->layout, blob))
        return walk->follow(walk, (struct java_frame){at->pc, at->value[RSP], at->value[RBP]});
    if (!at->interrupted && try_thaw_stub(walk, blob, at))
        return true;
    if (try_call_stub(walk, at))
        return true;
    if (try_edge(walk, blob, at))
        return true;
    /* Dispatch stubs leave the stack alone, most others keep a frame pointer, and some only push a few registers. */
    bool has_frame_pointer = may_have_frame_pointer(walk, at);
    uintptr_t return_slot = slot_at(at->value[RBP], SLOT_RETURN);
    if (try_slots_calling(walk, at, 0, 0, blob))
        return true;
    if (has_frame_pointer && try_slot_calling(walk, at, return_slot, blob))
        return true;
    /* An entry barrier pushes a word first. */
    if (has_frame_pointer && try_slot_calling(walk, at, return_slot + WORD, blob))
        return true;
    if (try_depth(walk, at, depth_by_frame_size(walk->layout, blob, at->pc)))
        return true;
    if (try_adapter(walk, blob, at))
        return true;
    if (try_exception_pc(walk, at, has_frame_pointer))
        return true;
    if (try_slots_calling(walk, at, 1, FEW_WORDS, blob))
        return true;
    /* The call was patched, or went through a register or another stub. */
    if (try_depth(walk, at, blob->frame_size - WORD))
        return true;
    if (has_frame_pointer && try_slot(walk, at, return_slot))
        return true;
    if (try_slots(walk, at, 1, FEW_WORDS))
        return true;
    if (try_thaw_stub(walk, blob, at))
        return true;
    return try_slots_calling(walk, at, FEW_WORDS + 1, MAX_SAVED_WORDS, blob);
}

static const struct method_entry *method_entry_at(const struct hotspot_layout *layout, uintptr_t pc) {
    for (int i = 0; i < layout->interpreter.entry_count; i++) {
        const struct method_entry *entry = &layout->interpreter.entries[i];
        if (pc >= entry->start && pc < entry->end)
            return entry;
    }
    return NULL;
}

/* The frame pointer is set, but the slots below it are not all filled. */
static bool from_unfinished_frame(struct java_walk *walk, const struct registers *at) {
    uintptr_t fp = at->value[RBP];
    uintptr_t method = walk_read(walk, slot_at(fp, SLOT_METHOD));
    uintptr_t sender_sp = walk_read(walk, slot_at(fp, SLOT_SENDER_SP));
    walk->count = 0;
    walk_add(walk, (struct raw_frame){.address = method ? method : at->value[RBX], .kind = RAW_INTERPRETED});
    return try_caller(walk, (struct java_frame){walk_read(walk, slot_at(fp, SLOT_RETURN)),
                                                sender_sp ? sender_sp : at->value[R13], walk_read(walk, fp)});
}

/* Before the frame exists, rbx holds the method. */
static bool from_method_entry(struct java_walk *walk, const struct method_entry *entry, const struct registers *at) {
    uintptr_t sp = at->value[RSP];
    uintptr_t fp = at->value[RBP];
    if (entry->frame_setup != 0)
        walk_add(walk, (struct raw_frame){.address = at->value[RBX], .kind = RAW_INTERPRETED});
    /* A method handle's adapter has dropped an argument, so r13 can be below the stack. */
    struct java_frame caller = {.sp = MAX(at->value[R13], sp), .fp = fp};
    uintptr_t places[] = {walk_read(walk, at->pc == entry->frame_setup + 1 ? sp + WORD : sp), at->value[RAX]};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        caller.pc = places[i];
        if (try_caller(walk, caller))
            return true;
    }
    /* Arithmetic and checksums run right in their entry, below the arguments and the return address. */
    for (int i = 1; entry->frame_setup == 0 && i <= 2 * FEW_WORDS; i++) {
        if (try_sender_register(walk, at, walk_read(walk, slot_at(at->value[R13], -i))))
            return true;
    }
    return false;
}

static bool from_interpreter(struct java_walk *walk, const struct code_blob *blob, const struct registers *at) {
    if (try_return(walk, blob, at))
        return true;
    const struct method_entry *entry = method_entry_at(walk->layout, at->pc);
    if (entry != NULL && (entry->frame_setup == 0 || at->pc <= entry->frame_setup + 1))
        return from_method_entry(walk, entry, at);
    walk_add(walk, (struct raw_frame){.detail = (uint32_t)at->value[R13], .kind = RAW_LIVE_BYTECODE});
    if (walk->follow(walk, (struct java_frame){at->pc, at->value[RSP], at->value[RBP]}))
        return true;
    if (entry != NULL)
        return from_unfinished_frame(walk, at);
    return try_exception_pc(walk, at, false);
}

bool walk_from_generated_code(struct java_walk *walk, const struct registers *at) {
    struct code_blob blob;
    walk->count = 0;
    if (!code_cache_find(walk->layout, at->pc, &blob))
        return false;
    if (in_interpreter(walk->layout, at->pc))
        return from_interpreter(walk, &blob, at);
    if (blob.is_nmethod)
        return from_nmethod(walk, &blob, at);
    return from_stub(walk, &blob, at);
}

bool arch_walk_from_interrupted(struct java_walk *walk, const ucontext_t *context) {
    struct registers at = context_registers(context);
    return walk_from_generated_code(walk, &at);
}

bool arch_walk_from_return(struct java_walk *walk, struct java_frame frame) {
    struct registers at = {.pc = frame.pc, .value = {[RSP] = frame.sp, [RBP] = frame.fp}};
    return walk_from_generated_code(walk, &at);
}
