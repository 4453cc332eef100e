#include "collect/collector_thread.h"

#include <semaphore.h>

#include "base/clock.h"
#include "signal/sampler.h"
#include "threads/os_thread.h"

struct request {
    collector_job *job;
    void *context;
    struct error *error;
    bool succeeded;
};

#define DETACH_PATIENCE_MS 50

static JavaVM *jvm;
static bool launched;
static atomic_bool dismissed;
static atomic_bool detached;
static sem_t answered;
static _Atomic(struct request *) waiting_request;
static int64_t (*standing_work)(JNIEnv *jni);

void collector_thread_set_work(int64_t (*work)(JNIEnv *jni)) {
    standing_work = work;
}

static void serve(JNIEnv *jni, struct request *request) {
    /* This thread never returns to Java, so nothing else would free a job's local references. */
    if ((*jni)->PushLocalFrame(jni, 64) == JNI_OK) {
        request->succeeded = request->job(jni, request->context, request->error);
        (*jni)->PopLocalFrame(jni, NULL);
    } else {
        (*jni)->ExceptionClear(jni);
        request->succeeded = error_no_memory(request->error);
    }
    sem_post(&answered);
}

static void *run(void *unused) {
    JNIEnv *jni;
    JavaVMAttachArgs arguments = {JNI_VERSION_1_6, COLLECTOR_NAME, NULL};
    launched = (*jvm)->AttachCurrentThreadAsDaemon(jvm, (void **)&jni, &arguments) == JNI_OK;
    bool is_attached = launched;
    sem_post(&answered);
    if (!is_attached)
        return unused;
    while (!dismissed) {
        struct request *request = atomic_exchange(&waiting_request, NULL);
        if (request)
            serve(jni, request);
        doorbell_wait(&sampler.doorbell, standing_work ? standing_work(jni) : clock_now() + 3600 * NS_PER_S);
    }
    (*jvm)->DetachCurrentThread(jvm);
    detached = true;
    return unused;
}

static void await_answer(void) {
    while (sem_wait(&answered) != 0) { /* our own signal interrupts it */
    }
}

static bool launch(JavaVM *vm, struct error *error) {
    jvm = vm;
    sem_init(&answered, 0, 0);
    pthread_t thread;
    if (!os_thread_start(&thread, COLLECTOR_NAME, run, error))
        return false;
    await_answer();
    pthread_detach(thread);
    return launched ||
           error_set(error, STATUS_NO_RESOURCES, "the JVM does not accept another thread; is its heap full?");
}

bool collector_thread_run(JavaVM *vm, collector_job *job, void *context, struct error *error) {
    if (dismissed)
        return error_set(error, STATUS_WRONG_STATE, "the JVM is shutting down");
    if (!launched && !launch(vm, error))
        return false;
    struct request request = {job, context, error, false};
    waiting_request = &request;
    doorbell_ring(&sampler.doorbell);
    await_answer();
    return request.succeeded;
}

void collector_thread_dismiss(void) {
    dismissed = true;
    doorbell_ring(&sampler.doorbell);
    /* Detaching runs Java code, which may want a monitor that the exiting thread holds. */
    int64_t deadline = clock_now() + DETACH_PATIENCE_MS * NS_PER_MS;
    while (launched && !detached && clock_now() < deadline)
        nanosleep(&(struct timespec){.tv_nsec = 100 * NS_PER_US}, NULL);
}
