/* Takes apart the few x86-64 instructions that matter to a stack walk. Safe in the handler. */
#pragma once

#include "arch/x86_64/context.h"

/* An opcode after 0x0f or a vector prefix has ESCAPED added. Those that name a register leave it out. */
enum opcode {
    OP_UNKNOWN = 0,
    OP_COMPARE = 0x3b,
    OP_PUSH = 0x50,
    OP_POP = 0x58,
    OP_JUMP_IF_BELOW = 0x72,
    OP_ARITHMETIC = 0x81, /* with a constant of either size */
    OP_TEST = 0x85,
    OP_STORE = 0x89,
    OP_LOAD = 0x8b,
    OP_LEA = 0x8d,
    OP_POP_MEMORY = 0x8f,
    OP_LOAD_CONSTANT = 0xb8,
    OP_RETURN = 0xc3,
    OP_STORE_BYTE = 0xc6,
    OP_STORE_CONSTANT = 0xc7,
    OP_LEAVE = 0xc9,
    OP_CALL = 0xe8,
    OP_JUMP = 0xe9,
    OP_INDIRECT = 0xff,
    ESCAPED = 0x100,
    OP_VZEROUPPER = ESCAPED + 0x77,
    OP_JUMP_IF_UNEQUAL = ESCAPED + 0x85,
    OP_JUMP_IF_ABOVE = ESCAPED + 0x87,
};

/* What `reg` selects in OP_ARITHMETIC and in OP_INDIRECT. */
enum {
    ARITHMETIC_ADD = 0,
    ARITHMETIC_SUBTRACT = 5,
    INDIRECT_CALL = 2,
    INDIRECT_JUMP = 4,
    INDIRECT_PUSH = 6,
};

/* Operands that are not a register. */
#define IN_MEMORY (-1)
#define RELATIVE_TO_PC (-2)

struct instruction {
    int opcode;
    int length;
    bool is_wide; /* it works on 64 bits */
    int reg;
    int operand; /* a register, or one of the two above */
    int base;    /* the register that an operand in memory is relative to */
    int32_t displacement;
    int64_t constant;
};

/* Reads at most `size` bytes. All is zero for an instruction that is not known, or that is longer. */
struct instruction decode(uintptr_t code, size_t size);

/* Whether the `length` bytes before `end` are one call. */
bool decode_is_call(uintptr_t end, int length);
