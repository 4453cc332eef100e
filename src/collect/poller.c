#include "collect/poller.h"

#include "base/clock.h"
#include "base/hash.h"
#include "jvm/internal_threads.h"
#include "jvm/thread_object.h"
#include "signal/sampler.h"
#include "threads/inherited_names.h"
#include "threads/os_thread.h"

enum {
    CALM_AFTER_SAMPLES = 100, /* so many that agree with the hook end the wake-ups */
    WHOLE_NAME_LOOKUPS = 3,   /* a thread that is just starting is not listed yet */
};

static struct thread_name seen;

static void decode(struct thread_name *name, struct raw_name raw, enum name_origin origin, int64_t virtual_id) {
    *name = (struct thread_name){.text = name->text, .origin = origin};
    raw_name_decode(raw, &name->text);
    if (virtual_id != 0 && raw.size == 0)
        thread_name_set_placeholder(name, "unnamed virtual thread");
    else
        name->virtual_id = virtual_id;
    name->is_virtual = virtual_id != 0;
}

static void observe_java_name(struct follower *follower, const struct thread_name *name, int64_t time) {
    bool api_wins = follower->given.origin == ORIGIN_API && !name->is_virtual;
    follower_observe(follower, api_wins ? &follower->given : name, time);
}

/* False if the thread was renamed since the sample: the reading then says nothing about it. */
static bool poll_platform_thread(JNIEnv *jni, struct follower *follower) {
    struct thread *thread = follower->thread;
    if (thread->slot.name_word >> 1 != follower->generation || !thread->object)
        return false;
    uint16_t units[NAME_MAX_UNITS];
    decode(&follower->polled, thread_object_name(jni, thread->object, units), ORIGIN_JAVA, 0);
    bool is_valid = thread->slot.name_word >> 1 == follower->generation;
    follower->polled_at = is_valid ? clock_now() : 0;
    return is_valid;
}

/* The name of a virtual thread or a scope, which holds only while it is seen. */
static bool is_borrowed(const struct follower *follower) {
    return follower->name.is_virtual || (follower->name.origin == ORIGIN_API && follower->differs_from_given);
}

/* A change lies between two readings, and a sample between them takes the nearer one. */
static void name_platform_thread(JNIEnv *jni, struct follower *follower, int64_t time) {
    bool is_outdated = is_borrowed(follower);
    int64_t last_reading = follower->last_seen;
    if (follower->polled_at != 0 && follower->polled_at < time && follower->polled_at > follower->last_seen) {
        observe_java_name(follower, &follower->polled, follower->polled_at);
        last_reading = follower->polled_at;
    }
    bool has_reading = follower->polled_at >= time || poll_platform_thread(jni, follower);
    if (has_reading && (is_outdated || follower->polled_at - time <= time - last_reading))
        observe_java_name(follower, &follower->polled, time);
    else if (is_outdated)
        follower_observe(follower, &follower->given, time);
    else if (has_reading && thread_name_equals(&follower->polled, &follower->name))
        follower->last_seen = time;
}

static void note_mounted(struct follower *follower, const struct thread_name *name, int64_t id, int64_t time) {
    uint64_t mounted = id == 0 ? 0 : hash_bytes(name->text.bytes, name->text.length) + (uint64_t)id;
    if (mounted != follower->mounted)
        follower->mounted_since = time;
    follower->mounted = mounted;
}

/* Virtual threads take turns too fast to go by the nearer reading: the sample must lie between two that agree. */
static void name_virtual_thread(JNIEnv *jni, struct follower *follower, int64_t time, bool is_waiting) {
    jobject carrier = follower->thread->object;
    jobject mounted = carrier ? thread_object_mounted(jni, carrier) : NULL;
    int64_t id = mounted ? thread_object_id(jni, mounted) : 0;
    if (mounted) {
        uint16_t units[NAME_MAX_UNITS];
        decode(&seen, thread_object_name(jni, mounted, units), ORIGIN_JAVA, id);
        (*jni)->DeleteLocalRef(jni, mounted);
    }
    note_mounted(follower, &seen, id, clock_now());
    /* Where the handler can only compare references, ZGC's colours make an idle carrier look as if it had a rider. */
    bool is_idle = is_waiting && sampler.heap.references.stale_colours && !sampler.heap.continuation &&
                   follower->mounted_since <= time;
    if (id == 0 && (is_idle || !carrier || !(follower->is_carrier || thread_object_is_carrier(jni, carrier)))) {
        name_platform_thread(jni, follower, time);
        return;
    }
    if (id == 0 || follower->mounted_since > time) {
        thread_name_set_placeholder(&seen, "virtual thread, name not seen");
        seen.is_virtual = true;
        counter_add(COUNTER_NAMES_UNSEEN, 1);
        follower->thread->slot.cpu_when_asleep = 0; /* its next wall sample takes a new look */
    }
    follower_observe(follower, &seen, time);
}

static bool has_api_name(const struct follower *follower, struct text os_name) {
    return follower->given.origin == ORIGIN_API &&
           text_equals(text_prefix(text_of_buffer(&follower->given.text), OS_NAME_SIZE - 1), os_name);
}

static void name_native_thread(JNIEnv *jni, struct follower *follower, struct text os_name, int64_t time) {
    if (has_api_name(follower, os_name)) {
        follower_observe(follower, &follower->given, time);
        return;
    }
    struct thread_name *polled = &follower->polled;
    if (follower->polled_at == 0 || !text_equals(text_of_buffer(&polled->text), os_name)) {
        /* The JVM names its threads once, so one that goes on renaming itself is not among them. */
        bool may_be_the_jvms = polled->origin != ORIGIN_OS || follower->whole_name.length > 0;
        follower->lookups_left = may_be_the_jvms ? WHOLE_NAME_LOOKUPS : 0;
        buffer_clear(&follower->whole_name);
        decode(polled, (struct raw_name){os_name.bytes, (uint32_t)os_name.length, ENCODING_UTF8},
               inherited_names_has(os_name) ? ORIGIN_INHERITED : ORIGIN_OS, 0);
    }
    follower->polled_at = time;
    if (follower->lookups_left > 0)
        follower->lookups_left = internal_thread_name(jni, follower->thread->slot.tid, &follower->whole_name)
                                     ? 0
                                     : follower->lookups_left - 1;
    struct thread_name whole = {.text = follower->whole_name, .origin = ORIGIN_JAVA};
    follower_observe(follower, whole.text.length > 0 ? &whole : polled, time);
}

/* For a wall sample without a signal. Only another thread can rename an idle one, and mostly does when it is new. */
static void poll_native_thread(JNIEnv *jni, struct follower *follower, const struct record *record) {
    char os_name[OS_NAME_SIZE];
    int64_t pause = MIN((record->time - follower->thread->seen) / 16, NS_PER_S);
    bool is_due = record->name != RECORD_NAME_IDLE || record->time - follower->polled_at > pause;
    const struct thread_slot *slot = &follower->thread->slot;
    /* After a later rename the OS name says nothing about this sample. */
    if (is_due && !slot->os_name_lags && os_thread_name(record->tid, os_name) &&
        slot->name_word >> 1 == follower->generation)
        name_native_thread(jni, follower, text_of(os_name), record->time);
    else
        follower->last_seen = record->time;
}

static void name_java_thread(JNIEnv *jni, struct follower *follower, const struct record *record) {
    switch (record->name) {
    case RECORD_NAME_JAVA:
        decode(&seen, record_raw_name(record), ORIGIN_JAVA, record->virtual_id);
        note_mounted(follower, &seen, record->virtual_id, record->time);
        observe_java_name(follower, &seen, record->time);
        break;
    case RECORD_NAME_SCOPE:
        decode(&seen, record_raw_name(record), ORIGIN_API, 0);
        follower_observe(follower, &seen, record->time);
        break;
    case RECORD_NAME_UNREAD_VIRTUAL:
        name_virtual_thread(jni, follower, record->time, record->is_waiting);
        break;
    case RECORD_NAME_IDLE:
        if (follower->name.is_virtual || follower->name.origin == ORIGIN_API)
            follower->last_seen = record->time; /* only running ends those */
        else
            name_platform_thread(jni, follower, record->time);
        break;
    case RECORD_NAME_UNREAD:
        name_platform_thread(jni, follower, record->time);
        break;
    default: /* just before its ThreadStart, or just after its ThreadEnd */
        if (is_borrowed(follower))
            follower_observe(follower, &follower->given, record->time);
        break;
    }
}

void poller_name_sample(JNIEnv *jni, struct follower *follower, const struct record *record) {
    struct thread_slot *slot = &follower->thread->slot;
    if (record->slot == slot)
        follower_advance(follower, record->generation);
    if (!slot->vm_thread) {
        struct raw_name os_name = record_raw_name(record);
        if (record->os_name_lags && follower->given.origin == ORIGIN_API)
            follower_observe(follower, &follower->given, record->time);
        else if (record->name == RECORD_NAME_OS)
            name_native_thread(jni, follower, (struct text){os_name.bytes, os_name.size}, record->time);
        else
            poll_native_thread(jni, follower, record);
        return;
    }
    name_java_thread(jni, follower, record);
    bool unseen = follower->differs_from_given && follower->name.origin != ORIGIN_API;
    bool poll_disagrees = follower->polled_at >= record->time &&
                          !thread_name_equals(&follower->polled, &follower->given) &&
                          follower->given.origin != ORIGIN_API;
    if (unseen || poll_disagrees) {
        follower->agreeing_samples = 0;
        slot->renames_unseen = true;
    } else if (slot->renames_unseen && ++follower->agreeing_samples >= CALM_AFTER_SAMPLES) {
        slot->renames_unseen = false;
    }
}
