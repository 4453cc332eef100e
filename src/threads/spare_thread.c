#include "threads/spare_thread.h"

#include <semaphore.h>
#include <stdatomic.h>
#include <unistd.h>

#include "jvm/jvmti_env.h"
#include "threads/os_thread.h"
#include "threads/registry.h"

#define SPARE_NAME "tagent-spare"
#define MOST_LOSSES 8

static struct {
    JavaVM *vm;
    _Atomic int32_t tid;
    sem_t asked;
    sem_t answered;
    spare_job *job; /* NULL dismisses */
    void *context;
    bool is_ready;
    int losses;
} spare;

bool spare_thread_is_self(void) {
    return spare.tid == os_thread_self();
}

static void JNICALL on_heap_exhausted(jvmtiEnv *jvmti, JNIEnv *jni, jint flags, const void *reserved,
                                      const char *description) {
    (void)jvmti, (void)jni, (void)flags, (void)reserved, (void)description;
    if (!spare_thread_is_self())
        return;
    spare.is_ready = false;
    spare.losses++;
    sem_post(&spare.answered);
    while (true)
        pause();
}

static void *run(void *unused) {
    (void)unused;
    JavaVM *vm = spare.vm;
    JNIEnv *jni;
    JavaVMAttachArgs arguments = {JNI_VERSION_1_6, SPARE_NAME, NULL};
    spare.tid = os_thread_self();
    bool is_attached = (*vm)->AttachCurrentThreadAsDaemon(vm, (void **)&jni, &arguments) == JNI_OK;
    if (is_attached) {
        registry_mark_agents(spare.tid);
        spare.is_ready = true;
        sem_post(&spare.answered);
        for (os_thread_await(&spare.asked); spare.job; os_thread_await(&spare.asked)) {
            spare.job(jni, spare.context);
            sem_post(&spare.answered);
        }
        (*vm)->DetachCurrentThread(vm);
    }
    spare.tid = 0;
    spare.is_ready = false;
    sem_post(&spare.answered);
    return NULL;
}

static bool prepare(JNIEnv *jni) {
    jvmtiEnv *jvmti = jvmti_env_of(JVMTI_FOR_SPARE);
    jvmtiCapabilities capabilities = {.can_generate_resource_exhaustion_heap_events = 1};
    jvmtiEventCallbacks callbacks = {.ResourceExhausted = on_heap_exhausted};
    return sem_init(&spare.asked, 0, 0) == 0 && sem_init(&spare.answered, 0, 0) == 0 &&
           (*jvmti)->AddCapabilities(jvmti, &capabilities) == JVMTI_ERROR_NONE &&
           (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) == JVMTI_ERROR_NONE &&
           (*jni)->GetJavaVM(jni, &spare.vm) == JNI_OK;
}

void spare_thread_launch(JNIEnv *jni) {
    if (spare.is_ready || spare.losses == MOST_LOSSES || (!spare.vm && !prepare(jni)))
        return;
    pthread_t thread;
    struct error error;
    if (!os_thread_start(&thread, SPARE_NAME, run, NULL, &error))
        return;
    pthread_detach(thread);
    os_thread_await(&spare.answered);
}

static void ask(spare_job *job, void *context) {
    spare.job = job;
    spare.context = context;
    sem_post(&spare.asked);
    os_thread_await(&spare.answered);
}

static bool listen_for_exhaustion(jvmtiEventMode mode) {
    jvmtiEnv *jvmti = jvmti_env_of(JVMTI_FOR_SPARE);
    return (*jvmti)->SetEventNotificationMode(jvmti, mode, JVMTI_EVENT_RESOURCE_EXHAUSTED, NULL) == JVMTI_ERROR_NONE;
}

void spare_thread_run(spare_job *job, void *context) {
    if (!spare.is_ready || !listen_for_exhaustion(JVMTI_ENABLE))
        return;
    ask(job, context);
    listen_for_exhaustion(JVMTI_DISABLE); /* some JVMs log each such event */
}

void spare_thread_dismiss(void) {
    if (spare.is_ready)
        ask(NULL, NULL);
}
