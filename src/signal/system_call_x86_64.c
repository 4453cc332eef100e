#include "signal/system_call.h"

#include <errno.h>

/* `syscall` leaves its return address in rcx. To restart a call, the kernel moves rip back over those two bytes. */
bool system_call_was_interrupted(const ucontext_t *context) {
    const greg_t *registers = context->uc_mcontext.gregs;
    return registers[REG_RCX] == registers[REG_RIP] + 2 ||
           (registers[REG_RCX] == registers[REG_RIP] && registers[REG_RAX] == -EINTR);
}
