#include "collect/guess_choice.h"

#define ANCHOR_SLACK 16 /* the interpreter calls the JVM from a little below its anchor */

static bool fits(const struct raw_frame *guess, struct unwind_result native) {
    int32_t height = (int32_t)(guess->detail - (uint32_t)native.last.sp);
    if (native.end == UNWIND_COPY_EXHAUSTED || height < 0)
        return false;
    if (native.end != UNWIND_LEFT_LIBRARIES) /* the unwinder got lost on the way */
        return guess->offset != WALK_NO_CALLER;
    return guess->address == 0 ? height <= ANCHOR_SLACK : height == 0 && guess->address == native.last.pc;
}

const struct raw_frame *guess_choose(struct raw_stack *stack, const struct raw_frame *frames,
                                     struct unwind_result native) {
    const struct raw_frame *end = frames + stack->frame_count;
    const struct raw_frame *chosen = NULL;
    int fitting = 0;
    for (const struct raw_frame *frame = frames; frame < end; frame++) {
        if (frame->kind == RAW_GUESS && fits(frame, native)) {
            chosen = chosen ? chosen : frame;
            fitting++;
        }
    }
    stack->frame_count = 0;
    stack->outcome = WALK_NO_CALLER;
    if (!chosen || (fitting > 1 && native.end != UNWIND_LEFT_LIBRARIES))
        return frames;
    stack->outcome = chosen->offset;
    for (const struct raw_frame *frame = chosen + 1; frame < end && frame->kind != RAW_GUESS; frame++)
        stack->frame_count++;
    return chosen + 1;
}
