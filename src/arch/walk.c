#include "arch/walk.h"

#define MAX_MONITOR_WORDS (1 << 17)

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
    uintptr_t slot = slot_at(fp, walk->layout->slots.monitors);
    if (!walk_can_read(walk, slot) || !walk_can_read(walk, slot_at(fp, walk->layout->slots.end - 1)))
        return false;
    uintptr_t end = load_word(slot);
    return slot - end < (uintptr_t)MAX_MONITOR_WORDS * WORD ||
           (uintptr_t)(intptr_t)walk->layout->slots.monitors - end < MAX_MONITOR_WORDS;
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

uintptr_t walk_call_wrapper(const struct java_walk *walk, uintptr_t fp) {
    uintptr_t wrapper = walk_read(walk, slot_at(fp, walk->layout->call_wrapper.slot));
    /* The JavaCallWrapper is a local variable of the caller, and starts with the thread. */
    return wrapper > fp && walk_read(walk, wrapper) == walk->thread ? wrapper : 0;
}

uintptr_t walk_from_call_wrapper(struct java_walk *walk, uintptr_t slot) {
    struct java_frame older;
    if (walk_read(walk, slot) != walk->thread)
        return 0;
    if (!walk_read_saved_anchor(walk, slot + walk->layout->call_wrapper.anchor, &older) || older.sp <= slot)
        return 0;
    return walk->follow(walk, older) ? older.sp : 0;
}
