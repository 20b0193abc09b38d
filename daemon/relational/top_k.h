/* The largest or smallest few values along the last axis, in order. Nulls and NaNs are skipped. */
#pragma once

#include "tensor/tensor.h"

/* The columns "value" and "index", of a settled tensor that has an axis. With one axis they have at
 * most `k` rows, and their length is read back if values may have been skipped. With more, the last
 * axis has the size `k`, and is padded with nulls. */
struct table top_k(struct graph *g, struct tensor x, int64_t k, bool largest);
