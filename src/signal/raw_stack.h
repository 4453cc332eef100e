/*
 * What the handler records of a stack and the collector later turns into names. It holds addresses only, and any of
 * them may be stale by the time it is read.
 */
#pragma once

#include "arch/walk.h"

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
    uint32_t native_size; /* of the copy */
    uint32_t collections; /* garbage collections begun so far: only a later one can unload these methods */
    int32_t asgct_error;  /* AsyncGetCallTrace's negative frame count */
    uint16_t has_guesses; /* the right Java frames are those of the RAW_GUESS at which the native ones end */
    uint16_t outcome;     /* enum walk_outcome */
};
