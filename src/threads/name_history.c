#include "threads/name_history.h"

#include "signal/itimer_account.h"

void name_history_init(struct name_history *history) {
    *history =
        (struct name_history){.lock = PTHREAD_MUTEX_INITIALIZER, .retired = STAILQ_HEAD_INITIALIZER(history->retired)};
}

static void forget_before(struct name_history *history, uint64_t generation) {
    for (struct given_name *oldest; (oldest = STAILQ_FIRST(&history->retired)) && oldest->generation < generation;) {
        STAILQ_REMOVE_HEAD(&history->retired, link);
        free(oldest);
    }
}

void name_history_free(struct name_history *history) {
    forget_before(history, NO_GENERATION);
    free(history->current);
    pthread_mutex_destroy(&history->lock);
}

/* Where the first NAME_MAX_CHARACTERS end. */
static size_t kept_length(struct text name) {
    if (name.length <= NAME_MAX_CHARACTERS)
        return name.length;
    size_t end = 0;
    for (int i = 0; i < NAME_MAX_CHARACTERS && end < name.length; i++)
        text_next(name, &end);
    return end;
}

bool name_was_cut(struct text name) {
    return kept_length(name) < name.length;
}

void raw_name_decode(struct raw_name name, struct buffer *text) {
    buffer_clear(text);
    if (name.encoding == ENCODING_UTF16)
        text_append_utf16(text, name.bytes, name.size / 2);
    else if (name.encoding == ENCODING_LATIN1)
        text_append_latin1(text, name.bytes, name.size);
    else
        buffer_append(text, name.bytes, name.size);
    size_t kept = kept_length(text_of_buffer(text));
    if (kept < text->length) {
        text->length = kept;
        buffer_append_string(text, "…");
    }
}

static struct raw_name raw_name_of(const struct given_name *name) {
    return (struct raw_name){name->bytes, name->size, name->encoding};
}

static void apply_filter(const struct name_history *history, struct thread_slot *slot) {
    LOCAL_BUFFER(text);
    raw_name_decode(raw_name_of(history->current), &text);
    if (!text.failed && !name_filter_selects(history->filter, text_of_buffer(&text), slot->tid))
        slot->excluded_generation = history->current->generation;
}

/* The collector takes the lock to read a generation, so the word may run ahead of the text here. */
static void rename_locked(struct name_history *history, struct thread_slot *slot, struct raw_name name,
                          enum name_origin origin, int64_t time) {
    uint64_t generation = (atomic_load_explicit(&slot->name_word, memory_order_relaxed) >> 1) + 1;
    bool was_sampled = atomic_exchange(&slot->name_word, generation << 1) & NAME_SAMPLED;
    if (was_sampled && history->current) {
        history->current->end = time;
        STAILQ_INSERT_TAIL(&history->retired, history->current, link);
        history->current = NULL;
    }

    uint32_t capacity = history->current ? history->current->capacity : 0;
    if (!history->current || capacity < name.size) {
        capacity = name.size + 16;
        free(history->current);
        history->current = malloc(sizeof *history->current + capacity);
        if (!history->current)
            return;
    }
    *history->current = (struct given_name){.generation = generation,
                                            .start = time,
                                            .origin = origin,
                                            .encoding = name.encoding,
                                            .size = name.size,
                                            .capacity = capacity};
    memcpy(history->current->bytes, name.bytes, name.size);
    if (history->filter)
        apply_filter(history, slot);
}

void name_history_rename(struct name_history *history, struct thread_slot *slot, struct raw_name name,
                         enum name_origin origin, int64_t time) {
    itimer_account_end_task(slot, time);
    pthread_mutex_lock(&history->lock);
    rename_locked(history, slot, name, origin, time);
    pthread_mutex_unlock(&history->lock);
}

void name_history_begin(struct name_history *history, struct thread_slot *slot, struct raw_name name, int64_t time) {
    pthread_mutex_lock(&history->lock);
    if (slot->name_word >> 1 == 0)
        rename_locked(history, slot, name, ORIGIN_JAVA, time);
    pthread_mutex_unlock(&history->lock);
}

void name_history_set_filter(struct name_history *history, struct thread_slot *slot, const struct name_filter *filter) {
    pthread_mutex_lock(&history->lock);
    history->filter = filter;
    slot->excluded_generation = NO_GENERATION;
    if (filter && history->current)
        apply_filter(history, slot);
    pthread_mutex_unlock(&history->lock);
}

bool name_history_recall(struct name_history *history, uint64_t generation, struct recalled_name *name) {
    pthread_mutex_lock(&history->lock);
    forget_before(history, generation);
    const struct given_name *found =
        STAILQ_EMPTY(&history->retired) ? history->current : STAILQ_FIRST(&history->retired);
    bool exists = found && found->generation == generation;
    if (exists) {
        raw_name_decode(raw_name_of(found), &name->text);
        name->origin = found->origin;
        name->start = found->start;
    }
    pthread_mutex_unlock(&history->lock);
    return exists && !name->text.failed;
}

int64_t name_history_end_of(struct name_history *history, uint64_t generation) {
    pthread_mutex_lock(&history->lock);
    const struct given_name *name = STAILQ_FIRST(&history->retired);
    while (name && name->generation < generation)
        name = STAILQ_NEXT(name, link);
    int64_t end = name && name->generation == generation ? name->end : 0;
    pthread_mutex_unlock(&history->lock);
    return end;
}

void name_history_forget_samples(struct name_history *history, struct thread_slot *slot) {
    pthread_mutex_lock(&history->lock);
    forget_before(history, NO_GENERATION);
    atomic_fetch_and(&slot->name_word, ~(uint64_t)NAME_SAMPLED);
    pthread_mutex_unlock(&history->lock);
}
