/* Decimals. A result that is one shows as its hash, which depends on all of its bits. */
#include "cases.h"

/* Of up to 37 digits, in two planes. */
#define WIDE "let w = cast(x, decimal(19, 0)) * cast(y >> 6, decimal(18, 0)) * 0.1; "

static const struct parity_case cases[] = {
    {"wide_arithmetic",
     WIDE "hash(w - x); w < y; hash(round(w, -11)); hash(floor(abs(w))); cast(w, f64)",
     {{"x", "n", .nulls = true}, {"y", "n"}},
     ONLY(GPUC_I64),
     .steps = 3},
    {"wide_aggregates",
     WIDE "hash(sum(round(w * 0.0000001))); hash(max(w)); mean(w)",
     {{"x", "n", .nulls = true}, {"y", "n"}},
     ONLY(GPUC_I64),
     .steps = 6,
     .extra_launches = 6},
    {"from_floats",
     "hash(cast(x * 1e9, decimal(38, 12), safe=false)); hash(cast(x, decimal(9, 2), safe=false))",
     {{"x", "n", SMOOTH}},
     ONLY(GPUC_F64),
     .steps = 1},
    {"overflow",
     "hash(cast(x, decimal(19, 0)) * x * 10)",
     {{"x", "n"}},
     ONLY(GPUC_I64),
     .steps = 1,
     .fails = true},
};

FAMILY(decimals);
