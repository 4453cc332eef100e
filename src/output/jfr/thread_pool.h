/*
 * The constant pool of threads, with one entry for each thread under each name that is shown. Not for the handler.
 *
 * async-profiler's converter prints a key as the tid and reads it as 32 bits, and JDK readers keep a key's value from
 * the chunk before. So a thread's first name gets the tid as its key, and any other a hash above all tids. Either is
 * the same in every chunk and file, unless this profile or the last one had the key for another entry.
 */
#pragma once

#include "output/jfr/pool.h"
#include "profile/naming.h"

struct thread_pool {
    const struct options *options;
    int64_t origin; /* the time of tick 0 */
    struct naming *naming;
    struct pool pool;
    ARRAY(uint32_t) label_keys; /* 0 while not known */
    struct map owners;          /* key -> the hash of its entry */
    struct map former_owners;   /* the same for the last profile */
};

/* First on a pool that is zeroed but for `origin`, and again between profiles if the options change. */
bool thread_pool_configure(struct thread_pool *threads, const struct options *options, struct error *error);
void thread_pool_close(struct thread_pool *threads);

/* These report a lack of memory through the pool. */
uint64_t thread_pool_key(struct thread_pool *threads, const struct profile *profile, uint32_t label);
uint64_t thread_pool_first_key(struct thread_pool *threads, struct profile *profile, uint32_t thread);

/* The name as the file shows it. It holds until the next call. */
struct shown_name thread_pool_name(struct thread_pool *threads, const struct profile *profile, uint32_t label);

/* Whether the options replace names by groups, so that nothing else in the file may tell the names. */
bool thread_pool_hides_names(const struct thread_pool *threads);

/* Has derived labels worked out again, from the samples that came since. */
void thread_pool_refresh(struct thread_pool *threads, const struct profile *profile);

/* Later calls bring another profile. */
void thread_pool_end_profile(struct thread_pool *threads);
