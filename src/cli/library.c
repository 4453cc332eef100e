#include "cli/library.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <sys/statvfs.h>

#include "base/array.h"
#include "base/embed.h"

/* An empty library that needs libtagent.so, and has it and its dependencies looked up in its own folder. */
EMBED_FILE(bundle_loader, "build/obj/bundle_loader.so");

bool library_find(char path[PATH_MAX], struct error *error) {
    static const char *const places[] = {LIBRARY_NAME, "../lib/" LIBRARY_NAME};
    char folder[PATH_MAX];
    if (!realpath("/proc/self/exe", folder))
        return error_set(error, STATUS_BAD_FILE, "cannot resolve /proc/self/exe: %m");
    *strrchr(folder, '/') = '\0';
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        char candidate[PATH_MAX + 32];
        snprintf(candidate, sizeof candidate, "%s/%s", folder, places[i]);
        if (realpath(candidate, path))
            return true;
    }
    return error_set(error, STATUS_BAD_FILE, LIBRARY_NAME " is neither in %.400s nor in %.400s/../lib", folder, folder);
}

static bool is_glibc(const char *name) {
    static const char *const parts[] = {"ld-linux", "libc.so", "libdl.so", "libm.so", "libpthread.so", "librt.so"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (strncmp(name, parts[i], strlen(parts[i])) == 0)
            return true;
    return false;
}

/* The dynamic linker knows best where the dependencies are: it lists them after the library, under their sonames. */
static bool deliver_dependencies(const char *path, const struct workspace *workspace, struct error *error) {
    void *handle = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    struct link_map *library;
    if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, (void *)&library) != 0)
        return error_set(error, STATUS_BAD_FILE, "%s", dlerror());
    bool ok = true;
    for (const struct link_map *needed = library->l_next; ok && needed; needed = needed->l_next) {
        const char *slash = strrchr(needed->l_name, '/');
        if (slash && !is_glibc(slash + 1))
            ok = workspace_put_copy(workspace, slash + 1, needed->l_name, error);
    }
    dlclose(handle);
    return ok;
}

bool library_deliver(const char *path, const struct workspace *workspace, char loadable[PATH_MAX],
                     struct error *error) {
    struct statvfs mount;
    if (fstatvfs(workspace->folder, &mount) == 0 && (mount.f_flag & ST_NOEXEC))
        return error_set(error, STATUS_NO_JVM,
                         "JVM %d cannot load %.500s, and its /tmp is mounted noexec; unpack tagent's tarball where it "
                         "can, and give the library's path there with --libpath",
                         workspace->owner->pid, path);
    snprintf(loadable, PATH_MAX, "%s/bundle_loader.so", workspace->path);
    if (!workspace_put_copy(workspace, LIBRARY_NAME, path, error) || !deliver_dependencies(path, workspace, error))
        return false;
    struct text loader = {bundle_loader, EMBEDDED_SIZE(bundle_loader)};
    return workspace_put(workspace, "bundle_loader.so", loader, error);
}
