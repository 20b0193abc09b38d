/* Failing on a name that means nothing, with what was probably meant. */
#pragma once

#include "interp/trace.h"

noreturn void fail_unknown_name(struct trace *t, const char *name);
noreturn void fail_unknown_function(struct trace *t, const char *name);
