/* Random numbers that depend on position and seed alone, so every device draws the same ones. */
#include "ops/philox.h"

#include <float.h>
#include <math.h>

enum {
    PHILOX_ROUNDS = 10
};

struct philox_block philox(struct philox_block counter, uint64_t key)
{
    uint32_t key_low = (uint32_t)key;
    uint32_t key_high = (uint32_t)(key >> 32);
    for (int round = 0; round < PHILOX_ROUNDS; round++) {
        uint64_t first = UINT64_C(0xd2511f53) * counter.words[0];
        uint64_t second = UINT64_C(0xcd9e8d57) * counter.words[2];
        counter = (struct philox_block){{
            (uint32_t)(second >> 32) ^ counter.words[1] ^ key_low,
            (uint32_t)second,
            (uint32_t)(first >> 32) ^ counter.words[3] ^ key_high,
            (uint32_t)first,
        }};
        key_low += 0x9e3779b9;
        key_high += 0xbb67ae85;
    }
    return counter;
}

uint64_t philox_bits(enum type type, uint64_t position, uint64_t seed)
{
    bool wide = type_size(type) == 8;
    uint64_t number = position / (wide ? 2 : 4);
    struct philox_block counter = {{(uint32_t)number, (uint32_t)(number >> 32)}};
    struct philox_block block = philox(counter, seed);
    if (!wide)
        return block.words[position % 4];
    const uint32_t *pair = &block.words[position % 2 * 2];
    return (uint64_t)pair[1] << 32 | pair[0];
}

double philox_normal(enum type type, uint64_t position, uint64_t seed)
{
    int digits = type == TYPE_F64 ? DBL_MANT_DIG : FLT_MANT_DIG;
    int dropped = 8 * (int)type_size(type) - digits;
    uint64_t for_radius = philox_bits(type, position & ~UINT64_C(1), seed) >> dropped;
    uint64_t for_angle = philox_bits(type, position | 1, seed) >> dropped;
    /* Adding 1 keeps the logarithm finite. */
    double radius = sqrt(-2 * log(ldexp((double)(for_radius + 1), -digits)));
    double angle = 2 * M_PI * ldexp((double)for_angle, -digits);
    return radius * (position % 2 ? sin(angle) : cos(angle));
}
