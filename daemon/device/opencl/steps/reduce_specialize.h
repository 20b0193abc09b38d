/* The method of a large reduction on a GPU, specialized to the class of its rows' length and
 * alignment.
 *
 * The general program takes the shape as arguments, and spends more on each short row or narrow
 * element than the memory does. A specialized one has the shape as constants. The classes are few
 * and coarse, so that most new lengths still compile nothing. */
#pragma once

#include "device/opencl/steps/rows.h"

bool reduce_is_worth_specializing(const struct step *step, const struct tuning *tuning);

/* What row_method_choose gives, specialized if that is worth it. `launch` may have no slots, which
 * then count as aligned. */
struct row_method reduce_choose_method(const struct launch *launch, const struct tuning *tuning);
