/* Root acts as the other process's user wherever that user could lay a trap. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/process.h"

static bool is_borrowing_user;
static gid_t own_gid;

bool process_enter_user(const struct process *process) {
    if (geteuid() != 0 || (process->uid == 0 && process->gid == getegid()))
        return true;
    own_gid = getegid();
    is_borrowing_user = true;
    if (setegid(process->gid) == 0 && seteuid(process->uid) == 0)
        return true;
    process_leave_user();
    return false;
}

void process_leave_user(void) {
    int saved = errno;
    if (is_borrowing_user && (seteuid(0) != 0 || setegid(own_gid) != 0))
        abort(); /* the saved ids allow both; going on would write the caller's files as someone else */
    is_borrowing_user = false;
    errno = saved;
}
