#include "threads/tid_table.h"

bool tid_table_reserve(int32_t tid) {
    if (tid <= 0 || tid >= SLOT_PAGES * SLOTS_PER_PAGE)
        return false;
    _Atomic(struct slot_page *) *page = &slot_table.pages[tid / SLOTS_PER_PAGE];
    if (!*page)
        *page = calloc(1, sizeof(struct slot_page));
    return *page != NULL;
}

void tid_table_bind(struct thread *thread) {
    int32_t tid = thread->slot.tid;
    struct slot_page *page = slot_table.pages[tid / SLOTS_PER_PAGE];
    if (!page->slots[tid % SLOTS_PER_PAGE])
        page->used++;
    page->slots[tid % SLOTS_PER_PAGE] = &thread->slot;
}

void tid_table_unbind(struct thread *thread) {
    int32_t tid = thread->slot.tid;
    if (thread_slot_find(tid) != &thread->slot)
        return;
    struct slot_page *page = slot_table.pages[tid / SLOTS_PER_PAGE];
    page->slots[tid % SLOTS_PER_PAGE] = NULL;
    page->used--;
    if (page->used == 0)
        thread->emptied_page = atomic_exchange(&slot_table.pages[tid / SLOTS_PER_PAGE], NULL);
}
