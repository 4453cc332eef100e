/* The registers of x86-64, and the frames that HotSpot builds on it. Safe in the handler. */
#pragma once

#include "arch/arch.h"

/* In the order of their encoding. */
enum {
    RAX = 0,
    RDX = 2,
    RBX = 3,
    RSP = 4,
    RBP = 5,
    RDI = 7,
    R10 = 10,
    R13 = 13,
    R14 = 14,
    R15 = 15, /* the JavaThread */
    REGISTER_COUNT = 16
};

struct registers {
    uintptr_t pc;
    uintptr_t value[REGISTER_COUNT];
    bool interrupted; /* else the pc is a return address */
};

/* In words from a frame pointer. The last two are those of an interpreted frame. */
#define SLOT_RETURN 1
#define SLOT_SENDER_SP (-1)
#define SLOT_METHOD (-3)

struct registers context_registers(const ucontext_t *context);
