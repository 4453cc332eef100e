/* C++ symbols as people read them. Any thread, not the handler. */
#pragma once

#include "base/buffer.h"

/*
 * Replaces a mangled `name` with the function's qualified name, and `parameters` with its parameters in brackets.
 * False, with `name` as it was, for anything else.
 */
bool demangle(struct buffer *name, struct buffer *parameters);
