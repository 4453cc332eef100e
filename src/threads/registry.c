#include "threads/registry.h"

#include "base/clock.h"
#include "base/map.h"
#include "signal/sampler.h"

enum {
    VISITS_PER_HOLD = 64
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ARRAY(struct thread *) live; /* with holes, so that a visit can let go of the lock and keep its place */
static ARRAY(uint32_t) holes;
static struct map by_vm_thread;
static struct thread *oldest_ended, *newest_ended;
static const struct registry_observer *observer;
static const struct name_filter *filter;
static atomic_int waiters;
static bool keeps_ended;
static atomic_bool has_self_key;

void registry_lock(void) {
    if (pthread_mutex_trylock(&lock) == 0)
        return;
    waiters++;
    pthread_mutex_lock(&lock);
    waiters--;
}

void registry_unlock(void) {
    pthread_mutex_unlock(&lock);
}

static _Atomic(struct thread_slot *) *binding_of(int32_t tid) {
    if (tid <= 0 || tid >= SLOT_PAGES * SLOTS_PER_PAGE)
        return NULL;
    _Atomic(struct slot_page *) *page = &slot_table.pages[tid / SLOTS_PER_PAGE];
    if (!*page)
        *page = calloc(1, sizeof(struct slot_page));
    return *page ? &(*page)->slots[tid % SLOTS_PER_PAGE] : NULL;
}

struct thread *registry_find(int32_t tid) {
    struct thread_slot *slot = thread_slot_find(tid);
    return slot && !slot->ended ? thread_of(slot) : NULL;
}

struct thread *registry_find_java(const void *vm_thread) {
    const uint64_t *found = map_find(&by_vm_thread, (uintptr_t)vm_thread);
    return found ? (struct thread *)*found : NULL;
}

static bool is_ended_mark(const void *self) {
    return (uintptr_t)self & 1;
}

static void on_thread_exit(void *self) {
    if (is_ended_mark(self))
        return;
    registry_lock();
    registry_end_self(self);
    registry_unlock();
    registry_reap_unless_kept(NULL);
}

static bool make_room(void) {
    if (!has_self_key)
        has_self_key = pthread_key_create(&slot_table.self_key, on_thread_exit) == 0;
    return has_self_key && ARRAY_RESERVE(&live, live.count + 1) && ARRAY_RESERVE(&holes, live.count + 1);
}

static struct thread *new_thread(int32_t tid, void *vm_thread) {
    struct thread *thread = calloc(1, sizeof *thread);
    if (!thread)
        return NULL;
    thread->slot.tid = tid;
    thread->slot.vm_thread = vm_thread;
    thread->seen = clock_now();
    name_history_init(&thread->history);
    name_history_set_filter(&thread->history, &thread->slot, filter);
    return thread;
}

static void mark_ended(struct thread *thread) {
    thread->end = clock_now();
    thread->slot.ended = true;
    name_history_set_filter(&thread->history, &thread->slot, NULL);
    if (oldest_ended)
        newest_ended->next_ended = thread;
    else
        oldest_ended = thread;
    newest_ended = thread;
}

struct thread *registry_add(int32_t tid, void *vm_thread) {
    if (registry_find(tid))
        registry_end(registry_find(tid));
    if (vm_thread && registry_find_java(vm_thread))
        registry_end(registry_find_java(vm_thread));

    _Atomic(struct thread_slot *) *binding = binding_of(tid);
    struct thread *thread = binding && make_room() ? new_thread(tid, vm_thread) : NULL;
    if (!thread || (vm_thread && !map_put(&by_vm_thread, (uintptr_t)vm_thread, (uintptr_t)thread))) {
        free(thread);
        return NULL;
    }
    thread->index = holes.count > 0 ? holes.items[--holes.count] : (uint32_t)live.count++;
    live.items[thread->index] = thread;
    slot_table.pages[tid / SLOTS_PER_PAGE]->used += *binding == NULL;
    *binding = &thread->slot;
    if (observer)
        observer->added(thread);
    return thread;
}

void registry_end(struct thread *thread) {
    if (thread->slot.ended)
        return;
    mark_ended(thread);
    if (observer)
        observer->removed(thread);
    if (thread->slot.vm_thread)
        map_remove(&by_vm_thread, (uintptr_t)thread->slot.vm_thread);
    live.items[thread->index] = NULL;
    holes.items[holes.count++] = thread->index;
}

static void set_self(void *value, struct thread *pinned) {
    struct thread *last = pthread_getspecific(slot_table.self_key);
    if (pthread_setspecific(slot_table.self_key, value) != 0)
        return;
    if (last && !is_ended_mark(last))
        last->pinned = false;
    if (pinned)
        pinned->pinned = true;
}

void registry_claim(struct thread *thread) {
    set_self(thread, thread);
}

void registry_end_self(struct thread *thread) {
    set_self((char *)thread + 1, NULL);
    thread->pinned = false;
    if (thread->slot.ended)
        return;
    thread->slot.cpu_at_end = clock_read(CLOCK_THREAD_CPUTIME_ID);
    thread->seen_end = true;
    registry_end(thread);
}

struct thread *registry_self(void) {
    struct thread *self = has_self_key ? pthread_getspecific(slot_table.self_key) : NULL;
    return self && !is_ended_mark(self) && !self->slot.ended ? self : NULL;
}

struct thread *registry_find_or_add_native(int32_t tid) {
    registry_lock();
    struct thread *thread = registry_find(tid);
    if (!thread)
        thread = registry_add(tid, NULL);
    else if (thread->slot.vm_thread && (thread = new_thread(tid, NULL)))
        mark_ended(thread);
    registry_unlock();
    return thread;
}

size_t registry_count(void) {
    registry_lock();
    size_t count = live.count - holes.count;
    registry_unlock();
    return count;
}

/* Idle threads are out of the cache by the next wall tick, and waiting for them was a quarter of its cost. */
static inline __attribute__((always_inline)) void prefetch_thread(size_t index) {
    if (index < live.count && live.items[index])
        for (size_t offset = 0; offset < sizeof(struct thread); offset += 64)
            __builtin_prefetch((const char *)live.items[index] + offset);
}

void registry_visit(void (*visit)(struct thread *thread, void *context), void *context) {
    registry_lock();
    for (size_t i = 0; i < live.count; i++) {
        prefetch_thread(i + 2);
        if (live.items[i])
            visit(live.items[i], context);
        if (i % VISITS_PER_HOLD == VISITS_PER_HOLD - 1) {
            registry_unlock();
            if (waiters > 0) /* a mutex is not fair: we would get it back before they wake */
                nanosleep(&(struct timespec){0, 20 * NS_PER_US}, NULL);
            registry_lock();
        }
    }
    registry_unlock();
}

void registry_observe(const struct registry_observer *next) {
    registry_lock();
    for (size_t i = 0; i < live.count; i++) {
        if (live.items[i] && observer)
            observer->removed(live.items[i]);
        if (live.items[i] && next && !live.items[i]->is_agents)
            next->added(live.items[i]);
    }
    observer = next;
    registry_unlock();
}

void registry_set_filter(const struct name_filter *next) {
    registry_lock();
    filter = next;
    for (size_t i = 0; i < live.count; i++)
        if (live.items[i])
            name_history_set_filter(&live.items[i]->history, &live.items[i]->slot, filter);
    registry_unlock();
}

void registry_keep_ended(bool keep) {
    registry_lock();
    keeps_ended = keep;
    registry_unlock();
}

/* Tids wander through millions of values, so their pages cannot stay. */
static void unbind(struct thread *thread) {
    int32_t tid = thread->slot.tid;
    if (thread_slot_find(tid) != &thread->slot)
        return;
    struct slot_page *page = slot_table.pages[tid / SLOTS_PER_PAGE];
    page->slots[tid % SLOTS_PER_PAGE] = NULL;
    if (--page->used == 0)
        thread->emptied_page = atomic_exchange(&slot_table.pages[tid / SLOTS_PER_PAGE], NULL);
}

/*
 * Unbinds the threads that ended before `time`. A handler that found one is either still running or has counted its
 * record, so a thread is out of reach once each side has been seen empty. Those that ended before the result are.
 */
static int64_t hide_from_handlers(int64_t time) {
    static int64_t hidden_before[2];
    time = MIN(time, clock_now());
    for (struct thread *thread = oldest_ended; thread && thread->end < time; thread = thread->next_ended)
        unbind(thread);
    for (uint32_t side = 0; side < 2; side++)
        if (sampler.handlers_running[side] == 0)
            hidden_before[side] = time;
    uint32_t other_side = !sampler.side;
    if (sampler.handlers_running[other_side] == 0)
        sampler.side = other_side;
    return MIN(hidden_before[0], hidden_before[1]);
}

/* Moves the threads that can be freed from the ended list to the one that it returns. */
static struct thread *take_unused(int64_t time, bool has_jni) {
    time = hide_from_handlers(time);
    struct thread *unused = NULL;
    struct thread **unused_end = &unused;
    struct thread *last_kept = NULL;
    struct thread **link = &oldest_ended;
    while (*link && (*link)->end < time) {
        struct thread *thread = *link;
        if (thread->pinned || thread->slot.records_in_ring > 0 || (thread->object && !has_jni)) {
            last_kept = thread;
            link = &thread->next_ended;
            continue;
        }
        *link = thread->next_ended;
        thread->next_ended = NULL;
        *unused_end = thread;
        unused_end = &thread->next_ended;
    }
    if (!*link)
        newest_ended = last_kept;
    return unused;
}

static void free_threads(JNIEnv *jni, struct thread *threads, void (*last_look)(struct thread *thread)) {
    while (threads) {
        struct thread *thread = threads;
        threads = thread->next_ended;
        if (last_look)
            last_look(thread);
        if (jni && thread->object)
            (*jni)->DeleteGlobalRef(jni, thread->object);
        free(thread->slot.scope);
        free(thread->emptied_page);
        if (thread->first_name)
            buffer_free(thread->first_name);
        free(thread->first_name);
        name_history_free(&thread->history);
        free(thread);
    }
}

void registry_reap(JNIEnv *jni, int64_t time, void (*last_look)(struct thread *thread)) {
    registry_lock();
    struct thread *unused = take_unused(time, true);
    registry_unlock();
    free_threads(jni, unused, last_look);
}

void registry_reap_unless_kept(JNIEnv *jni) {
    registry_lock();
    struct thread *unused = keeps_ended ? NULL : take_unused(INT64_MAX, jni != NULL);
    registry_unlock();
    free_threads(jni, unused, NULL);
}

void registry_visit_ended(void (*visit)(struct thread *thread, void *context), void *context) {
    registry_lock();
    for (struct thread *thread = oldest_ended; thread; thread = thread->next_ended)
        visit(thread, context);
    registry_unlock();
}
