/* The native half of Script.java. */
#include <errno.h>
#include <jni.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

static atomic_bool holding, is_held;

/* Only in a wait that the signal has cut short: there the thread owns no lock. */
static void hold(int signal, siginfo_t *info, void *context) {
    (void)signal, (void)info;
    if (((ucontext_t *)context)->uc_mcontext.gregs[REG_RAX] != -EINTR)
        return;
    is_held = true;
    while (holding)
        poll(NULL, 0, 1);
    is_held = false;
}

JNIEXPORT void JNICALL Java_Script_starve(JNIEnv *jni, jclass type, jint tid, jboolean starves) {
    (void)jni, (void)type;
    struct sigaction action = {.sa_sigaction = hold, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigaction(SIGURG, &action, NULL);
    holding = starves;
    while (is_held != starves) {
        if (starves)
            syscall(SYS_tgkill, getpid(), tid, SIGURG);
        poll(NULL, 0, 2);
    }
}

/* As the threads of many native libraries do. */
JNIEXPORT void JNICALL Java_Script_blockSignals(JNIEnv *jni, jclass type) {
    (void)jni, (void)type;
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGPROF);
    sigaddset(&signals, SIGVTALRM);
    for (int signal = SIGRTMIN; signal <= SIGRTMAX; signal++)
        sigaddset(&signals, signal);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
}
