#include "collect/collector_thread.h"

#include "base/clock.h"
#include "signal/sampler.h"
#include "threads/os_thread.h"
#include "threads/spare_thread.h"

struct job_request {
    collector_job *job;
    void *context;
    struct error *error;
    bool succeeded;
};

#define DETACH_PATIENCE_MS 50

static void serve(JNIEnv *jni, struct job_request *request) {
    /* This thread never returns to Java, so nothing else would free a job's local references. */
    if ((*jni)->PushLocalFrame(jni, 64) == JNI_OK) {
        request->succeeded = request->job(jni, request->context, request->error);
        (*jni)->PopLocalFrame(jni, NULL);
    } else {
        (*jni)->ExceptionClear(jni);
        request->succeeded = error_no_memory(request->error);
    }
}

static void *run(void *context) {
    struct collector_thread *thread = context;
    JavaVM *vm = thread->vm;
    JNIEnv *jni;
    JavaVMAttachArgs arguments = {JNI_VERSION_1_6, COLLECTOR_NAME, NULL};
    bool is_attached = (*vm)->AttachCurrentThreadAsDaemon(vm, (void **)&jni, &arguments) == JNI_OK;
    thread->is_launched = is_attached;
    sem_post(&thread->answered);
    if (!is_attached)
        return NULL;
    while (!thread->is_dismissed) {
        struct job_request *request = atomic_exchange(&thread->waiting_request, NULL);
        if (request) {
            serve(jni, request);
            sem_post(&thread->answered);
        }
        int64_t due = thread->work(jni, thread->work_context);
        wakeup_wait(&sampler.wakeup, due);
    }
    spare_thread_dismiss();
    (*vm)->DetachCurrentThread(vm);
    thread->is_detached = true;
    return NULL;
}

static bool launch(struct collector_thread *thread, struct error *error) {
    sem_init(&thread->answered, 0, 0);
    pthread_t id;
    if (!os_thread_start(&id, COLLECTOR_NAME, run, thread, error))
        return false;
    os_thread_await(&thread->answered);
    pthread_detach(id);
    return thread->is_launched ||
           error_set(error, STATUS_NO_RESOURCES, "the JVM does not accept another thread; is its heap full?");
}

bool collector_thread_run(struct collector_thread *thread, collector_job *job, void *context, struct error *error) {
    if (thread->is_dismissed)
        return error_set(error, STATUS_WRONG_STATE, "the JVM is shutting down");
    if (!thread->is_launched && !launch(thread, error))
        return false;
    struct job_request request = {job, context, error, false};
    thread->waiting_request = &request;
    wakeup_post(&sampler.wakeup);
    os_thread_await(&thread->answered);
    return request.succeeded;
}

void collector_thread_dismiss(struct collector_thread *thread) {
    thread->is_dismissed = true;
    wakeup_post(&sampler.wakeup);
    /* Detaching runs Java code, which may want a monitor that the exiting thread holds. */
    int64_t deadline = clock_now() + DETACH_PATIENCE_MS * NS_PER_MS;
    while (thread->is_launched && !thread->is_detached && clock_now() < deadline)
        nanosleep(&(struct timespec){.tv_nsec = 100 * NS_PER_US}, NULL);
}
