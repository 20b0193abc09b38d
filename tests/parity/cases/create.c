/* Arrays that are made on the device. */
#include "cases.h"

static const struct parity_case cases[] = {
    {"constants_and_ranges",
     "zeros([n], dtype=$T); ones([n], dtype=$T); full([n], 7, dtype=$T); cast(arange(n), $T, "
     "safe=false); "
     "arange(5, 5 - 3 * n, -3)",
     .types = NUMBERS, .steps = 1},
    {"linspace", "linspace(-1, 2.5, n, dtype=$T); linspace(0, 1, n, endpoint=false, dtype=$T)",
     .types = FLOATS, .steps = 1},
    {"eye", "eye(m, n, dtype=$T); eye(m, n, k=k, dtype=$T)", .types = EACH_SIZE, .sweep = MATRICES,
     .steps = 1},
    {"rand",
     "rand([n], seed=k, dtype=$T); let r = rand([n], seed=1234567890123, dtype=$T); r[::-1] * 2",
     .types = FLOATS, .steps = 1},
    {"randint", "randint(3, 100, [n], seed=k, dtype=$T); randint(-1000000000000, 7, [n], seed=2)",
     .types = INTEGERS, .steps = 1},
    {"randn", "randn([n], seed=k, dtype=$T)", .types = FLOATS, .steps = 1, .epsilons = 32,
     .scale = 1},
};

FAMILY(create);
