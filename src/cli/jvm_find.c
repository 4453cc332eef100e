/* Finds the process that the user means. */
#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <strings.h>

#include "cli/jvm_facts.h"

enum match {
    MATCH_NONE,
    MATCH_OTHER_CASE,
    MATCH_EXACT,
    MATCH_COUNT,
};

struct candidates {
    int count;
    int pid;
    struct buffer list;
};

static bool is_number(const char *word) {
    return *word && !word[strspn(word, "0123456789")];
}

static enum match match_end(const char *main, size_t end, const char *word, const char *separators) {
    size_t length = strlen(word);
    if (length == 0 || length > end || (length < end && !strchr(separators, main[end - length - 1])))
        return MATCH_NONE;
    if (strncmp(main + end - length, word, length) == 0)
        return MATCH_EXACT;
    return strncasecmp(main + end - length, word, length) == 0 ? MATCH_OTHER_CASE : MATCH_NONE;
}

/* A class with or without its package; a file with or without its folder and extension. */
static enum match match_main(const char *main, const char *word) {
    if (strcmp(word, "jps") == 0)
        return MATCH_EXACT;
    const char *dot = strrchr(main, '.');
    bool is_file = dot && (strcmp(dot, ".jar") == 0 || strcmp(dot, ".war") == 0 || strcmp(dot, ".java") == 0);
    enum match whole = match_end(main, strlen(main), word, is_file ? "/" : "/.");
    return is_file && whole == MATCH_NONE ? match_end(main, (size_t)(dot - main), word, "/") : whole;
}

static void consider(int pid, const char *word, struct candidates by_match[MATCH_COUNT]) {
    struct process process;
    struct error ignored;
    if (!process_open(&process, pid, &ignored))
        return;
    struct jvm_facts facts;
    if (jvm_facts_read(&process, &facts) && facts.has_libjvm) {
        struct candidates *candidates = &by_match[word ? match_main(facts.main, word) : MATCH_NONE];
        buffer_printf(&candidates->list, "%s%d %s", candidates->count > 0 ? ", " : "", pid, facts.main);
        candidates->count++;
        candidates->pid = pid;
    }
    process_close(&process);
}

static bool choose(const char *word, const struct candidates by_match[MATCH_COUNT], int *pid, struct error *error) {
    const struct candidates *best = &by_match[by_match[MATCH_EXACT].count ? MATCH_EXACT : MATCH_OTHER_CASE];
    *pid = best->pid;
    if (best->count > 1)
        return error_set(error, STATUS_NO_JVM, "'%.100s' fits %d JVMs; give a pid: %s", word, best->count,
                         buffer_string(&best->list));
    const char *others = by_match[MATCH_NONE].count ? buffer_string(&by_match[MATCH_NONE].list) : "none";
    if (!word)
        return error_set(error, STATUS_BAD_OPTION, "give a pid or a main class. JVMs that you can profile: %s", others);
    return best->count == 1 ||
           error_set(error, STATUS_NO_JVM, "'%.100s' is no action, pid or main class. JVMs that you can profile: %s",
                     word, others);
}

bool jvm_find(const char *word, int *pid, struct error *error) {
    if (word && is_number(word)) {
        unsigned long long number = strtoull(word, NULL, 10);
        *pid = (int)number;
        return number <= INT_MAX || error_set(error, STATUS_NO_JVM, "there is no process %.100s", word);
    }
    DIR *processes = opendir("/proc");
    if (!processes)
        return error_set(error, STATUS_NO_JVM, "cannot read /proc: %m");
    struct candidates by_match[MATCH_COUNT] = {0};
    for (struct dirent *entry; (entry = readdir(processes));)
        if (is_number(entry->d_name))
            consider((int)strtol(entry->d_name, NULL, 10), word, by_match);
    closedir(processes);
    bool ok = choose(word, by_match, pid, error);
    for (int i = 0; i < MATCH_COUNT; i++)
        buffer_free(&by_match[i].list);
    return ok;
}
