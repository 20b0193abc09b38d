/* What a parity case is. To add one, add a row to its family's file; to add a family, add its file
 * to meson.build and its name here and in suite.c. */
#pragma once

#include <gpuc.h>

#include "base/util.h"

enum {
    MAX_INPUTS = 6
};

/* Sets of types. */
#define ONLY(type) (1U << (type))
#define SIGNED (ONLY(GPUC_I8) | ONLY(GPUC_I16) | ONLY(GPUC_I32) | ONLY(GPUC_I64))
#define UNSIGNED (ONLY(GPUC_U8) | ONLY(GPUC_U16) | ONLY(GPUC_U32) | ONLY(GPUC_U64))
#define INTEGERS (SIGNED | UNSIGNED)
#define WIDE_FLOATS (ONLY(GPUC_F32) | ONLY(GPUC_F64))
#define FLOATS (ONLY(GPUC_F16) | ONLY(GPUC_BF16) | WIDE_FLOATS)
#define NUMBERS (INTEGERS | FLOATS)
#define PLAIN (ONLY(GPUC_BOOL) | NUMBERS)
/* One of each size, for cases that only move elements about. */
#define EACH_SIZE (ONLY(GPUC_U8) | ONLY(GPUC_F16) | ONLY(GPUC_F32) | ONLY(GPUC_I64))

enum {
    SORT_LAUNCHES = 24, /* the most that a sort takes beyond one, by the keys' size and the rows' */
};

/* The values of an input. */
enum fill {
    EDGES,    /* any bits, with many zeros, limits, ties, subnormals, infinities and NaNs */
    NONZERO,  /* as EDGES, without 0 */
    SMALL,    /* whole numbers from -3 to 3, whose sums are exact in any order; unsigned from 0 */
    COUNTS,   /* whole numbers from 0 to 70 */
    SMOOTH,   /* from -8 to 8 */
    NEAR_ONE, /* from 0.5 to 1.5, whose sums do not cancel */
    INDICES,  /* from -n to n - 1; unsigned from 0 */
};

struct input {
    const char *name;
    const char *shape; /* sizes and the letters m, n and k, with spaces between: "m n 3" */
    enum fill fill;
    gpuc_type type; /* by default the case's */
    bool nulls;     /* a quarter are null, and lie over zeros or all ones */
};

/* The values that m, n and k take. */
enum sweep {
    LENGTHS,       /* n: 0, 1, either side of a work-group, a large prime; m is about as large */
    LONG_LENGTHS,  /* those, and enough to split a row among many work-groups */
    MATRICES,      /* m by n: square, tall and wide; k is small */
    BIG_MATRICES,  /* m by n, large enough for a reduction that is fitted to each class of n */
    SORT_LENGTHS,  /* n: either side of each tile and change of method of a sort or a selection */
    SORT_MATRICES, /* the same for m rows of n */
    PRODUCTS,      /* m by k by n, around the sizes of tiles */
    SEARCHES,      /* m queries of n rows of k, enough to be screened */
    ONCE,          /* for a case whose sizes are its own */
    IMAGES,        /* m by n, from 7 by 7 up; k is small */
    ONE_SIZE,      /* for a case that gives its own sizes */
};

struct parity_case {
    const char *name;
    /* Statements with "; " between them, each a `let` of one name or a result. `$T` stands for the
     * case's type; m, n and k are numbers. Unfused, each is a request of its own, so join an update
     * to its result with a newline. */
    const char *text;
    struct input inputs[MAX_INPUTS];
    unsigned types;
    enum sweep sweep;
    /* The most steps that the fused text may take, and how many more launches than that a device
     * may need because it splits reductions, scans and compactions, or uploads many arguments. */
    int steps, extra_launches;
    /* Floats may differ by this many epsilons of their type, relative to the expected value or to
     * `scale` if that is larger; integers by `slack`. Otherwise bits must match, NaNs' aside. */
    double epsilons, scale;
    int slack;
    bool nonempty;   /* leaves out the sizes with a 0 */
    bool fails;      /* at some size, with the same message on every device */
    bool is_racy;    /* its floats depend on timing, so the two tiers may differ */
    bool every_type; /* the quick levels do not settle for one type */
    bool full_only;  /* they leave it out: it compiles much, and has no method of its own */
    /* If set, it runs only on GPUs, in a daemon of its own that adds this to GPUC_TUNING. */
    const char *tuning;
};

struct family {
    const char *name;
    const struct parity_case *cases;
    size_t n_cases;
};

#define FAMILY(name) const struct family name##_family = {#name, cases, ARRAY_LEN(cases)}

extern const struct family elementwise_family, create_family, shape_family, indexing_family,
    reduce_family, order_family, relational_family, dictionary_family, window_family, matmul_family,
    attention_family, tensor_family, image_family, conv_family, text_family, render_family,
    decimals_family, errors_family;
