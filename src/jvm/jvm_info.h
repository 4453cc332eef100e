/* What a profile says about the JVM that it is of. Any Java thread, not the handler. */
#pragma once

#include "profile/profile.h"

/* The text of a system property, never to be freed, or NULL. */
const char *jvm_property(const char *name);

/* Fills the JVM's name, version, arguments and command. They are read once, and last for ever. */
void jvm_describe(struct profile_info *info);

/* Whether the JVM was given exactly this option. It needs only vm_structs_load. */
bool jvm_has_argument(const char *wanted);
