#include "arch/arch.h"

#include <libunwind.h>

const struct native_abi arch_abi = {
    .sp = UNW_X86_64_RSP,
    .fp = UNW_X86_64_RBP,
    .spare = UNW_X86_64_RBX,
    .pc = UNW_X86_64_RIP,
    .last_register = UNW_X86_64_RIP,
    .red_zone = 128,
    .address_bits = 47,
    .entry_code_size = 42,
    .frameless = {RULE_CALL, .sp = {8, BASE_SP}, .pc = {0, BASE_SP, true}, .fp = {0, BASE_FP},
                  .spare = {0, BASE_SPARE}},
    .frame_pointer = {RULE_CALL, .sp = {16, BASE_FP}, .pc = {8, BASE_FP, true}, .fp = {0, BASE_FP, true}},
};

static uintptr_t slot_of_stub(uintptr_t stub, memory_reader *read) {
    static const uint8_t endbr64[] = {0xf3, 0x0f, 0x1e, 0xfa};
    static const uint8_t bnd_prefix = 0xf2;
    static const uint8_t jump_through_slot[] = {0xff, 0x25};
    uint8_t code[11];
    if (!read(code, stub, sizeof code))
        return 0;
    size_t at = memcmp(code, endbr64, sizeof endbr64) == 0 ? sizeof endbr64 : 0;
    at += code[at] == bnd_prefix;
    if (memcmp(code + at, jump_through_slot, sizeof jump_through_slot) != 0)
        return 0;
    at += sizeof jump_through_slot;
    int32_t distance;
    memcpy(&distance, code + at, sizeof distance);
    return stub + at + sizeof distance + (uintptr_t)(intptr_t)distance;
}

uintptr_t arch_plt_slot(uintptr_t pc, memory_reader *read) {
    /* Stubs take 8 bytes in .plt.got and 16 elsewhere. */
    uintptr_t slot = slot_of_stub(pc & ~(uintptr_t)7, read);
    return slot == 0 && (pc & 8) ? slot_of_stub(pc & ~(uintptr_t)15, read) : slot;
}

/* Of opcode FF with the operand bytes that follow it; 0 if they do not make it a call. */
static size_t indirect_call_length(uint8_t modrm, uint8_t sib) {
    unsigned mode = modrm >> 6;
    unsigned base = modrm & 7;
    if ((modrm >> 3 & 7) != 2)
        return 0;
    if (mode == 3)
        return 2;
    bool has_sib = base == 4;
    bool has_no_base = mode == 0 && (has_sib ? sib & 7U : base) == 5;
    return 2 + (size_t)has_sib + (mode == 1 ? 1 : mode == 2 || has_no_base ? 4 : 0);
}

bool arch_follows_call(uintptr_t address, memory_reader *read) {
    enum {
        LONGEST = 7
    };
    uint8_t code[LONGEST + 1] = {0};
    if (!read(code, address - LONGEST, LONGEST))
        return false;
    if (code[LONGEST - 5] == 0xe8)
        return true;
    for (size_t length = 2; length <= LONGEST; length++) {
        const uint8_t *call = code + LONGEST - length;
        if (call[0] == 0xff && indirect_call_length(call[1], call[2]) == length)
            return true;
    }
    return false;
}
