#include "cli/inputs.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "cli/sink.h"
#include "input/collapsed_reader.h"
#include "output/jfr/reader.h"

#define MEMORY_LIMIT ((size_t)16 << 30)

struct merger {
    struct profile *profile;
    struct collapsed_reader *collapsed;
    struct recordings recordings;
    const char *first_jfr;
    const char *first_collapsed;
};

static bool is_jfr(int fd) {
    char magic[4];
    return pread(fd, magic, sizeof magic, 0) == sizeof magic && memcmp(magic, "FLR", sizeof magic) == 0;
}

static bool read_jfr(struct merger *merger, int fd, const char *path, struct error *error) {
    struct stat status;
    if (fstat(fd, &status) != 0)
        return error_set(error, STATUS_BAD_FILE, "cannot read %.800s: %m", path);
    struct error cause;
    if (!jfr_read_with_info(fd, (uint64_t)status.st_size, merger->profile, &merger->recordings, &cause))
        return error_set(error, cause.status, "%.400s: %.600s", path, cause.message);
    if (profile_bytes(merger->profile) > MEMORY_LIMIT / 2)
        return error_set(error, STATUS_NO_RESOURCES, "%.800s: the distinct stacks need more than %zu GB", path,
                         MEMORY_LIMIT / 2 >> 30);
    return !merger->recordings.mixes_kinds ||
           error_set(error, STATUS_BAD_FILE, "%.800s: wall-clock and CPU recordings cannot be merged", path);
}

static bool read_open_file(struct merger *merger, int fd, const char *path, struct error *error) {
    bool jfr = is_jfr(fd);
    const char **first = jfr ? &merger->first_jfr : &merger->first_collapsed;
    *first = *first ? *first : path;
    if (merger->first_jfr && merger->first_collapsed)
        return error_set(error, STATUS_BAD_FILE,
                         "%.400s is JFR and %.400s is not; convert the former first, with -o collapsed",
                         merger->first_jfr, merger->first_collapsed);
    struct source source = source_of_file(fd);
    return jfr ? read_jfr(merger, fd, path, error) : collapsed_reader_read(merger->collapsed, &source, path, error);
}

static bool read_file(struct merger *merger, const char *path, struct error *error) {
    if (strcmp(path, "-") == 0)
        return read_open_file(merger, STDIN_FILENO, "stdin", error);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return error_set(error, STATUS_BAD_FILE, "cannot read %.800s: %m", path);
    bool ok = read_open_file(merger, fd, path, error);
    close(fd);
    return ok;
}

/* A mistyped last file should not cost the time that the others take. */
static bool check_readable(char *const *paths, size_t count, struct error *error) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(paths[i], "-") != 0 && access(paths[i], R_OK) != 0)
            return error_set(error, STATUS_BAD_FILE, "cannot read %.800s: %m", paths[i]);
    return true;
}

static bool selects(const struct name_filter *filter, const struct profile *profile, uint32_t id) {
    const struct label *label = profile_label(profile, id);
    return name_filter_selects(filter, profile_text(profile, label->name), profile->threads.items[label->thread].tid);
}

static void apply_filter(struct profile *profile, const struct name_filter *filter) {
    bool any_selected = false;
    for (uint32_t tally = 0; tally < profile->tally_sums.count; tally++) {
        if (!selects(filter, profile, profile_tally(profile, tally)->label))
            profile->tally_sums.items[tally] = (struct tally_sum){0};
        any_selected |= profile->tally_sums.items[tally].count > 0;
    }
    size_t kept = 0;
    for (size_t i = 0; i < profile->spans.count; i++)
        if (selects(filter, profile, profile->spans.items[i].label))
            profile->spans.items[kept++] = profile->spans.items[i];
    profile->spans.count = kept;
    if (!any_selected)
        log_warn("filter matched no name. A pattern must match the whole name, and * is any text");
}

bool inputs_merge(const struct request *request, const struct name_filter *filter, char *const *paths, size_t count,
                  struct error *error) {
    struct merger merger = {.profile = profile_new(MEMORY_LIMIT)};
    merger.collapsed = merger.profile ? collapsed_reader_new(merger.profile) : NULL;
    bool ok = (merger.collapsed || error_no_memory(error)) && check_readable(paths, count, error);
    for (size_t i = 0; ok && i < count; i++)
        ok = read_file(&merger, paths[i], error);
    if (merger.collapsed)
        collapsed_reader_free(merger.collapsed);
    if (ok && filter)
        apply_filter(merger.profile, filter);
    ok = ok && sink_write_profile(request, merger.profile, error);
    profile_free(merger.profile);
    recordings_free(&merger.recordings);
    return ok;
}
