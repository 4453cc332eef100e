#include "agent/sudden_end.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "jvm/jvmti_env.h"
#include "jvm/vm_structs.h"
#include "threads/os_thread.h"
#include "threads/registry.h"
#include "threads/spare_thread.h"

#define PATIENCE (20 * NS_PER_S)
#define OUT_OF_MEMORY_STATUS 3 /* HotSpot's */

static struct {
    void (*at_end)(void);
    int pid;
    sem_t has_ended;
    bool *exit_flag; /* NULL unless the JVM is to exit on an OutOfMemoryError */
    bool is_listening;
    atomic_bool has_profile;
    atomic_bool is_out_of_memory;
} ending;

static void *run(void *unused) {
    (void)unused;
    ending.at_end();
    sem_post(&ending.has_ended);
    return NULL;
}

/* The caller may hold anything, even the JVM at a safepoint, so it must not wait for ever. */
static void end_agent(void) {
    if (!ending.has_profile || getpid() != ending.pid) /* a forked child has none of our threads */
        return;
    pthread_t thread;
    struct error error;
    if (!os_thread_start(&thread, "tagent-end", run, NULL, &error)) {
        log_error("%s, so the profile is lost", error.message);
        return;
    }
    pthread_detach(thread);
    struct timespec deadline = clock_timespec(clock_read(CLOCK_REALTIME) + PATIENCE);
    int result;
    do
        result = sem_timedwait(&ending.has_ended, &deadline);
    while (result != 0 && errno == EINTR);
    if (result != 0)
        log_error("the process ends, and the profile could not be written within %d s", (int)(PATIENCE / NS_PER_S));
}

static bool is_agents_thread(void) {
    registry_lock();
    const struct thread *self = registry_find(os_thread_self());
    bool is_agents = self && self->is_agents;
    registry_unlock();
    return is_agents || spare_thread_is_self(); /* which may still be attaching */
}

static void JNICALL on_resource_exhausted(jvmtiEnv *jvmti, JNIEnv *jni, jint flags, const void *reserved,
                                          const char *description) {
    (void)jvmti, (void)jni, (void)reserved;
    /* The flag does not cover a thread that cannot be started. */
    if (!(flags & JVMTI_RESOURCE_EXHAUSTED_OOM_ERROR) || (flags & JVMTI_RESOURCE_EXHAUSTED_THREADS))
        return;
    if (is_agents_thread()) /* it copes without the heap, and has the profile to finish */
        return;
    if (atomic_exchange(&ending.is_out_of_memory, true))
        while (true)
            pause(); /* the program must never see the error */
    end_agent();
    dprintf(vm_flag_is_on("DisplayVMOutputToStderr") ? STDERR_FILENO : STDOUT_FILENO,
            "Terminating due to java.lang.OutOfMemoryError: %s\n", description);
    _exit(OUT_OF_MEMORY_STATUS);
}

void sudden_end_install(void (*at_end)(void)) {
    ending.at_end = at_end;
    ending.pid = getpid();
    sem_init(&ending.has_ended, 0, 0);
    atexit(end_agent);
    bool *flag = vm_flag_address("ExitOnOutOfMemoryError");
    ending.exit_flag = flag && *flag ? flag : NULL;
}

/* The event stays on: HotSpot looks at its flag once only, and may have done so just before it is set again. */
static bool listen_for_exhaustion(void) {
    jvmtiEnv *jvmti = jvmti_env_of(JVMTI_FOR_MEMORY);
    jvmtiCapabilities capabilities = {.can_generate_resource_exhaustion_heap_events = 1};
    jvmtiEventCallbacks callbacks = {.ResourceExhausted = on_resource_exhausted};
    return (*jvmti)->AddCapabilities(jvmti, &capabilities) == JVMTI_ERROR_NONE &&
           jvmti_listen(jvmti, callbacks, JVMTI_EVENT_RESOURCE_EXHAUSTED, JVMTI_EVENT_RESOURCE_EXHAUSTED);
}

void sudden_end_watch(bool has_profile) {
    ending.has_profile = has_profile;
    if (!ending.exit_flag)
        return;
    if (has_profile && !ending.is_listening)
        ending.is_listening = listen_for_exhaustion();
    if (ending.is_listening && !ending.is_out_of_memory)
        *ending.exit_flag = !has_profile;
}
