#include "collect/stack_comparison.h"

#include <inttypes.h>

#include "base/log.h"

#define LOGGED_FRAMES 4

/* Drops the outermost frames up to the next Java frame, and returns that. */
static const struct frame *outermost(const struct profile *profile, struct stack *stack) {
    for (; stack->depth > 0; stack->depth--) {
        const struct frame *frame = profile_frame(profile, stack->frames[stack->depth - 1]);
        if (profile_function(profile, frame->function)->kind == FUNCTION_JAVA)
            return frame;
    }
    return NULL;
}

/* Inlined frames share their caller's machine frame. */
static size_t count_machine_frames(const struct profile *profile, struct stack stack) {
    size_t count = 0;
    for (size_t i = 0; i < stack.depth; i++) {
        const struct frame *frame = profile_frame(profile, stack.frames[i]);
        count += profile_function(profile, frame->function)->kind == FUNCTION_JAVA && frame->type != FRAME_INLINED;
    }
    return count;
}

static void describe(struct buffer *out, const struct profile *profile, struct stack stack) {
    for (size_t i = 0; i < stack.depth && i < LOGGED_FRAMES; i++) {
        const struct frame *frame = profile_frame(profile, stack.frames[stack.depth - 1 - i]);
        const struct function *function = profile_function(profile, frame->function);
        buffer_printf(out, " %s.%s@%d", profile_text(profile, function->holder).bytes,
                      profile_text(profile, function->name).bytes, frame->bci);
    }
}

static void log_difference(const struct profile *profile, struct stack walked, struct stack reference) {
    LOCAL_BUFFER(text);
    describe(&text, profile, walked);
    buffer_append_string(&text, "; AsyncGetCallTrace with");
    describe(&text, profile, reference);
    log_debug("the walker goes on with%s", buffer_string(&text));
}

/*
 * The two must have the same methods at the same bytecodes, up to the innermost machine frame. There AsyncGetCallTrace
 * is less exact: it skips a frame under construction, and takes the last saved bytecode in the interpreter.
 */
void stack_comparison_check(const struct profile *profile, struct stack walked, struct stack reference) {
    const struct frame *ours, *theirs;
    for (;; walked.depth--, reference.depth--) {
        ours = outermost(profile, &walked);
        theirs = outermost(profile, &reference);
        if (!ours || !theirs || ours->function != theirs->function || ours->bci != theirs->bci)
            break;
    }
    size_t left = count_machine_frames(profile, walked);
    bool same_method = ours && theirs && ours->function == theirs->function;
    bool within_innermost = left == 0 ? !theirs || ours : left == 1 && (!theirs || same_method);
    counter_add(COUNTER_WALKS_COMPARED, 1);
    if (!within_innermost) {
        counter_add(COUNTER_WALKS_DIFFERING, 1);
        log_difference(profile, walked, reference);
    }
}

void stack_comparison_report(void) {
    log_info("%" PRIu64 " of %" PRIu64 " stacks differ from AsyncGetCallTrace's",
             (uint64_t)counter_values[COUNTER_WALKS_DIFFERING], (uint64_t)counter_values[COUNTER_WALKS_COMPARED]);
}
