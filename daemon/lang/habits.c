#include "lang/habits.h"

#include <string.h>

struct habit {
    const char *words; /* with spaces between them */
    const char *ours;
};

static const struct habit values[] = {
    {"True TRUE", "true"},
    {"False FALSE", "false"},
    {"None NULL NA newaxis", "null"},
    {"NaN NAN", "nan"},
    {"Inf Infinity", "inf"},
    {"pi", "3.141592653589793"},
    {0},
};

static const struct habit types[] = {
    {"float16 half", "f16"},
    {"bfloat16", "bf16"},
    {"float32", "f32"},
    {"float64 float double", "f64"},
    {"int8", "i8"},
    {"int16", "i16"},
    {"int32", "i32"},
    {"int64 int long", "i64"},
    {"uint8", "u8"},
    {"uint16", "u16"},
    {"uint32", "u32"},
    {"uint64", "u64"},
    {"boolean bool_", "bool"},
    {"string", "str"},
    {"datetime datetime64", "timestamp"},
    {0},
};

static const struct habit functions[] = {
    {"astype", "cast(x, f32)"},
    {"asarray tensor", "array(x)"},
    {"DataFrame", "table(a=a, b=b)"},
    {"zeros_like", "zeros(shape(x))"},
    {"ones_like", "ones(shape(x))"},
    {"range", "arange(5)"},
    {"clone", "copy(x)"},
    {"type typeof", "dtype(x)"},
    {"detach", "stop_gradient(x)"},
    {"backward", "grad(loss, x)"},
    {"flatten ravel", "reshape(x, -1)"},
    {"view", "reshape(x, [2, -1])"},
    {"unsqueeze", "expand_dims(x, 0)"},
    {"permute", "transpose(x, [1, 0])"},
    {"numel size", "prod(shape(x))"},
    {"cat concat append", "concatenate([a, b])"},
    {"split array_split", "chunk(x, 2)"},
    {"clamp", "clip(x, 0, 1)"},
    {"mm bmm", "a @ b"},
    {"amax", "max(x)"},
    {"amin", "min(x)"},
    {"average avg", "mean(x)"},
    {"norm", "sqrt(sum(x * x))"},
    {"ln", "log(x)"},
    {"cosine_similarity", "cosine(a, b)"},
    {"isna isnull", "is_null(x)"},
    {"notna notnull", "not is_null(x)"},
    {"fillna coalesce", "fill_null(x, 0)"},
    {"dropna", "t[not is_null(t.fare)]"},
    {"nunique", "count_distinct(x)"},
    {"drop_duplicates", "unique(t)"},
    {"sort_values", "sort(t, by=\"fare\")"},
    {"nlargest", "topk(x, 2)"},
    {"tail", "t[-5:]"},
    {"query", "t[t.fare > 1]"},
    {"groupby group_by agg", "group_by(t.city, total=sum(t.fare))"},
    {"value_counts", "group_by(t.city, n=count())"},
    {"merge", "join(t, t, on=\"city\")"},
    {"merge_asof", "join(t, t, on=\"day\", how=\"asof\")"},
    {"rolling over", "window(t, order=\"day\", usual=mean(t.fare, rows=[-6, 0]))"},
    {"shift", "window(t, order=\"day\", before=lag(t.fare))"},
    {"cov covar_pop", "covar(a, b)"},
    {"summarize", "describe(t)"},
    {0},
};

static const struct habit keywords[] = {
    {"dim dims axes", "axis="},
    {"axis", "axes="},
    {"size", "shape="},
    {"columns", "names="},
    {"correction", "ddof="},
    {"random_state", "seed="},
    {"ascending", "descending=true for the largest first"},
    {"reverse", "descending="},
    {0},
};

static const struct habit attributes[] = {
    {"T", "transpose(x)"},
    {"shape", "shape(x)"},
    {"ndim", "len(shape(x))"},
    {"size", "prod(shape(x))"},
    {"dtype", "dtype(x)"},
    {"grad", "grad(loss, x)"},
    {"dt", "year(t.day)"},
    {"str", "contains(t.city, \"a\")"},
    {0},
};

static const struct habit table_attributes[] = {
    {"shape", "shape(t)"},
    {"iloc", "t[0:5]"},
    {"loc", "t[t.fare > 1]"},
    {"values", "matrix(t[[\"fare\"]])"},
    {0},
};

#define LACKING(word, advice)                   \
    {                                           \
        word, "there is no '" word "': " advice \
    }

static const struct habit statements[] = {
    LACKING("def", "a function is written fn name(x) { ... }"),
    LACKING("return", "a function's result is its last expression"),
    LACKING("import", "every function is available without one"),
    LACKING("elif", "write else if"),
    LACKING("elsif", "write else if"),
    LACKING("elseif", "write else if"),
    LACKING("switch", "write if a { ... } else if b { ... }"),
    LACKING("match", "write if a { ... } else if b { ... }"),
    LACKING("unless", "write if not condition { ... }"),
    LACKING("until", "write while not condition { ... }"),
    LACKING("do", "write while true { ... }, and leave it with break"),
    LACKING("loop", "write while true { ... }, and leave it with break"),
    {"if", "there is no 'if' within an expression: choose between values with "
           "where(condition, a, b)"},
    {"else", "'else' takes a body in braces, and follows the body of an 'if'"},
    {0},
};

static bool has_word(const char *words, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = words; *at; at += strspn(at, " ")) {
        size_t own = strcspn(at, " ");
        if (own == length && memcmp(at, word, length) == 0)
            return true;
        at += own;
    }
    return false;
}

const char *habit_find(enum habit_kind kind, const char *word)
{
    static const struct habit *const tables[] = {
        [HABIT_VALUE] = values,         [HABIT_TYPE] = types,
        [HABIT_FUNCTION] = functions,   [HABIT_KEYWORD] = keywords,
        [HABIT_ATTRIBUTE] = attributes, [HABIT_TABLE_ATTRIBUTE] = table_attributes,
        [HABIT_STATEMENT] = statements,
    };
    for (const struct habit *habit = tables[kind]; habit->words; habit++)
        if (has_word(habit->words, word))
            return habit->ours;
    return NULL;
}

bool habit_is_module(const char *word)
{
    return has_word("np numpy torch F pd pandas pl math jnp cp", word);
}

bool habit_is_method(const char *word)
{
    return has_word(
        "abs all any argmax argmin argsort clip copy count cumsum exp head log max mean "
        "median min prod relu round sigmoid softmax sort sqrt squeeze std sum tanh "
        "transpose unique var",
        word);
}
