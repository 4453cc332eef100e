/*
 * The names that a thread was given, by generation. A rename keeps the old text only if a sample saw it, so memory
 * follows samples and not renames. The history owns its texts. Any thread, not the handler: that only marks the word.
 */
#pragma once

#include <pthread.h>
#include <sys/queue.h>

#include "profile/name_filter.h"
#include "profile/profile.h"
#include "signal/thread_slot.h"

struct given_name {
    STAILQ_ENTRY(given_name) link;
    uint64_t generation;
    int64_t start; /* 0 when it is not known */
    int64_t end;
    enum name_origin origin;
    uint32_t encoding;
    uint32_t size;
    uint32_t capacity;
    _Alignas(uint16_t) char bytes[];
};

struct name_history {
    pthread_mutex_t lock;
    struct given_name *current;        /* NULL before the first name, and when memory ran out */
    STAILQ_HEAD(, given_name) retired; /* sampled names that were replaced, oldest first */
    const struct name_filter *filter;
};

/* The calls below take the thread's slot, whose name word they keep in step. */
void name_history_init(struct name_history *history);
void name_history_free(struct name_history *history);

void name_history_rename(struct name_history *history, struct thread_slot *slot, struct raw_name name,
                         enum name_origin origin, int64_t time);

/* Gives a thread its first name, unless a rename came first: the text was read before this call and may be older. */
void name_history_begin(struct name_history *history, struct thread_slot *slot, struct raw_name name, int64_t time);

/* The filter must live until it is replaced. */
void name_history_set_filter(struct name_history *history, struct thread_slot *slot, const struct name_filter *filter);

struct recalled_name {
    struct buffer text; /* the caller's */
    enum name_origin origin;
    int64_t start;
};

/* False when there is no such name. It forgets all older ones. */
bool name_history_recall(struct name_history *history, uint64_t generation, struct recalled_name *name);

/* When a sampled generation was replaced; 0 while it lasts, or once it is forgotten. */
int64_t name_history_end_of(struct name_history *history, uint64_t generation);

/* Between recordings. */
void name_history_forget_samples(struct name_history *history, struct thread_slot *slot);

/* Replaces the content of `text`. An ellipsis stands for whatever follows the first NAME_MAX_CHARACTERS. */
void raw_name_decode(struct raw_name name, struct buffer *text);

/* Whether a decoded name got that ellipsis. */
bool name_was_cut(struct text name);
