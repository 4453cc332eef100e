/* Turns a record of the ring into a sample of the profile: its thread, its name and its stack. Collector only. */
#pragma once

#include <jni.h>

#include "collect/stack_resolver.h"
#include "options/options.h"
#include "profile/profile.h"
#include "signal/record.h"

/* The options must live until the recording stops. */
void intake_begin(const struct options *options, struct stack_resolver *resolver);

/* Forgets every id, because the next sample goes into a new profile. */
void intake_forget_profile(void);

/* False when the sample was dropped, which is counted. */
bool intake_add(JNIEnv *jni, const struct record *record, struct profile *profile, struct sample *sample);

/* Warns, with some of the names that were seen, if `filter` has selected no sample since intake_begin. */
void intake_report_unmatched_filter(void);
