/* The native half of Script.java. */
#include <errno.h>
#include <jni.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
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

JNIEXPORT void JNICALL Java_Script_unblockSignals(JNIEnv *jni, jclass type) {
    (void)jni, (void)type;
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGPROF);
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
}

static int sleep_in_child(void *millis) {
    return poll(NULL, 0, *(const jint *)millis);
}

/* The parent of a vfork waits as a thread does for the disk: in state D, where no handler runs. */
JNIEXPORT void JNICALL Java_Script_waitUninterruptibly(JNIEnv *jni, jclass type, jint millis) {
    (void)jni, (void)type;
    _Alignas(16) char stack[16384];
    int child = clone(sleep_in_child, stack + sizeof stack, CLONE_VM | CLONE_VFORK, &millis);
    waitpid(child, NULL, __WALL);
}

static void burn_in_handler(int signal) {
    (void)signal;
    for (volatile int i = 0; i < 3000000; i++)
        continue;
}

/* With `works`, the handler is like another profiler's, and interrupts the calling thread now and then. */
JNIEXPORT void JNICALL Java_Script_takeSignal(JNIEnv *jni, jclass type, jint number, jboolean works) {
    (void)jni, (void)type;
    sigaction(number, &(struct sigaction){.sa_handler = works ? burn_in_handler : SIG_DFL, .sa_flags = SA_RESTART},
              NULL);
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = number};
    event._sigev_un._tid = (int)syscall(SYS_gettid);
    int timer;
    struct timespec period = {0, 20000000};
    if (works && syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0)
        syscall(SYS_timer_settime, timer, 0, &(struct itimerspec){period, period}, NULL);
}

/* Only the file's symbol table has this name. */
static __attribute__((noinline)) long unexported_work(void) {
    volatile long sum = 0;
    for (int i = 0; i < 100000000; i++)
        sum += i;
    return sum;
}

JNIEXPORT jlong JNICALL Java_Script_workInC(JNIEnv *jni, jclass type) {
    (void)jni, (void)type;
    return unexported_work() + 1;
}
