/*
 * For LD_PRELOAD, and the native half of Allocations.java. It counts the bytes that tagent holds, apart from the JVM's,
 * and can refuse tagent's requests. A block of tagent's is known by a mark in its last word.
 */
#include <errno.h>
#include <jni.h>
#include <link.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))
#define CALLER ((uintptr_t)__builtin_return_address(0))

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): glibc's names for its own allocator */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void __libc_free(void *block);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static _Atomic uintptr_t code_start, code_size;
static atomic_long held, refused;
static _Atomic uint64_t dice;
static atomic_int one_in;

static bool is_agents(uintptr_t caller) {
    return caller - code_start < code_size;
}

static bool refuses(void) {
    int odds = one_in;
    if (odds == 0)
        return false;
    uint64_t roll = atomic_fetch_add(&dice, 1) * 0x9e3779b97f4a7c15U;
    if (((roll ^ roll >> 31) * 0xbf58476d1ce4e5b9U >> 33) % (uint64_t)odds != 0)
        return false;
    refused++;
    errno = ENOMEM;
    return true;
}

static uintptr_t *last_word(void *block) {
    return (uintptr_t *)((char *)block + malloc_usable_size(block)) - 1;
}

static uintptr_t mark_of(void *block) {
    return (uintptr_t)block ^ 0x7461676e74a55a01U;
}

static void *mark(void *block) {
    if (block) {
        *last_word(block) = mark_of(block);
        held += (long)malloc_usable_size(block);
    }
    return block;
}

static bool unmark(void *block) {
    if (!block || *last_word(block) != mark_of(block))
        return false;
    *last_word(block) = 0;
    held -= (long)malloc_usable_size(block);
    return true;
}

static void *allocate(size_t size, uintptr_t caller) {
    if (!is_agents(caller))
        return __libc_malloc(size);
    return refuses() ? NULL : mark(__libc_malloc(size + sizeof(uintptr_t)));
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc uses reserved names */
EXPORT void *malloc(size_t size) {
    return allocate(size, CALLER);
}

EXPORT void *calloc(size_t count, size_t size) {
    if (!is_agents(CALLER))
        return __libc_calloc(count, size);
    return refuses() ? NULL : mark(__libc_calloc(1, count * size + sizeof(uintptr_t)));
}

EXPORT void *realloc(void *block, size_t size) {
    if (is_agents(CALLER) && refuses())
        return NULL;
    if (unmark(block) || is_agents(CALLER))
        return mark(__libc_realloc(block, size + sizeof(uintptr_t)));
    return __libc_realloc(block, size);
}

EXPORT char *strdup(const char *text) {
    size_t size = strlen(text) + 1;
    char *copy = allocate(size, CALLER);
    return copy ? memcpy(copy, text, size) : NULL;
}

/* What tagent reads after freeing it is then nonsense, and no longer right by luck. */
EXPORT void free(void *block) {
    if (unmark(block))
        explicit_bzero(block, malloc_usable_size(block));
    __libc_free(block);
}

EXPORT void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset) {
    if (is_agents(CALLER) && refuses())
        return MAP_FAILED;
    return (void *)syscall(SYS_mmap, address, size, (long)protection, (long)flags, (long)fd, offset);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static int find_agent(struct dl_phdr_info *library, size_t size, void *unused) {
    (void)size, (void)unused;
    for (int i = 0; strstr(library->dlpi_name, "libtagent.so") && i < library->dlpi_phnum; i++) {
        if (library->dlpi_phdr[i].p_type == PT_LOAD && library->dlpi_phdr[i].p_flags & PF_X) {
            code_start = library->dlpi_addr + library->dlpi_phdr[i].p_vaddr;
            code_size = library->dlpi_phdr[i].p_memsz;
        }
    }
    return 0;
}

JNIEXPORT void JNICALL Java_Allocations_watch(JNIEnv *jni, jclass type) {
    (void)jni, (void)type;
    dl_iterate_phdr(find_agent, NULL);
}

JNIEXPORT jlong JNICALL Java_Allocations_held(JNIEnv *jni, jclass type) {
    (void)jni, (void)type;
    malloc_trim(0);
    return held;
}

JNIEXPORT jlong JNICALL Java_Allocations_refuse(JNIEnv *jni, jclass type, jint odds) {
    (void)jni, (void)type;
    one_in = odds;
    return refused;
}
