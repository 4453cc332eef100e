/*
 * async-profiler's options and asprof's actions that have no row in the table of options, and what becomes of each.
 * For the files of this folder and the launcher. It is constant.
 */
#pragma once

#include "base/error.h"

enum foreign_use {
    FOREIGN_SAME,     /* another name for one of tagent's options */
    FOREIGN_OPPOSITE, /* turns that flag off, or leaves out what that list would choose */
    FOREIGN_NEEDLESS, /* accepted, and does nothing */
    FOREIGN_REFUSED,
};

struct foreign_option {
    const char *names; /* each between spaces */
    enum foreign_use use;
    bool takes_value;    /* as a flag of the launcher, where it is needless */
    const char *instead; /* tagent's option; for a refused one, what to do */
};

/* In any letter case. NULL when there is none. */
const struct foreign_option *foreign_option_named(const char *name);

/* False, with advice in `error`, if `name` is a refused one. */
bool foreign_check(const char *name, struct error *error);
