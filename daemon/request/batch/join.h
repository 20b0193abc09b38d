/* Joins calls' arguments into those of one call. */
#pragma once

#include "request/pipeline.h"

/* `calls` has the arguments of each call, which match. `joined` starts as a copy of the first's,
 * and gets arrays that the request holds. Shorter rows are filled with `pad`. May wait. */
enum status batch_join(struct request *request, struct argument *const *calls, int n_calls,
                       int n_arguments, double pad, struct argument *joined);
