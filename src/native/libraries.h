/* The libraries of this process, following dlopen and dlclose. A zeroed set is empty. Collector thread only. */
#pragma once

#include "native/library.h"

struct libraries {
    ARRAY(struct library) by_address;
    unsigned long long loads; /* the dynamic linker's counts at the last look */
    unsigned long long unloads;
};

/* Cheap while nothing changed. True when a library is gone: what was known about its addresses is then void. */
bool libraries_refresh(struct libraries *libraries);

/* The library whose code holds `pc`, or NULL. It belongs to the set and lasts until the next refresh. */
struct library *libraries_find(const struct libraries *libraries, uintptr_t pc);

void libraries_free(struct libraries *libraries);
