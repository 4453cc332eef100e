/*
 * What the handler records of a stack and the collector later turns into names. It holds addresses only, and any of
 * them may be stale by the time it is read.
 */
#pragma once

#include <stdint.h>

enum raw_frame_kind {
    RAW_INTERPRETED,   /* address: Method*; detail: low half of the saved bytecode pointer, or 0 */
    RAW_LIVE_BYTECODE, /* not a frame. detail: the register that may hold a newer bytecode pointer for the next one */
    RAW_COMPILED,      /* address: nmethod*; detail: compile id; offset: of the pc, or 0 outside the method's body */
    RAW_STUB,          /* address: CodeBlob*; offset: of the pc */
    RAW_FROZEN,        /* stands for frames of a virtual thread that are in the heap and could not be read */
};

struct raw_frame {
    uint64_t address;
    uint32_t detail;
    uint32_t offset : 28;
    uint32_t kind : 4;
};

enum walk_outcome {
    WALK_COMPLETE,    /* reached the thread's first Java frame, or the thread has none */
    WALK_TRUNCATED,   /* deeper than the limit */
    WALK_BROKEN,      /* a frame below the recorded ones made no sense */
    WALK_NO_CALLER,   /* the caller of the interrupted code was not found */
    WALK_OTHER_STACK, /* the thread was not running on its own stack */
};

/* One frame as AsyncGetCallTrace writes it. */
struct asgct_frame {
    int32_t bci;
    void *method_id;
};

/* Followed by a copy of the stack from `address` up. */
struct raw_native_stack {
    uintptr_t pc, sp, fp;
    uintptr_t address;
};

/*
 * Followed by frame_count raw_frames and asgct_count asgct_frames, both innermost first, and then by a
 * raw_native_stack if there are native frames.
 */
struct raw_stack {
    uint32_t frame_count;
    uint32_t asgct_count;
    uint32_t native_size;        /* of the copy */
    uint32_t collections;        /* garbage collections begun so far: only a later one can unload these methods */
    int32_t asgct_error;         /* AsyncGetCallTrace's negative frame count */
    uint16_t native_end_guessed; /* the Java frames are right only if the native ones end where the copy does */
    uint16_t outcome;            /* enum walk_outcome */
};
