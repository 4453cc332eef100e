/* What a signal of the wall clock's ticker is worth. The handler runs it. */
#pragma once

#include "signal/sampler.h"

extern const struct trigger wall_trigger;
