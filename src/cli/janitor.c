#include "cli/janitor.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* It must survive a signal to the launcher's group, and not keep a pipe open that someone reads to its end. */
static void leave_launcher(void) {
    setsid();
    prctl(PR_SET_NAME, "tagent-janitor");
    int nothing = open("/dev/null", O_RDWR);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        dup2(nothing, fd);
}

struct janitor janitor_hire(void (*tidy)(void *context), void *context) {
    int lifeline[2];
    if (pipe2(lifeline, O_CLOEXEC) != 0)
        return (struct janitor){0};
    /* A fork without an exit signal. Plain waitpid does not see such a child, so `run` takes it for no daemon. */
    pid_t pid = (pid_t)syscall(SYS_clone, 0L, NULL, NULL, NULL, NULL);
    if (pid == 0) {
        close(lifeline[1]);
        leave_launcher();
        char byte;
        while (read(lifeline[0], &byte, 1) < 0 && errno == EINTR)
            continue;
        tidy(context);
        _exit(0);
    }
    close(lifeline[0]);
    if (pid > 0)
        return (struct janitor){pid, lifeline[1]};
    close(lifeline[1]);
    return (struct janitor){0};
}

void janitor_dismiss(struct janitor janitor) {
    if (janitor.pid == 0)
        return;
    kill(janitor.pid, SIGKILL);
    waitpid(janitor.pid, NULL, __WALL);
    close(janitor.lifeline);
}
