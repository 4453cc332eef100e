/* The option `recompile`: has code from before an attach compiled again, this time with full debug information. */
#pragma once

#include <jni.h>

#include "options/options.h"

/* On the collector thread, while no recording runs. It takes up to ten seconds. A failure is only a warning. */
void recompile_hot_code(JNIEnv *jni, const struct options *options);
