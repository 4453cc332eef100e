/* What a profile says about the JVM that it is of. Any Java thread, not the handler. */
#pragma once

#include <jvmti.h>

#include "profile/profile.h"

/* The text of a system property, never to be freed, or NULL. */
const char *jvm_property(jvmtiEnv *jvmti, const char *name);

/* Fills the JVM's name, version, arguments and command. They are read once, and last for ever. */
void jvm_describe(jvmtiEnv *jvmti, struct profile_info *info);
