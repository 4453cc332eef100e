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
    MAX_STUB_BYTES = 4096,
    MAX_THAW_BLOB_BYTES = 8192,
    CALL_STUB_BYTES = 384, /* on either side of its call */
};

static bool returns_from_native_call(const struct java_walk *walk, uintptr_t slot) {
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

/* Tries `count` slots from `first` up. If there is a `callee`, only those that return from a call to it. */
static bool try_slots(struct java_walk *walk, const struct registers *at, uintptr_t first, int count,
                      const struct code_blob *callee) {
    for (uintptr_t slot = first; slot != slot_at(first, count); slot += WORD) {
        uintptr_t target = call_target(walk->layout, walk_read(walk, slot));
        bool fits = !callee || (target > callee->start && target < callee->end);
        if (fits && try_slot(walk, at, slot))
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

/* The Method* that the call before a stack slot's return address enters, or 0 if the call does not show it. */
static uintptr_t called_method(const struct java_walk *walk, uintptr_t slot) {
    uintptr_t target = call_target(walk->layout, walk_read(walk, slot));
    struct code_blob callee;
    /* A method handle's nmethod, which has no frame, and the caller's own stubs jump on to any method. */
    if (!code_cache_find(walk->layout, target, &callee) || !callee.is_nmethod || callee.frame_size == 0 ||
        target >= code_blob_stubs_start(walk->layout, &callee))
        return 0;
    return load_word(callee.start + walk->layout->nmethod.method);
}

/* A return from another method is an old one, unless the call has been patched since. */
static bool may_return_from(const struct java_walk *walk, uintptr_t slot, uintptr_t method) {
    uintptr_t called = called_method(walk, slot);
    return called == 0 || called == method;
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
    uintptr_t sp = at->value[RSP];
    uintptr_t method = load_word(blob->start + layout->nmethod.method);
    int depth = frame_depth_by_size(layout, blob, at->pc);
    if (may_return_from(walk, sp + depth, method) && try_depth(walk, at, depth))
        return true;
    for (uintptr_t slot = sp; slot <= sp + WORD; slot += WORD) {
        if (called_method(walk, slot) == method && try_slot(walk, at, slot))
            return true;
    }
    /* The slow paths of garbage collectors' barriers save registers below the frame. */
    for (int saved = 0; saved <= MAX_SAVED_WORDS; saved++) {
        uintptr_t slot = slot_at(sp + blob->frame_size, saved - 1);
        if (may_return_from(walk, slot, method) && try_slot(walk, at, slot))
            return true;
    }
    if (try_depth(walk, at, depth))
        return true;
    return try_slots(walk, at, sp, 2, NULL);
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
    /* They begin by pushing it. */
    int least_pushed = walk_read(walk, sp) == pc ? 1 : walk_read(walk, sp + WORD) == pc ? 2 : 0;
    for (int pushed = least_pushed; pushed <= 2; pushed++) {
        if (try_caller(walk, (struct java_frame){pc, slot_at(sp, pushed), fp}))
            return true;
    }
    return false;
}

/* C1's stubs for exceptions end by returning to the handler, whose address follows no call. */
static bool try_exception_handler(struct java_walk *walk, const struct registers *at) {
    struct java_frame caller = arch_saved_frame(walk, slot_at(at->value[RBP], SLOT_RETURN + 1));
    struct code_blob blob;
    return code_cache_find(walk->layout, caller.pc, &blob) && blob.is_nmethod && walk->follow(walk, caller);
}

/* A stub that sets no frame pointer still has that of an older frame, and following it would skip frames. */
static bool may_have_frame_pointer(const struct java_walk *walk, const struct registers *at) {
    uintptr_t fp = at->value[RBP];
    return fp - at->value[RSP] < (uintptr_t)MAX_SAVED_WORDS * WORD && !walk_is_interpreted_frame(walk, fp) &&
           walk_call_wrapper(walk, fp) == 0;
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

static bool may_be_library_code(const struct java_walk *walk, uintptr_t address) {
    return address >> 40 != 0 && address >> 47 == 0 && !walk_can_read(walk, address) &&
           !code_cache_contains(walk->layout, address);
}

/*
 * The JVM's own functions call stubs too, as SharedRuntime::frem calls fmod. Or they end with a jump to the
 * stub, which then returns from the call that Java made to them.
 */
static bool note_native_caller(struct java_walk *walk, const struct code_blob *blob, const struct registers *at) {
    int depth = frame_depth_at_edge(blob, at->pc);
    struct java_frame caller;
    if (depth >= 0) {
        caller =
            (struct java_frame){walk_read(walk, at->value[RSP] + depth), at->value[RSP] + depth + WORD, at->value[RBP]};
    } else if (!play_return(walk, blob, at, &caller)) {
        if (!may_have_frame_pointer(walk, at))
            return false;
        caller = arch_saved_frame(walk, slot_at(at->value[RBP], SLOT_RETURN + 1));
    }
    if (!walk_can_read(walk, caller.sp - WORD) ||
        (!returns_from_native_call(walk, caller.sp - WORD) && !may_be_library_code(walk, caller.pc)))
        return false;
    /* Dispatch stubs and adapters set no frame pointer, and may have that of an upcall from a library. */
    uintptr_t look_back = MIN(at->pc - blob->start, MAX_STUB_BYTES);
    if (depth < 0 && arch_find_frame_setup(at->pc - look_back, at->pc) == 0)
        return false;
    walk->native_caller = caller;
    return true;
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
    uintptr_t sp = at->value[RSP];
    if (try_slots(walk, at, sp, 1, blob))
        return true;
    if (has_frame_pointer && try_slots(walk, at, return_slot, 2, blob)) /* an entry barrier pushes a word first */
        return true;
    if (try_depth(walk, at, frame_depth_by_size(walk->layout, blob, at->pc)))
        return true;
    /* HotSpot does not say from where on a downcall stub's frame is whole, but a call or the frame pointer shows it. */
    bool is_whole = !at->interrupted || return_slot == at->value[RSP] + blob->frame_size - WORD;
    if (is_whole && try_depth(walk, at, blob->frame_size - WORD))
        return true;
    if (at->interrupted && blob->frame_size == 0 && note_native_caller(walk, blob, at))
        return false;
    if (try_adapter(walk, blob, at))
        return true;
    if (try_exception_pc(walk, at, has_frame_pointer))
        return true;
    if (try_slots(walk, at, sp + WORD, FEW_WORDS, blob))
        return true;
    /* The call was patched, or went through a register or another stub. */
    if (try_depth(walk, at, blob->frame_size - WORD))
        return true;
    if (has_frame_pointer && try_slot(walk, at, return_slot))
        return true;
    if (has_frame_pointer && try_exception_handler(walk, at))
        return true;
    if (try_slots(walk, at, sp + WORD, FEW_WORDS, NULL))
        return true;
    if (try_thaw_stub(walk, blob, at))
        return true;
    if (try_slots(walk, at, slot_at(sp, FEW_WORDS + 1), MAX_SAVED_WORDS - FEW_WORDS, blob))
        return true;
    /* The stub that flushes the instruction cache has no frame. */
    struct java_frame caller = {walk_read(walk, at->value[RSP]), at->value[RSP] + WORD, at->value[RBP]};
    if (at->interrupted && may_be_library_code(walk, caller.pc))
        walk->native_caller = caller;
    return false;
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
    walk_add_interpreted(walk, method ? method : at->value[RBX], 0);
    return try_caller(walk, (struct java_frame){walk_read(walk, slot_at(fp, SLOT_RETURN)),
                                                sender_sp ? sender_sp : at->value[R13], walk_read(walk, fp)});
}

/* Before the frame exists, rbx holds the method. */
static bool from_method_entry(struct java_walk *walk, const struct method_entry *entry, const struct registers *at) {
    uintptr_t sp = at->value[RSP];
    uintptr_t fp = at->value[RBP];
    if (entry->frame_setup != 0)
        walk_add_interpreted(walk, at->value[RBX], 0);
    /* A method handle's adapter has dropped an argument, so r13 can be below the stack. */
    uintptr_t sender_sp = MAX(at->value[R13], sp);
    uintptr_t on_stack = walk_read(walk, at->pc == entry->frame_setup + 1 ? sp + WORD : sp);
    if (try_caller(walk, (struct java_frame){on_stack, sender_sp, fp}))
        return true;
    if (try_caller(walk, (struct java_frame){at->value[RAX], sender_sp, fp}))
        return true;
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
