/*
 * tagent's C interface. There is nothing to link but -ldl on glibc before 2.34: the functions find the agent at run
 * time, so a library that uses them also loads and works without it. Call them from any thread, but not from a signal
 * handler. An agent that is attached later is noticed within a second.
 */
#ifndef TAGENT_H
#define TAGENT_H

#include <dlfcn.h>
#include <stddef.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>

/* The agent is not in this process. Other results are 0 or one of the agent's return codes. */
#define TAGENT_ABSENT (-1)

/* Gets text that is good only during the call, and need not end with a NUL. */
typedef void tagent_writer(const char *text, size_t length, void *context);

/* The agent's side. Later releases only add members at its end. */
struct tagent_api {
    size_t size;
    int (*set_thread_name)(const char *name);
    int (*execute)(const char *options, tagent_writer *writer, void *context);
};

static inline const struct tagent_api *tagent_find(void) {
    static const struct tagent_api *found;
    static time_t last_search; /* one that fails looks at the disk */
    const struct tagent_api *api = __atomic_load_n(&found, __ATOMIC_ACQUIRE);
    time_t now = api ? 0 : time(NULL);
    if (api || __atomic_load_n(&last_search, __ATOMIC_RELAXED) == now)
        return api;
    void *agent = dlopen("libtagent.so", RTLD_LAZY | RTLD_NOLOAD);
    api = agent ? (const struct tagent_api *)dlsym(agent, "tagent_api") : NULL;
    if (api)
        __atomic_store_n(&found, api, __ATOMIC_RELEASE);
    else
        __atomic_store_n(&last_search, now, __ATOMIC_RELAXED);
    return api;
}

/*
 * Names the calling thread, in UTF-8. The profile gets the whole name, up to 1,024 characters, from this instant on.
 * The OS gets its first 15 bytes, cut at a character boundary, also when the result is TAGENT_ABSENT.
 */
static inline int tagent_set_thread_name(const char *name) {
    const struct tagent_api *api = tagent_find();
    if (api)
        return api->set_thread_name(name);
    char os_name[16] = {0};
    size_t length = 0;
    while (length < sizeof os_name - 1 && name[length])
        length++;
    while (length > 12 && (name[length] & 0xc0) == 0x80)
        length--;
    memcpy(os_name, name, length); /* NOLINT(bugprone-not-null-terminated-result): it was zeroed */
    prctl(PR_SET_NAME, os_name);
    return TAGENT_ABSENT;
}

/*
 * Gives the agent a command, with options as in -agentpath. `writer` may be NULL. It gets the error's message, or else
 * the answer: the text of `status`, or the profile if a format is named and no file.
 */
static inline int tagent_execute(const char *options, tagent_writer *writer, void *context) {
    const struct tagent_api *api = tagent_find();
    return api ? api->execute(options, writer, context) : TAGENT_ABSENT;
}

#endif
