#include "arch/x86_64/instructions.h"

#include "arch/x86_64/decode.h"

enum {
    PUSH_RBP = OP_PUSH + RBP,
    POP_RBP = OP_POP + RBP,
    MAX_SLOW_PATH_INSTRUCTIONS = 128,
    MAX_PUSHED_BYTES = 8192,
    MAX_RETURN_INSTRUCTIONS = 10,
    MAX_PROLOGUE_BYTES = 160,
    MAX_THREAD_FIELD = 4096,
};

#define FRAME_SETUP "\x55\x48\x8b\xec" /* push rbp; mov rbp, rsp */

/* For fixed sequences. Looking back from an address in a blob is safe: the blob's header comes first. */
#define CODE_IS(blob, address, literal)                                                                                \
    ((address) + sizeof(literal) - 1 <= (blob)->end &&                                                                 \
     memcmp((const void *)(address), literal, sizeof(literal) - 1) == 0)

static struct instruction instruction_at(const struct code_blob *blob, uintptr_t pc) {
    return decode(pc, pc < blob->end ? blob->end - pc : 0);
}

/* HotSpot calls a constant or a register. */
static bool follows_call(uintptr_t address) {
    return load_byte(address - 5) == OP_CALL || (decode_is_call(address, 2) && decode(address - 2, 2).operand >= 0);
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
    if (CODE_IS(&blob, return_address - 3, "\x41\xff\xd2") && CODE_IS(&blob, return_address - 13, "\x49\xba"))
        return instruction_at(&blob, return_address - 13).constant; /* mov r10, target; call r10 */
    if (CODE_IS(&blob, return_address - 2, "\xff\xd0") && CODE_IS(&blob, return_address - 12, "\x48\xb8"))
        return instruction_at(&blob, return_address - 12).constant; /* mov rax, target; call rax */
    return load_byte(return_address - 5) == OP_CALL ? return_address + load_int(return_address - 4) : 0;
}

bool may_return_from_native_code(const struct hotspot_layout *layout, uintptr_t address) {
    struct code_blob blob;
    return code_cache_find(layout, address, &blob) && address != layout->call_stub_return && follows_call(address) &&
           !code_cache_contains(layout, call_target(layout, address));
}

/*
 * What HotSpot puts between taking a frame down and returning: safepoint polls and notes in the JavaThread (r15). None
 * of it moves the stack pointer, and the branches lead to slow paths.
 */
static bool is_harmless(struct instruction next) {
    int op = next.opcode;
    if (op == OP_COMPARE || op == OP_ARITHMETIC || op == OP_STORE_BYTE || op == OP_STORE_CONSTANT)
        return next.base == R15;
    if (op == OP_LOAD) /* the last two deliver an exception */
        return (next.reg == R10 && next.base == R15) || (next.reg == RBX && next.operand == RAX) ||
               (next.reg == RAX && next.operand == R14);
    return (op == OP_TEST && next.operand < 0) || (op == OP_LOAD_CONSTANT && next.operand == R10) ||
           op == OP_JUMP_IF_BELOW || op == OP_JUMP_IF_UNEQUAL || op == OP_JUMP_IF_ABOVE || op == OP_VZEROUPPER;
}

int depth_of_saved_r13(const struct code_blob *blob, uintptr_t pc) {
    if (CODE_IS(blob, pc, "\xc5\xf8\x77")) /* vzeroupper */
        pc += 3;
    /* fxrstor [rsp]; add rsp, size. Above that lie r15, r14 and r13. */
    if (pc + 12 > blob->end || !CODE_IS(blob, pc, "\x48\x0f\xae\x0c\x24\x48\x81\xc4"))
        return -1;
    return (uint16_t)load_int(pc + 8) + 2 * WORD;
}

/* What an add or sub of a constant does to the stack pointer. 0 for other instructions. */
static int stack_adjustment(struct instruction next) {
    if (next.opcode != OP_ARITHMETIC || !next.is_wide || next.operand != RSP || next.constant < 0 ||
        next.constant > MAX_PUSHED_BYTES)
        return 0;
    return next.reg == ARITHMETIC_ADD ? (int)next.constant : next.reg == ARITHMETIC_SUBTRACT ? (int)-next.constant : 0;
}

static bool is_move_or_call(struct instruction next) {
    bool moves_vector = next.opcode >= ESCAPED && (next.opcode & 0xf0) != 0x80; /* those are branches */
    return moves_vector || next.opcode == OP_LOAD || next.opcode == OP_STORE || next.opcode == OP_LEA ||
           next.opcode == OP_LOAD_CONSTANT || next.opcode == OP_CALL ||
           (next.opcode == OP_INDIRECT && next.reg == INDIRECT_CALL);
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
        struct instruction next = instruction_at(blob, played.pc);
        bool jumps_to_register = next.opcode == OP_INDIRECT && next.reg == INDIRECT_JUMP && next.operand >= 0;
        if (next.opcode == OP_RETURN || jumps_to_register) {
            if (jumps_to_register)
                caller->pc = pc_after_jump(walk, blob, &played, next.operand, last_popped);
            else
                caller->pc = play_pop(walk, &played);
            caller->sp = played.value[RSP];
            caller->fp = played.value[RBP];
            return true;
        }
        if (next.opcode == OP_POP) {
            last_popped = next.operand;
            played.value[last_popped] = play_pop(walk, &played);
        } else if (next.opcode == OP_LEAVE && !in_interpreter(walk->layout, played.pc)) { /* there the frame is good */
            played.value[RSP] = played.value[RBP];
            played.value[RBP] = play_pop(walk, &played);
        } else if (next.opcode == OP_LOAD && next.is_wide && next.reg == RSP && next.operand >= 0) {
            played.value[RSP] = played.value[next.operand];
        } else if (stack_adjustment(next) == WORD) { /* the end of an aligned call */
            played.value[RSP] += WORD;
        } else if (next.opcode == OP_JUMP && next.constant >= 0) {
            played.pc += next.constant;
        } else if (!is_harmless(next)) {
            return false;
        }
        played.pc += next.length;
    }
    return false;
}

/* Follows straight-line code of moves, calls and stack adjustments, and stops at anything else. */
int pushed_bytes_at(const struct code_blob *blob, uintptr_t pc) {
    int popped = 0;
    for (int i = 0; i < MAX_SLOW_PATH_INSTRUCTIONS; i++) {
        struct instruction next = instruction_at(blob, pc);
        pc += next.length;
        if (next.opcode == OP_PUSH || (next.opcode == OP_INDIRECT && next.reg == INDIRECT_PUSH))
            popped -= WORD;
        else if (next.opcode == OP_POP_MEMORY || (next.opcode == OP_POP && next.operand != RBP))
            popped += WORD;
        else if (stack_adjustment(next) != 0 && !CODE_IS(blob, pc, "\x5d")) /* pop rbp: it is the epilogue */
            popped += stack_adjustment(next);
        else if (!is_move_or_call(next))
            break;
    }
    return popped > 0 && popped <= MAX_PUSHED_BYTES ? popped : 0;
}

int frame_depth_at_edge(const struct code_blob *blob, uintptr_t pc) {
    uint8_t previous = load_byte(pc - 1);
    uint8_t next = load_byte(pc);
    if (next == PUSH_RBP || (previous == POP_RBP && next == OP_JUMP))
        return 0;
    if (CODE_IS(blob, pc - 1, FRAME_SETUP) || (next == POP_RBP && CODE_IS(blob, pc + 1, "\xe9")))
        return WORD;
    return -1;
}

/* A prologue is [checks, stack bang] [push rbp [mov rbp, rsp]] sub rsp, size [more checks]. */
static int depth_in_prologue(const struct code_blob *blob, uintptr_t code_start, uintptr_t pc) {
    for (uintptr_t at = pc - 1; at >= code_start && at > blob->start && pc - at < MAX_PROLOGUE_BYTES; at--) {
        if (CODE_IS(blob, at, "\x48\x83\xec") || CODE_IS(blob, at, "\x48\x81\xec"))
            return blob->frame_size - WORD;
    }
    bool saved_rbp = load_byte(pc - 1) == PUSH_RBP || CODE_IS(blob, pc - 4, FRAME_SETUP);
    return saved_rbp ? WORD : 0;
}

int frame_depth_by_size(const struct hotspot_layout *layout, const struct code_blob *blob, uintptr_t pc) {
    uintptr_t code = code_blob_code_start(layout, blob);
    uintptr_t body = code_blob_body_start(layout, blob);
    /* A stub that C2 compiled begins with sub rsp, size; mov [rsp + size - 8], rbp. */
    if (body == 0 && code > blob->start && code < blob->end && CODE_IS(blob, code, "\x48\x81\xec") &&
        CODE_IS(blob, code + 7, "\x48\x89\x6c\x24"))
        body = code + 12;
    if (body == 0 || blob->frame_size == 0)
        return -1;
    return pc < body ? depth_in_prologue(blob, code, pc) : blob->frame_size - WORD + pushed_bytes_at(blob, pc);
}

uintptr_t arch_find_frame_setup(uintptr_t start, uintptr_t end) {
    return (uintptr_t)memmem((const void *)start, end - start, FRAME_SETUP, sizeof FRAME_SETUP - 1);
}
