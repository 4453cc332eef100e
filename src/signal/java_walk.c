#include "signal/java_walk.h"

#include "signal/frozen_frames.h"
#include "signal/instructions.h"

enum {
    CONVINCING_STEPS = 8, /* leftovers of earlier calls do not chain this far */
    MAX_MONITOR_WORDS = 1 << 17,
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

void walk_add_blob(struct java_walk *walk, const struct code_blob *blob, uintptr_t pc) {
    struct raw_frame frame = {.address = blob->start, .offset = pc == 0 ? 0 : pc - blob->start, .kind = RAW_STUB};
    if (blob->is_nmethod) {
        frame.kind = RAW_COMPILED;
        frame.detail = (uint32_t)load_int(blob->start + walk->layout->nmethod.compile_id);
    }
    walk_add(walk, frame);
}

/*
 * Every interpreted frame marks the end of its monitors, by address or (JDK 22 on) in words from the frame pointer.
 * Little else on a stack looks like that.
 */
bool walk_is_interpreted_frame(const struct java_walk *walk, uintptr_t fp) {
    uintptr_t slot = slot_at(fp, walk->layout->interpreter.monitors_slot);
    if (!walk_can_read(walk, slot) || !walk_can_read(walk, slot_at(fp, SLOT_RETURN)))
        return false;
    uintptr_t end = load_word(slot);
    return slot - end < (uintptr_t)MAX_MONITOR_WORDS * WORD ||
           (uintptr_t)(intptr_t)walk->layout->interpreter.monitors_slot - end < MAX_MONITOR_WORDS;
}

static enum step step_interpreted(struct java_walk *walk, struct java_frame *frame) {
    if (frame->fp < frame->sp || !walk_is_interpreted_frame(walk, frame->fp))
        return STEP_FAILED;
    uintptr_t fp = frame->fp;
    uintptr_t method = load_word(slot_at(fp, SLOT_METHOD));
    uintptr_t sender_sp = load_word(slot_at(fp, SLOT_SENDER_SP));
    if (method == 0 || method % WORD != 0 || sender_sp <= fp)
        return STEP_FAILED;
    uintptr_t bytecode = load_word(slot_at(fp, walk->layout->interpreter.bytecode_slot));
    walk_add(walk, (struct raw_frame){.address = method, .detail = (uint32_t)bytecode, .kind = RAW_INTERPRETED});
    *frame = (struct java_frame){load_word(slot_at(fp, SLOT_RETURN)), sender_sp, load_word(slot_at(fp, SLOT_LINK))};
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
    *frame = (struct java_frame){load_word(slot_at(sender_sp, -1)), sender_sp, walk_read(walk, slot_at(sender_sp, -2))};
    return STEP_NEXT;
}

struct java_frame walk_read_anchor(const struct java_walk *walk, uintptr_t anchor) {
    const struct hotspot_layout *layout = walk->layout;
    return (struct java_frame){
        .pc = load_word(anchor + layout->anchor.pc),
        .sp = load_word(anchor + layout->anchor.sp),
        .fp = load_word(anchor + layout->anchor.fp),
    };
}

bool walk_read_saved_anchor(const struct java_walk *walk, uintptr_t anchor, struct java_frame *frame) {
    const struct hotspot_layout *layout = walk->layout;
    if (!walk_can_read(walk, anchor + layout->anchor.sp) || !walk_can_read(walk, anchor + layout->anchor.pc) ||
        !walk_can_read(walk, anchor + layout->anchor.fp))
        return false;
    *frame = walk_read_anchor(walk, anchor);
    if (frame->pc == 0)
        frame->pc = walk_read(walk, slot_at(frame->sp, -1));
    return true;
}

/* Skips the native frames between a call into Java and the Java frames that were running before it. */
static enum step step_to_saved_anchor(struct java_walk *walk, struct java_frame *frame, uintptr_t anchor) {
    uintptr_t sp = frame->sp;
    if (!walk_read_saved_anchor(walk, anchor, frame))
        return STEP_FAILED;
    return frame->sp == 0 ? STEP_END : frame->sp > sp ? STEP_NEXT : STEP_FAILED;
}

static uintptr_t call_wrapper_of(const struct java_walk *walk, uintptr_t fp) {
    return walk_read(walk, slot_at(fp, walk->layout->call_wrapper.slot));
}

bool walk_is_entry_frame(const struct java_walk *walk, uintptr_t fp) {
    uintptr_t wrapper = call_wrapper_of(walk, fp);
    /* The JavaCallWrapper is a local variable of the caller, and starts with the thread. */
    return wrapper > fp && walk_read(walk, wrapper) == walk->thread;
}

static enum step step_entry(struct java_walk *walk, struct java_frame *frame) {
    if (frame->fp < frame->sp || !walk_is_entry_frame(walk, frame->fp))
        return STEP_FAILED;
    return step_to_saved_anchor(walk, frame, call_wrapper_of(walk, frame->fp) + walk->layout->call_wrapper.anchor);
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
    for (int i = 0; entry != 0 && entry < slot_at(frame->sp, -2) && i < MAX_NESTED_CONTINUATIONS; i++)
        entry = walk_read(walk, slot_at(entry, ENTRY_SLOT_PARENT));
    if (!walk_can_read(walk, entry))
        return STEP_FAILED;
    for (int i = ENTRY_SLOT_CONTINUATION + 1; i < MAX_CONTINUATION_ENTRY_WORDS; i++) {
        uintptr_t slot = slot_at(entry, i);
        if (slot + WORD > frame->sp && is_return_address(walk->layout, walk_read(walk, slot))) {
            frozen_frames_add(walk, walk_read(walk, slot_at(entry, ENTRY_SLOT_CONTINUATION)));
            *frame = (struct java_frame){load_word(slot), slot + WORD, load_word(slot - WORD)};
            return STEP_NEXT;
        }
    }
    return STEP_FAILED;
}

static enum step step(struct java_walk *walk, struct java_frame *frame) {
    const struct hotspot_layout *layout = walk->layout;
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
    int entry_field = layout->has_continuations ? return_barrier_entry_field(&blob, frame->pc) : 0;
    return entry_field > 0 ? step_return_barrier(walk, frame, entry_field) : STEP_FAILED;
}

/* Each step moves up the stack, so the loop ends. */
bool walk_from(struct java_walk *walk, struct java_frame frame) {
    uint32_t count_before = walk->count;
    for (int steps = 0;; steps++) {
        if (walk->count > walk->limit && steps >= CONVINCING_STEPS)
            break;
        enum step result = walk_can_read(walk, frame.sp) ? step(walk, &frame) : STEP_FAILED;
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
