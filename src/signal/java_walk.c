#include "signal/java_walk.h"

#include "arch/arch.h"
#include "signal/frozen_frames.h"

enum {
    CONVINCING_STEPS = 8, /* leftovers of earlier calls do not chain this far */
    MAX_CONTINUATION_ENTRY_WORDS = 24,
    MAX_NESTED_CONTINUATIONS = 16,
};

/* A ContinuationEntry, in words. HotSpot does not export it. */
enum {
    ENTRY_SLOT_PARENT = 1,
    ENTRY_SLOT_CONTINUATION = 2
};

enum step {
    STEP_NEXT,
    STEP_END,
    STEP_FAILED,
};

static enum step step_interpreted(struct java_walk *walk, struct java_frame *frame) {
    if (frame->fp < frame->sp || !walk_is_interpreted_frame(walk, frame->fp))
        return STEP_FAILED;
    const struct frame_slots *slots = &walk->layout->slots;
    uintptr_t fp = frame->fp;
    uintptr_t method = load_word(slot_at(fp, slots->method));
    uintptr_t sender_sp = load_word(slot_at(fp, slots->sender_sp));
    if (method == 0 || method % WORD != 0 || sender_sp <= fp)
        return STEP_FAILED;
    uintptr_t bytecode = load_word(slot_at(fp, slots->bytecode));
    walk_add(walk, (struct raw_frame){.address = method, .detail = (uint32_t)bytecode, .kind = RAW_INTERPRETED});
    *frame = arch_saved_frame(walk, slot_at(fp, slots->end));
    frame->sp = sender_sp;
    return STEP_NEXT;
}

static enum step step_sized(struct java_walk *walk, struct java_frame *frame, const struct code_blob *blob) {
    uintptr_t sender_sp = frame->sp + blob->frame_size;
    if (!walk_can_read(walk, slot_at(sender_sp, -1)))
        return STEP_FAILED;
    uintptr_t pc = frame->pc;
    if (blob->is_nmethod && pc >= code_blob_stubs_start(walk->layout, blob)) {
        /* A frame that awaits deoptimization returns to a handler, and keeps its real pc in a slot of its own. */
        uintptr_t original = walk_read(walk, frame->sp + load_int(blob->start + walk->layout->nmethod.orig_pc_offset));
        pc = original > blob->start && original < blob->end ? original : 0;
    }
    walk_add_blob(walk, blob, pc);
    *frame = arch_saved_frame(walk, sender_sp);
    return STEP_NEXT;
}

/* Skips the native frames between a call into Java and the Java frames that were running before it. */
static enum step step_to_saved_anchor(struct java_walk *walk, struct java_frame *frame, uintptr_t anchor) {
    uintptr_t sp = frame->sp;
    if (!walk_read_saved_anchor(walk, anchor, frame))
        return STEP_FAILED;
    return frame->sp == 0 ? STEP_END : frame->sp > sp ? STEP_NEXT : STEP_FAILED;
}

static enum step step_entry(struct java_walk *walk, struct java_frame *frame) {
    if (frame->fp < frame->sp || !walk_is_entry_frame(walk, frame->fp))
        return STEP_FAILED;
    return step_to_saved_anchor(walk, frame, walk_call_wrapper(walk, frame->fp) + walk->layout->call_wrapper.anchor);
}

/* The blob's last field says where in the frame the older anchor is saved. */
static enum step step_upcall(struct java_walk *walk, struct java_frame *frame, const struct code_blob *blob) {
    int offset = load_int(blob->start + blob->header_size - WORD);
    return step_to_saved_anchor(walk, frame, frame->sp + offset);
}

/*
 * A resumed virtual thread has only its top frames on the stack. The last of them returns to a barrier, which would
 * fetch more from the heap. Above it lie the ContinuationEntry and the frame of Continuation.enterSpecial.
 */
static enum step step_return_barrier(struct java_walk *walk, struct java_frame *frame, int entry_field) {
    uintptr_t entry = load_word(walk->thread + entry_field);
    for (int i = 0; entry != 0 && entry < slot_at(frame->sp, -walk->layout->slots.end) && i < MAX_NESTED_CONTINUATIONS;
         i++)
        entry = walk_read(walk, slot_at(entry, ENTRY_SLOT_PARENT));
    if (!walk_can_read(walk, entry))
        return STEP_FAILED;
    for (int i = ENTRY_SLOT_CONTINUATION + 1; i < MAX_CONTINUATION_ENTRY_WORDS; i++) {
        struct java_frame caller = arch_saved_frame(walk, slot_at(entry, i + 1));
        if (caller.sp > frame->sp && arch_is_return_address(walk->layout, caller.pc)) {
            frozen_frames_add(walk, walk_read(walk, slot_at(entry, ENTRY_SLOT_CONTINUATION)));
            *frame = caller;
            return STEP_NEXT;
        }
    }
    return STEP_FAILED;
}

static enum step step(struct java_walk *walk, struct java_frame *frame) {
    const struct hotspot_layout *layout = walk->layout;
    if (!walk_can_read(walk, frame->sp))
        return STEP_FAILED;
    if (in_interpreter(layout, frame->pc))
        return step_interpreted(walk, frame);
    if (frame->pc == layout->call_stub_return)
        return step_entry(walk, frame);
    struct code_blob blob;
    if (!code_cache_find(layout, frame->pc, &blob))
        return STEP_FAILED;
    if (blob.frame_size > 0)
        return step_sized(walk, frame, &blob);
    if (code_blob_is_upcall(layout, &blob))
        return step_upcall(walk, frame, &blob);
    int entry_field = layout->has_continuations ? arch_return_barrier_field(&blob, frame->pc) : 0;
    if (entry_field == 0)
        return STEP_FAILED;
    return step_return_barrier(walk, frame, entry_field);
}

/* Each step moves up the stack, so the loop ends. */
bool java_walk_from(struct java_walk *walk, struct java_frame frame) {
    uint32_t count_before = walk->count;
    for (int steps = 0;; steps++) {
        if (walk->count > walk->limit && steps >= CONVINCING_STEPS)
            break;
        enum step result = step(walk, &frame);
        if (result == STEP_END)
            break;
        if (result == STEP_FAILED && steps < CONVINCING_STEPS) {
            walk->count = count_before;
            return false;
        }
        if (result == STEP_FAILED) {
            walk->outcome = WALK_BROKEN;
            return true;
        }
    }
    walk->outcome = walk->count > walk->limit ? WALK_TRUNCATED : WALK_COMPLETE;
    return true;
}
