/* Seeded random pipelines, for the combinations of fused steps that nobody thought to write down.
 *
 * Every value is a matrix of numbers that broadcasts to [m, n], so any may stand for any operand.
 * Every operation has one exact answer and cannot fail. */
#include "parity.h"

enum {
    N_MATRICES = 4,
    MIN_STATEMENTS = 4,
    MAX_STATEMENTS = 12,
    /* No form takes more. */
    STEPS_PER_STATEMENT = 4,
};

/* `$x`, `$y` and `$z` are earlier values, `$U` is a type and `$A` an axis. Adding `a`, which is
 * whole, brings a value to the full shape. */
static const char *const forms[] = {
    "$x + $y",
    "$x - $y",
    "$x * $y",
    "$x * 3 + 1",
    "$x / $y",
    "-abs($x)",
    "sqrt(abs($x))",
    "floor($x / 3)",
    "minimum($x, $y)",
    "maximum($x, $y)",
    "where($x < $y, $z, $x)",
    "where(($x == $y) or not ($y >= $z), $x, 2)",
    "where(is_null($x), $y, $z)",
    "fill_null($x, 1)",
    "cast($x, $U, safe=false)",
    "cast($x, i32, safe=false) // (cast($y, i32, safe=false) | 1)",
    "$x[::-1]",
    "$x[:, ::-1]",
    "transpose(transpose($x)[::-1] * 2)",
    "reshape(transpose($x + a), [m, n])",
    "($x + a)[:, columns]",
    "concatenate([($x + a)[:, 2:], ($y + a)[:, :2]], axis=1)",
    "max($x, axis=$A, keepdims=true)",
    "$x - min($x, axis=$A, keepdims=true)",
    "argmax($x, axis=$A, keepdims=true)",
    "sum(cast($x, i16, safe=false), axis=$A, keepdims=true)",
    "$y + sum(cast($x, u8, safe=false))",
    "cumsum(cast($x, i32, safe=false), axis=$A)",
    "fill_null(cast($x + a, i32, safe=false), 0) @ weights",
};

static gpuc_type random_type(uint64_t *state)
{
    return (gpuc_type)(GPUC_I8 + random_below(state, GPUC_F64 - GPUC_I8 + 1));
}

/* Leans to the latest values, which makes chains. */
static const char *random_operand(const struct parity_case *row, int n_statements, uint64_t *state)
{
    int64_t count = N_MATRICES + n_statements;
    int64_t number = count - 1 - random_below(state, random_below(state, 2) ? count : 2);
    return number < N_MATRICES ? row->inputs[number].name
                               : test_format("t%d", (int)number - N_MATRICES);
}

static const char *random_expression(const struct parity_case *row, int n_statements,
                                     uint64_t *state)
{
    const char *text = forms[random_below(state, ARRAY_LEN(forms))];
    for (const char *const *hole = ARGS("$x", "$y", "$z"); *hole; hole++)
        text = text_replace(text, *hole, random_operand(row, n_statements, state));
    text = text_replace(text, "$U", gpuc_type_name(random_type(state)));
    return text_replace(text, "$A", random_below(state, 2) ? "0" : "1");
}

struct parity_case random_case(int number)
{
    uint64_t state = settings.seed << 32 | (uint64_t)number;
    struct parity_case row = {
        .name = test_format("random_pipeline %d", number),
        .text = "",
        .inputs = {{"a", "m n"},
                   {"b", "m n"},
                   {"c", "m 1"},
                   {"d", "1 n"},
                   {"columns", "n", INDICES, GPUC_I32},
                   {"weights", "n n", SMALL, GPUC_I32}},
        .sweep = IMAGES,
    };
    for (int i = 0; i < N_MATRICES; i++) {
        row.inputs[i].type = random_type(&state);
        row.inputs[i].fill = random_below(&state, 3) ? SMOOTH : EDGES;
        row.inputs[i].nulls = random_below(&state, 4) == 0;
    }
    int count = MIN_STATEMENTS + (int)random_below(&state, MAX_STATEMENTS - MIN_STATEMENTS + 1);
    for (int i = 0; i < count; i++)
        row.text = test_format("%slet t%d = %s; ", row.text, i, random_expression(&row, i, &state));
    row.text = test_format("%st%d; t%d", row.text, (int)random_below(&state, count - 1), count - 1);
    row.steps = row.extra_launches = STEPS_PER_STATEMENT * count;
    return row;
}
