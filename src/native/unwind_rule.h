/*
 * How to get from a frame to its caller, in a form that costs a few loads to apply.
 *
 * libunwind works a rule out once for each address. It steps a made-up frame in which every register, and every word
 * of the stack, holds a value that tells where it came from; the caller's registers then spell the rule.
 * Collector thread only.
 */
#pragma once

#include "native/library.h"

enum rule_base {
    BASE_UNKNOWN,
    BASE_SP,
    BASE_FP,
    BASE_SPARE,     /* the register that holds the frame where the stack is realigned, as in the dynamic linker */
    BASE_CALLER_SP, /* DWARF's canonical frame address */
    BASE_COUNT,
};

/* base + offset, or the word that is stored there. */
struct rule_term {
    int32_t offset;
    uint16_t base; /* enum rule_base */
    uint16_t load;
};

enum rule_kind {
    RULE_NONE, /* the library says nothing about this address */
    RULE_UNUSABLE,
    RULE_ROOT,
    RULE_CALL,
    RULE_SIGNAL, /* the frame below was interrupted: its pc is no return address */
};

/* It has no padding, so that it can be interned. */
struct unwind_rule {
    uint32_t kind; /* enum rule_kind */
    int32_t sp_addend;
    struct rule_term sp;
    struct rule_term pc;
    struct rule_term fp;
    struct rule_term spare;
};

/* Guesses for code without rules: a function that has pushed nothing, and one that keeps a frame pointer. */
extern const struct unwind_rule unwind_rule_frameless;
extern const struct unwind_rule unwind_rule_frame_pointer;

struct unwind_rule unwind_rule_at(const struct library *library, uintptr_t pc);

/* Frees what was read of libraries. It must be called when one is gone. */
void unwind_rules_release(void);
