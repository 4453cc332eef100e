#include "arch/x86_64/decode.h"

#include "base/array.h"

enum {
    LONGEST_INSTRUCTION = 16,
    ARITHMETIC_SHORT = 0x83,
    REX_W = 8,
    REX_R = 4,
    REX_B = 1,
};

/* What follows an opcode. */
static const struct form {
    bool is_known, has_operand;
    uint8_t constant_size;
} forms[2 * ESCAPED] = {
    [OP_PUSH] = {true},
    [OP_POP] = {true},
    [OP_RETURN] = {true},
    [OP_LEAVE] = {true},
    [OP_LOAD_CONSTANT] = {true, false, 4},
    [OP_CALL] = {true, false, 4},
    [OP_JUMP] = {true, false, 4},
    [OP_STORE] = {true, true},
    [OP_LOAD] = {true, true},
    [OP_LEA] = {true, true},
    [OP_POP_MEMORY] = {true, true},
    [OP_INDIRECT] = {true, true},
    [OP_ARITHMETIC] = {true, true, 4},
    [ARITHMETIC_SHORT] = {true, true, 1},
    [OP_COMPARE] = {true, true},
    [OP_TEST] = {true, true},
    [OP_STORE_BYTE] = {true, true, 1},
    [OP_STORE_CONSTANT] = {true, true, 4},
    [OP_JUMP_IF_BELOW] = {true, false, 1},
    [OP_JUMP_IF_UNEQUAL] = {true, false, 4},
    [OP_JUMP_IF_ABOVE] = {true, false, 4},
    [OP_VZEROUPPER] = {true},
    [ESCAPED + 0x1f] = {true, true}, /* nop */
    [ESCAPED + 0x10] = {true, true}, /* loads and stores of vector and mask registers */
    [ESCAPED + 0x11] = {true, true},
    [ESCAPED + 0x6f] = {true, true},
    [ESCAPED + 0x7f] = {true, true},
    [ESCAPED + 0x90] = {true, true},
    [ESCAPED + 0x91] = {true, true},
};

struct cursor {
    uint8_t bytes[LONGEST_INSTRUCTION];
    int at;
    uint8_t rex;
};

static int take_byte(struct cursor *code) {
    return code->bytes[code->at++];
}

static int64_t take_signed(struct cursor *code, int size) {
    uint64_t value = 0;
    for (int i = 0; i < size; i++)
        value |= (uint64_t)take_byte(code) << 8 * i;
    int unused = size == 0 ? 0 : 64 - 8 * size;
    return (int64_t)(value << unused) >> unused;
}

static int take_opcode(struct cursor *code) {
    int byte = take_byte(code);
    if (byte == 0xc5 || byte == 0xc4 || byte == 0x62) { /* vector prefixes of two, three and four bytes */
        code->at = byte == 0xc5 ? 2 : byte == 0xc4 ? 3 : 4;
        return ESCAPED + take_byte(code);
    }
    if (byte == 0x66 || byte == 0xf2 || byte == 0xf3)
        byte = take_byte(code);
    if ((byte & 0xf0) == 0x40) {
        code->rex = (uint8_t)byte;
        byte = take_byte(code);
    }
    if (byte == 0x0f)
        return ESCAPED + take_byte(code);
    return byte;
}

/* A ModRM byte and the address bytes that it asks for. */
static void take_operand(struct cursor *code, struct instruction *instruction) {
    int modrm = take_byte(code);
    int mode = modrm >> 6;
    int base = modrm & 7;
    instruction->reg = (modrm >> 3 & 7) + (code->rex & REX_R ? 8 : 0);
    if (mode == 3) {
        instruction->operand = base + (code->rex & REX_B ? 8 : 0);
        return;
    }
    instruction->operand = mode == 0 && base == RBP ? RELATIVE_TO_PC : IN_MEMORY;
    if (base == RSP) /* there is an index byte */
        base = take_byte(code) & 7;
    instruction->base = base + (code->rex & REX_B ? 8 : 0);
    instruction->displacement = (int32_t)take_signed(code, mode == 1 ? 1 : mode == 2 || base == RBP ? 4 : 0);
}

struct instruction decode(uintptr_t code, size_t size) {
    struct cursor cursor = {0};
    memcpy(cursor.bytes, (const void *)code, MIN(size, sizeof cursor.bytes));
    int opcode = take_opcode(&cursor);
    struct instruction instruction = {.opcode = opcode, .is_wide = cursor.rex & REX_W};
    int family = opcode & ~7;
    if (family == OP_PUSH || family == OP_POP || family == OP_LOAD_CONSTANT) {
        instruction.opcode = family;
        instruction.operand = (opcode & 7) + (cursor.rex & REX_B ? 8 : 0);
    }
    struct form form = forms[instruction.opcode];
    if (form.has_operand)
        take_operand(&cursor, &instruction);
    instruction.constant =
        take_signed(&cursor, family == OP_LOAD_CONSTANT && instruction.is_wide ? 8 : form.constant_size);
    instruction.length = cursor.at;
    if (opcode == ARITHMETIC_SHORT)
        instruction.opcode = OP_ARITHMETIC;
    return form.is_known && (size_t)cursor.at <= size ? instruction : (struct instruction){0};
}

bool decode_is_call(uintptr_t end, int length) {
    struct instruction call = decode(end - length, length);
    return call.length == length &&
           (call.opcode == OP_CALL || (call.opcode == OP_INDIRECT && call.reg == INDIRECT_CALL));
}
