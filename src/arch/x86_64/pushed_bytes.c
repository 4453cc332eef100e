/* Decodes straight-line code of moves, calls and stack adjustments, and stops at anything else. */
#include "arch/x86_64/pushed_bytes.h"

enum {
    MAX_INSTRUCTIONS = 128,
    MAX_INSTRUCTION_BYTES = 16,
    MAX_PUSHED_BYTES = 8192,
    POP_RBP = 0x5d
};

/* Of a ModRM byte and the address bytes that it asks for. */
static int operand_length(uintptr_t at) {
    int mode = load_byte(at) >> 6;
    int base = load_byte(at) & 7;
    if (mode == 3)
        return 1;
    bool has_index = base == 4;
    if (has_index)
        base = load_byte(at + 1) & 7;
    return 1 + has_index + (mode == 1 ? 1 : mode == 2 || base == 5 ? 4 : 0);
}

/* `at` is the opcode after 0x0f or a vector prefix. Returns where the instruction ends, or 0. */
static uintptr_t skip_extended(uintptr_t at) {
    switch (load_byte(at)) {
    case 0x77: /* vzeroupper */
        return at + 1;
    case 0x10: /* loads and stores of vector and mask registers */
    case 0x11:
    case 0x6f:
    case 0x7f:
    case 0x90:
    case 0x91:
    case 0x1f: /* nop */
        return at + 1 + operand_length(at + 1);
    default:
        return 0;
    }
}

/* add or sub on rsp. With a pop of rbp after it, it is the method's epilogue. */
static uintptr_t skip_adjustment(uintptr_t at, int *popped) {
    bool is_short = load_byte(at) == 0x83;
    uint8_t operation = load_byte(at + 1);
    int amount = is_short ? (int8_t)load_byte(at + 2) : load_int(at + 2);
    uintptr_t end = at + (is_short ? 3 : 6);
    if ((operation != 0xc4 && operation != 0xec) || amount < 0 || amount > MAX_PUSHED_BYTES ||
        load_byte(end) == POP_RBP)
        return 0;
    *popped += operation == 0xc4 ? amount : -amount;
    return end;
}

/* Returns where the instruction ends, or 0. */
static uintptr_t skip_instruction(uintptr_t pc, int *popped) {
    uint8_t first = load_byte(pc);
    if (first == 0xc5 || first == 0xc4 || first == 0x62)
        return skip_extended(pc + (first == 0xc5 ? 2 : first == 0xc4 ? 3 : 4));
    uintptr_t at = pc + (first == 0x66 || first == 0xf2 || first == 0xf3);
    uint8_t rex = (load_byte(at) & 0xf0) == 0x40 ? load_byte(at++) : 0;
    uint8_t opcode = load_byte(at);
    if ((opcode & 0xf0) == 0x50 && first != POP_RBP) { /* push or pop */
        *popped += opcode & 8 ? WORD : -WORD;
        return at + 1;
    }
    if ((opcode & 0xf8) == 0xb8) /* mov register, constant */
        return at + (rex & 8 ? 9 : 5);
    int operation = load_byte(at + 1) >> 3 & 7;
    switch (opcode) {
    case 0x0f:
        return skip_extended(at + 1);
    case 0x81:
    case 0x83:
        return rex == 0x48 ? skip_adjustment(at, popped) : 0;
    case 0x8f: /* pop memory */
        *popped += WORD;
        return at + 1 + operand_length(at + 1);
    case 0xff: /* push memory, or an indirect call */
        *popped -= operation == 6 ? WORD : 0;
        return operation == 6 || operation == 2 ? at + 1 + operand_length(at + 1) : 0;
    case 0x89: /* mov, lea */
    case 0x8b:
    case 0x8d:
        return at + 1 + operand_length(at + 1);
    case 0xe8: /* call */
        return at + 5;
    default:
        return 0;
    }
}

int pushed_bytes_at(const struct code_blob *blob, uintptr_t pc) {
    int popped = 0;
    for (int i = 0; i < MAX_INSTRUCTIONS && pc != 0 && pc + MAX_INSTRUCTION_BYTES <= blob->end; i++)
        pc = skip_instruction(pc, &popped);
    return popped > 0 && popped <= MAX_PUSHED_BYTES ? popped : 0;
}
