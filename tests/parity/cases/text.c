/* Functions of text. The texts are made on the device from `a` and `b`: a few long ones, which a
 * work-group shares, among short ones in several scripts. A text is compared by its hash. */
#include "cases.h"

#define WORDS \
    "[\"\", \"a\", \"aaa,\", \" Éß日 \", \"b,ab😀ab,Ab\", \"%_\", \"the quick, brown fox\"]"
#define LONG_TEXT                                                                             \
    "replace(replace(\" abababa,é \", \"a\", \"aaaaaaaa,ab Ж日😀bbbbbbbbbbb\"), \"b\", " \
    "\"ab,Aba ßaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa\")"
#define TEXTS                                         \
    "let w = array(" WORDS "); let y = w[b % 7]; "    \
    "let x = concat_text(w[a % 7], array([" LONG_TEXT \
    ", \"\"])[cast(arange(len(a)) % 37 != 5, i64)], y); "
#define TEXT_INPUTS(n) {{"a", n, COUNTS}, {"b", n, COUNTS, .nulls = true}}, ONLY(GPUC_I64)

static const struct parity_case cases[] = {
    {"text_searched", TEXTS "like(x, \"a%ab%日%b\"); like(x, concat_text(\"%\", y, \"_%,\", y))",
     TEXT_INPUTS("100"), ONCE, .steps = 53, .extra_launches = 30},
    {"text_cut", TEXTS "hash(substring(x, a - 9, b * b - 99)); hash(split_part(x, y, a - 9))",
     TEXT_INPUTS("100"), ONCE, .steps = 57, .extra_launches = 30},
    {"text_rewritten", TEXTS "hash(upper(x)); hash(replace(x, \"aa\", y))", TEXT_INPUTS("100"),
     ONCE, .steps = 49, .extra_launches = 30},
    {"text_of_any_length",
     TEXTS "length(x); position(x, y); contains(x, y); starts_with(x, y); ends_with(x, y); "
           "hash(trim(x, y)); hash(split_part(lower(x), y, a - 9))",
     TEXT_INPUTS("n"), .steps = 80, .extra_launches = 50, .full_only = true},
    {"numbers_as_text",
     "let s = cast(x, str); hash(s); cast(s, $T); cast(concat_text(s, \"05\"), $T, safe=false)",
     {{"x", "300", .nulls = true}},
     ONLY(GPUC_I64) | ONLY(GPUC_U8) | WIDE_FLOATS,
     ONCE,
     .steps = 24,
     .extra_launches = 16},
    {"times_as_text",
     "let t = timestamp(x % 200000000000000000); let s = strftime(t, \"%a %-d %B %Y, %I%p %V\"); "
     "hash(s); strptime(s, \"%a %d %B %Y, %I%p %V\"); cast(cast(t, str), timestamp); "
     "cast(substring(\"ntyx\", x % 5, 1), bool, safe=false)",
     {{"x", "n", .nulls = true}},
     ONLY(GPUC_I64),
     .steps = 37,
     .extra_launches = 24,
     .full_only = true},
};

FAMILY(text);
