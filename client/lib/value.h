/* Turns the daemon's descriptions of values into the caller's. */
#pragma once

#include "block.h"
#include "gpuc.h"
#include "proto/gpuc.pb-c.h"

/* The room in a block for what one gpuc_value points to, apart from its contents. */
size_t value_room(const Gpuc__Value *message);
/* Fills `value`, and gives its arrays. */
gpuc_array *value_describe(gpuc_value *value, const Gpuc__Value *message,
                           struct result_block *block);

/* NULL when out of memory. */
gpuc_value *value_list_new(Gpuc__Value *const *messages, size_t count);
