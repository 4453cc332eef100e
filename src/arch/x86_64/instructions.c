#include "arch/x86_64/instructions.h"

enum {
    PUSH_RBP = 0x55,
    POP_RAX = 0x58,
    POP_RBP = 0x5d,
    RET = 0xc3,
    LEAVE = 0xc9,
    CALL_RELATIVE = 0xe8,
    JUMP_RELATIVE = 0xe9,
    REX_B = 0x41,
    REX_W = 0x48,
    MAX_RETURN_INSTRUCTIONS = 10,
    MAX_PROLOGUE_BYTES = 160,
    MAX_THREAD_FIELD = 4096,
};

#define MOV_RBP_RSP "\x48\x8b\xec"

static bool bytes_match(uintptr_t address, uintptr_t end, const char *bytes, size_t count) {
    if (address + count > end)
        return false;
    for (size_t i = 0; i < count; i++) {
        if (load_byte(address + i) != (uint8_t)bytes[i])
            return false;
    }
    return true;
}

/* Looking back from an address in a blob is safe: the blob's header comes first. */
#define CODE_IS(blob, address, literal) bytes_match(address, (blob)->end, literal, sizeof(literal) - 1)

static bool follows_call(uintptr_t address) {
    bool through_register = load_byte(address - 2) == 0xff && (load_byte(address - 1) & 0xf8) == 0xd0;
    return through_register || load_byte(address - 5) == CALL_RELATIVE;
}

int arch_return_barrier_field(const struct code_blob *blob, uintptr_t pc) {
    if (pc + 8 > blob->end || !CODE_IS(blob, pc, "\x49\x8b\xa7")) /* mov rsp, [r15 + field] */
        return 0;
    int field = load_int(pc + 3);
    return field > 0 && field < MAX_THREAD_FIELD && field % WORD == 0 ? field : 0;
}

bool arch_is_return_address(const struct hotspot_layout *layout, uintptr_t address) {
    if (in_interpreter(layout, address)) /* it pushes its return addresses itself */
        return true;
    struct code_blob blob;
    if (!code_cache_find(layout, address, &blob))
        return false;
    if (follows_call(address))
        return true;
    if (blob.is_nmethod)
        return address >= code_blob_stubs_start(layout, &blob); /* a deoptimization handler */
    return layout->has_continuations && arch_return_barrier_field(&blob, address) > 0;
}

uintptr_t call_target(const struct hotspot_layout *layout, uintptr_t return_address) {
    struct code_blob blob;
    if (!code_cache_find(layout, return_address, &blob))
        return 0;
    uintptr_t target = 0;
    if (CODE_IS(&blob, return_address - 3, "\x41\xff\xd2") && CODE_IS(&blob, return_address - 13, "\x49\xba"))
        memcpy(&target, (const void *)(return_address - 11), sizeof target); /* mov r10, target; call r10 */
    else if (CODE_IS(&blob, return_address - 2, "\xff\xd0") && CODE_IS(&blob, return_address - 12, "\x48\xb8"))
        memcpy(&target, (const void *)(return_address - 10), sizeof target); /* mov rax, target; call rax */
    else if (load_byte(return_address - 5) == CALL_RELATIVE)
        target = return_address + load_int(return_address - 4);
    return target;
}

/*
 * What HotSpot puts between taking a frame down and returning: safepoint polls and notes in the JavaThread (r15). None
 * of it moves the stack pointer, and the branches lead to slow paths.
 */
static int harmless_length(const struct code_blob *blob, uintptr_t pc) {
    static const struct {
        char start[4];
        uint8_t known;
        uint8_t length;
    } harmless[] = {
        {"\x85\x05", 2, 6},      /* test [rip + d32], eax */
        {"\x41\x85\x02", 3, 3},  /* test [r10], eax */
        {"\x49\xba", 2, 10},     /* mov r10, i64 */
        {"\x4d\x8b\x57", 3, 4},  /* mov r10, [r15 + d8] */
        {"\x4d\x8b\x97", 3, 7},  /* mov r10, [r15 + d32] */
        {"\x49\x3b\x67", 3, 4},  /* cmp rsp, [r15 + d8] */
        {"\x49\x3b\xa7", 3, 7},  /* cmp rsp, [r15 + d32] */
        {"\x49\x83\x7f", 3, 5},  /* cmp [r15 + d8], i8 */
        {"\x49\x81\x7f", 3, 8},  /* cmp [r15 + d8], i32 */
        {"\x41\xc6\x87", 3, 8},  /* mov byte [r15 + d32], i8 */
        {"\x49\xc7\x87", 3, 11}, /* mov [r15 + d32], i32 */
        {"\x0f\x87", 2, 6},      /* ja d32 */
        {"\x0f\x85", 2, 6},      /* jne d32 */
        {"\x72", 1, 2},          /* jb d8 */
        {"\xc5\xf8\x77", 3, 3},  /* vzeroupper */
        {"\x48\x8b\xd8", 3, 3},  /* mov rbx, rax */
        {"\x49\x8b\xc6", 3, 3},  /* mov rax, r14 */
    };
    for (size_t i = 0; i < sizeof harmless / sizeof harmless[0]; i++) {
        if (bytes_match(pc, blob->end, harmless[i].start, harmless[i].known))
            return harmless[i].length;
    }
    return 0;
}

static uint8_t code_byte(const struct code_blob *blob, uintptr_t address) {
    return address < blob->end ? load_byte(address) : 0;
}

int depth_of_saved_r13(const struct code_blob *blob, uintptr_t pc) {
    if (CODE_IS(blob, pc, "\xc5\xf8\x77")) /* vzeroupper */
        pc += 3;
    /* fxrstor [rsp]; add rsp, size. Above that lie r15, r14 and r13. */
    if (pc + 12 > blob->end || !CODE_IS(blob, pc, "\x48\x0f\xae\x0c\x24\x48\x81\xc4"))
        return -1;
    return (uint16_t)load_int(pc + 8) + 2 * WORD;
}

static uintptr_t play_pop(const struct java_walk *walk, struct registers *registers) {
    uintptr_t value = walk_read(walk, registers->value[RSP]);
    registers->value[RSP] += WORD;
    return value;
}

/*
 * Where a jump through a register leaves the thread, or 0. The interpreter returns that way. A jump to an exception
 * handler leaves it at the return address in rdx, unless the handler's address has replaced the one on the stack. In
 * compiled code such a jump is a switch.
 */
static uintptr_t pc_after_jump(const struct java_walk *walk, const struct code_blob *blob, const struct registers *at,
                               int through, int last_popped) {
    if (through == last_popped)
        return at->value[through];
    uintptr_t pc = at->value[in_interpreter(walk->layout, at->pc) && through != RBX ? through : RDX];
    return !blob->is_nmethod && arch_is_return_address(walk->layout, pc) ? pc : 0;
}

bool play_return(const struct java_walk *walk, const struct code_blob *blob, const struct registers *registers,
                 struct java_frame *caller) {
    struct registers played = *registers;
    int last_popped = -1;
    for (int i = 0; i < MAX_RETURN_INSTRUCTIONS; i++) {
        uint8_t first = code_byte(blob, played.pc);
        bool has_prefix = first == REX_B || first == REX_W || first == (REX_W | REX_B);
        int high_register = has_prefix && (first & 1) ? 8 : 0;
        uintptr_t opcode_at = played.pc + has_prefix;
        uint8_t opcode = code_byte(blob, opcode_at);
        uint8_t operand = code_byte(blob, opcode_at + 1);
        int operand_register = (operand & 0xf8) == 0xe0 ? high_register + (operand & 7) : -1;

        if (opcode == RET || (opcode == 0xff && operand_register >= 0)) { /* or: jmp register */
            caller->pc = opcode == RET ? play_pop(walk, &played)
                                       : pc_after_jump(walk, blob, &played, operand_register, last_popped);
            caller->sp = played.value[RSP];
            caller->fp = played.value[RBP];
            return true;
        }
        uintptr_t length = harmless_length(blob, played.pc);
        if ((opcode & 0xf8) == POP_RAX) {
            last_popped = high_register + (opcode & 7);
            played.value[last_popped] = play_pop(walk, &played);
            length = 1 + has_prefix;
        } else if (first == LEAVE && !in_interpreter(walk->layout, played.pc)) { /* there the frame is still good */
            played.value[RSP] = played.value[RBP];
            played.value[RBP] = play_pop(walk, &played);
            length = 1;
        } else if (has_prefix && opcode == 0x8b && operand_register >= 0) { /* mov rsp, register */
            played.value[RSP] = played.value[operand_register];
            length = 3;
        } else if (CODE_IS(blob, played.pc, "\x48\x83\xc4\x08")) { /* add rsp, 8: the end of an aligned call */
            played.value[RSP] += WORD;
            length = 4;
        } else if (first == JUMP_RELATIVE && played.pc + 5 <= blob->end && load_int(played.pc + 1) >= 0) {
            length = 5 + (uintptr_t)load_int(played.pc + 1);
        }
        if (length == 0)
            return false;
        played.pc += length;
    }
    return false;
}

int frame_depth_at_edge(const struct code_blob *blob, uintptr_t pc) {
    uint8_t previous = load_byte(pc - 1);
    uint8_t next = load_byte(pc);
    if (next == PUSH_RBP || (previous == POP_RBP && next == JUMP_RELATIVE))
        return 0;
    if ((previous == PUSH_RBP && CODE_IS(blob, pc, MOV_RBP_RSP)) || (next == POP_RBP && CODE_IS(blob, pc + 1, "\xe9")))
        return WORD;
    return -1;
}

/* A prologue is [checks, stack bang] [push rbp [mov rbp, rsp]] sub rsp, size [more checks]. */
int frame_depth_in_prologue(const struct code_blob *blob, uintptr_t code_start, uintptr_t pc) {
    for (uintptr_t at = pc - 1; at >= code_start && at > blob->start && pc - at < MAX_PROLOGUE_BYTES; at--) {
        if (CODE_IS(blob, at, "\x48\x83\xec") || CODE_IS(blob, at, "\x48\x81\xec"))
            return blob->frame_size - WORD;
    }
    bool saved_rbp = load_byte(pc - 1) == PUSH_RBP || CODE_IS(blob, pc - 4, "\x55" MOV_RBP_RSP);
    return saved_rbp ? WORD : 0;
}

uintptr_t end_of_stub_prologue(const struct code_blob *blob, uintptr_t code_start) {
    /* sub rsp, size; mov [rsp + size - 8], rbp */
    bool matches = code_start > blob->start && code_start < blob->end && CODE_IS(blob, code_start, "\x48\x81\xec") &&
                   CODE_IS(blob, code_start + 7, "\x48\x89\x6c\x24");
    return matches ? code_start + 12 : 0;
}

uintptr_t arch_find_frame_setup(uintptr_t start, uintptr_t end) {
    for (uintptr_t at = start; at < end; at++) {
        if (bytes_match(at, end, "\x55" MOV_RBP_RSP, 4))
            return at;
    }
    return 0;
}
