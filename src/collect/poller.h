/*
 * Decides under which name a sample was taken: from what the handler read, or else by reading the thread's name now.
 * Only sampled threads are ever polled, so idle ones cost nothing. Collector only.
 */
#pragma once

#include "collect/name_tracker.h"
#include "signal/record.h"

/* Leaves that name in effect on the tracker. */
void poller_name_sample(JNIEnv *jni, struct name_tracker *tracker, const struct record *record);
