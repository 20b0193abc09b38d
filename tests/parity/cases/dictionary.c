/* Text as a key, with dictionaries that the device makes. They have repeats, and no order. */
#include "cases.h"

/* A sort of entries takes rounds until the data is in order, so its steps are only bounded. */
enum {
    ROUNDS = 8,
    SORT_STEPS = 20 * ROUNDS,
};

static const struct parity_case cases[] = {
    {"order_and_hash_of_texts",
     "let s = concat_text(\"https://example.com/\", cast(a, str), \"/index.html\"); argsort(s); "
     "hash(s)",
     {{"a", "300", EDGES}},
     ONLY(GPUC_I64),
     ONCE,
     .steps = SORT_STEPS,
     .extra_launches = ROUNDS * SORT_LAUNCHES},
    {"membership_of_texts",
     "isin(cast(a, str), cast(b, str))",
     {{"a", "3000", COUNTS, .nulls = true}, {"b", "50", COUNTS}},
     ONLY(GPUC_I64),
     ONCE,
     .steps = 40,
     .extra_launches = 40,
     .full_only = true},
    {"copies_of_texts",
     "let s = cast(a, str); hash(copy(s[::2])); hash(copy(s[::40])); "
     "hash(concatenate([s[arange(15000) // 5], cast(b, str)]))",
     {{"a", "3000", COUNTS, .nulls = true}, {"b", "50", COUNTS}},
     ONLY(GPUC_I64),
     ONCE,
     .steps = 80,
     .extra_launches = 60 + SORT_LAUNCHES,
     .full_only = true},
};

FAMILY(dictionary);
