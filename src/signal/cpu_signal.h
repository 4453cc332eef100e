/* What a signal of a CPU timer is worth. The handler runs it. */
#pragma once

#include "signal/sampler.h"

extern const struct trigger cpu_trigger;
