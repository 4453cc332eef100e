/* For `walker=compare`: checks the walker's frames against AsyncGetCallTrace's from the same signal. Collector only. */
#pragma once

#include "profile/profile.h"

/* Counts the result, and logs a difference at the debug level. Frames other than Java methods are passed over. */
void stack_comparison_check(const struct profile *profile, struct stack walked, struct stack reference);

/* Logs the totals of the recording. */
void stack_comparison_report(void);
