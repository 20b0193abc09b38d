/* The arguments of the functions of text. */
#pragma once

#include "interp/builtin.h"
#include "tensor/text/functions.h"

/* A string, a null, or an array of str. `what` names it in an error. */
struct text_argument object_to_text(struct graph *g, struct object object, const char *what);
/* The same for a call's argument number `index`. */
struct text_argument call_text(struct graph *g, const struct builtin_call *call, int index);
