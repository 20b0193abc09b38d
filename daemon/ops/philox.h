/* The reference for random numbers: Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel
 * random numbers: as easy as 1, 2, 3" (2011). */
#pragma once

#include <stdint.h>

#include "proto/codes.h"

struct philox_block {
    uint32_t words[4];
};

struct philox_block philox(struct philox_block counter, uint64_t key);

/* As OP_RANDOM_BITS, for a type of 4 or 8 bytes. */
uint64_t philox_bits(enum type type, uint64_t position, uint64_t seed);
/* As OP_RANDOM_NORMAL, but not yet rounded to `type`. */
double philox_normal(enum type type, uint64_t position, uint64_t seed);
