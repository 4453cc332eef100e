#include "signal/stack_capture.h"

#include <pthread.h>

#include "base/array.h"
#include "signal/kernel_copy.h"
#include "signal/thread_slot.h"
#include "signal/top_frame.h"

enum {
    MAX_NATIVE_COPY = 128 * 1024,
    RED_ZONE = 128,
    EXTRA_FRAMES = 32, /* for stubs, which do not count towards the depth, and to tell a cut stack from a full one */
};

static struct capture_setup setup;

void stack_capture_configure(const struct capture_setup *new_setup) {
    setup = *new_setup;
}

static size_t frame_capacity(void) {
    return setup.walks ? setup.depth + EXTRA_FRAMES : 0;
}

static size_t asgct_capacity(void) {
    return setup.asgct.function ? setup.depth + 1 : 0;
}

size_t stack_capture_size(void) {
    return sizeof(struct raw_stack) + frame_capacity() * sizeof(struct raw_frame) +
           asgct_capacity() * sizeof(struct asgct_frame) + sizeof(struct raw_native_stack) + MAX_NATIVE_COPY;
}

static uintptr_t saved_register(const ucontext_t *context, int name) {
    return (uintptr_t)context->uc_mcontext.gregs[name];
}

/* HotSpot knows the stacks of its compiler and collector threads too. Gives 0 for other threads and other stacks. */
static uintptr_t known_stack_end(uintptr_t sp) {
    uintptr_t thread = setup.layout ? (uintptr_t)pthread_getspecific(slot_table.vm_thread_key) : 0;
    if (thread == 0)
        return 0;
    uintptr_t base = load_word(thread + setup.layout->thread.stack_base);
    if (sp >= base || base - sp > load_word(thread + setup.layout->thread.stack_size))
        return 0;
    uintptr_t descriptor = (uintptr_t)pthread_self();
    return descriptor > sp ? MIN(descriptor, base) : base;
}

/* Without HotSpot's word for it, the end of the stack is a guess: glibc keeps a thread's descriptor there. */
static size_t copy_unbounded_stack(void *to, uintptr_t from) {
    size_t size = MIN((uintptr_t)pthread_self() - from, MAX_NATIVE_COPY);
    ssize_t count = kernel_copy(to, from, size);
    return count >= 0 ? (size_t)count : probing_copy(to, from, size);
}

/*
 * `end` is where the native frames end, or 0 if that is not known. In a stub, which the JVM calls to
 * flush caches and the like, the copy starts at the caller. Returns the size of the copy.
 */
static uint32_t copy_native_stack(const ucontext_t *context, bool in_stub, uintptr_t end,
                                  struct raw_native_stack *native) {
    uintptr_t sp = saved_register(context, REG_RSP);
    native->pc = in_stub ? load_word(sp) : saved_register(context, REG_RIP);
    native->sp = in_stub ? sp + WORD : sp;
    native->fp = saved_register(context, REG_RBP);
    native->address = native->sp - RED_ZONE;
    if (end == 0)
        end = known_stack_end(sp);
    if (end == 0)
        return (uint32_t)copy_unbounded_stack(native + 1, native->address);
    size_t size = MIN(end - native->address, MAX_NATIVE_COPY);
    memcpy(native + 1, (const void *)native->address, size);
    return (uint32_t)size;
}

static uintptr_t walk_java_frames(const ucontext_t *context, void *vm_thread, struct raw_stack *stack) {
    struct raw_frame *frames = (struct raw_frame *)(stack + 1);
    struct java_walk walk = {
        .layout = setup.layout,
        .thread = (uintptr_t)vm_thread,
        .frames = frames,
        .limit = (uint32_t)frame_capacity(),
        .spare = frames + frame_capacity(),
        .spare_size = MAX_NATIVE_COPY,
    };
    uintptr_t native_end = walk_interrupted_thread(&walk, context);
    stack->frame_count = MIN(walk.count, walk.limit);
    stack->outcome = walk.outcome;
    stack->native_end_guessed = walk.native_end_guessed;
    return native_end;
}

static void call_asgct(const ucontext_t *context, void *vm_thread, struct raw_stack *stack, void *frames) {
    struct asgct_trace trace = {.jni = (char *)vm_thread + setup.asgct.env_offset, .frames = frames};
    setup.asgct.function(&trace, (int32_t)asgct_capacity(), context);
    stack->asgct_count = (uint32_t)MAX(trace.count, 0);
    stack->asgct_error = MIN(trace.count, 0);
}

size_t stack_capture(const ucontext_t *context, void *vm_thread, void *scratch) {
    struct raw_stack *stack = scratch;
    *stack = (struct raw_stack){.collections = setup.layout ? *setup.layout->collections : 0};
    bool in_generated_code = setup.layout && code_cache_contains(setup.layout, saved_register(context, REG_RIP));
    uintptr_t native_end = 0;
    if (vm_thread && setup.walks)
        native_end = walk_java_frames(context, vm_thread, stack);

    char *next = (char *)(stack + 1) + stack->frame_count * sizeof(struct raw_frame);
    if (vm_thread && setup.asgct.function) {
        call_asgct(context, vm_thread, stack, next);
        next += stack->asgct_count * sizeof(struct asgct_frame);
    }
    if (!in_generated_code || !vm_thread || native_end != 0) {
        stack->native_size = copy_native_stack(context, in_generated_code, native_end, (struct raw_native_stack *)next);
        next += sizeof(struct raw_native_stack) + stack->native_size;
    }
    return (size_t)(next - (char *)scratch);
}
