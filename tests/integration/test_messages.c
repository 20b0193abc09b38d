/* Errors as users read them: advice that works, their own names, and near names only when near. */
#include <string.h>

#include "answers.h"

#define VALUES                                                                                \
    "x = array([[1, 2], [3, 4]], dtype=f32); a = x[0] * 2; b = x[1] * 2; y = 2; n = [1, 2]\n" \
    "loss = 0; weights = a; layer1 = a; fn normalise(v, epsilon = 0) { v / sum(v) }\n"        \
    "t = table(city=[\"a\", \"b\"], fare=[1.5, 2.5], day=date(n))"

struct mistake {
    const char *text;
    const char *words; /* in the message */
    const char *fix;   /* NULL if it is `words` itself, which then follow "write " */
};

#define assert_mistakes(...) check_mistakes((const struct mistake[]){__VA_ARGS__, {0}})

/* Without the line of the user's text that follows it. */
static const char *message_of(const char *text)
{
    if (eval_status(text) == GPUC_OK)
        return "no error";
    return test_format("%.*s", (int)strcspn(session.err.message, "\n"), session.err.message);
}

static void check_mistakes(const struct mistake *rows)
{
    const char *faults = "";
    for (const struct mistake *row = rows; row->text; row++) {
        assert_ok(eval_status(VALUES));
        const char *message = message_of(row->text), *fix = row->fix ? row->fix : row->words;
        if (!strstr(message, row->fix ? row->words : test_format("write %s", row->words)))
            faults = test_format("%s\n`%s` gave %s", faults, row->text, message);
        if (eval_status(test_format("let loss = sum(x * x) + sum(a * b)\n%s", fix)) != GPUC_OK)
            faults = test_format("%s\nthe fix `%s` gave %s", faults, fix, session.err.message);
    }
    ck_assert_msg(!*faults, "%.3500s", faults);
}

START_TEST(advice_on_arguments_works)
{
    assert_mistakes(
        {"grad(sum(a * b), [a, b])", "as in grad(loss, a, b)", "grad(loss, a, b)"},
        {"grad(y * y, y)", "'let w = array(x, dtype=f32)'",
         "let w = array(y, dtype=f32); grad(w * w, w)"},
        {"let w = [1.5]; grad(sum(w * w), w)", "'let w = array(x, dtype=f32)'",
         "let w = array([1.5], dtype=f32); grad(sum(w * w), w)"},
        {"grad(sum(n * 0.5), n)", "'let w = cast(x, f32)'",
         "let w = cast(n, f32); grad(sum(w), w)"},
        {"grad(sum(a * 2), a * 2)", "'let w = ...'", "let w = a * 2; grad(sum(w), w)"},
        {"grad(a * a, a)", "take its sum or mean", "grad(mean(a * a), a)"},
        {"grad(median(a), a)", "a median, a quantile or a sort has no gradient; stop_gradient(x)",
         "grad(stop_gradient(median(a)), a)"},
        {"grad(sum(linspace(0, a[0])), a)", "pass it stop_gradient(x)",
         "grad(sum(linspace(0, stop_gradient(a[0]))), a)"},
        {"max(a, b)", "maximum(a, b)"}, {"min(a, b)", "minimum(a, b)"},
        {"max(1, 2)", "maximum(a, b)"}, {"max(a, 0.5)", "maximum(a, b)"},
        {"max(n, n)", "maximum(a, b)"},
        {"cast(a / 3, i32)", "at position 0; to allow that, write cast(x, i32, safe=false)",
         "cast(a / 3, i32, safe=false)"},
        {"n[:] = a / 3", "cast(x, i64, safe=false)", "n[:] = cast(a / 3, i64, safe=false)"},
        {"fn f(v: f32) { v }; f(t.fare)", "cast(x, f32)",
         "fn f(v: f32) { v }; f(cast(t.fare, f32))"},
        {"zeros(2, 3)", "as in [2, 3]", "zeros([2, 3])"},
        {"concatenate(a, b)", "as in concatenate([a, b])", "concatenate([a, b])"},
        {"concatenate([1, 2])", "use stack", "stack([1, 2])"},
        {"(a > 1) - (b > 1)", "use ^", "(a > 1) ^ (b > 1)"},
        {"-(a > 1)", "use `not`", "not (a > 1)"},
        {"dot(ones([2, 2, 2]), x)", "use matmul", "matmul(ones([2, 2, 2]), x)"},
        {"unique(x, axis=1)", "transpose", "unique(transpose(x), axis=0)"},
        {"a + to(b, \"mock1\")", "to(x, \"mock0\")", "a + to(to(b, \"mock1\"), \"mock0\")"},
        {"@device(\"mock1\") fn f(v) { v }; f(a)", "to(x, \"mock1\")",
         "@device(\"mock1\") fn f(v) { v }; f(to(a, \"mock1\"))"},
        {"c = chunk(a, 2)", "pick one with [0]", "c = chunk(a, 2)[0]"},
        {"chunk(a, 2) + 1", "pick one with [0]", "chunk(a, 2)[0] + 1"},
        {"fn f() { a = b; a }; f()", "'let a = ...'", "fn g() { let a = b; a }; g()"},
        {"sum", "called as sum(...)", "sum(a)"});
}
END_TEST

START_TEST(a_cast_is_not_advised_for_a_wrong_shape)
{
    eval(VALUES);
    ck_assert_str_eq(message_of("fn f(v: f32[3]) { v }; f(t.fare)"),
                     "line 1, column 24: f's 'v' must be f32[3], not f64[2]");
}
END_TEST

START_TEST(advice_on_tables_works)
{
    assert_mistakes(
        {"count(t)", "as in t.city", "count(t.city)"},
        {"group_by(\"city\")", "such as t.city,", "group_by(t.city)"},
        {"group_by(\"a b\")", "such as t[\"a b\"],", "group_by(t[\"city\"])"},
        {"group_by(t.city, sum(t.fare))", "total=sum(x)", "group_by(t.city, total=sum(t.fare))"},
        {"group_by(t.city, t.city)", "name one with name=", "group_by(t.city, name=t.city)"},
        {"group_by()", "group_by(t.city, n=count())", "group_by(t.city, n=count())"},
        {"sort(t, \"fare\")", "sort(t, by=[", "sort(t, by=[\"fare\"])"},
        {"t[0] = 1", "t.name[rows] = x", "t.fare[0] = 1"},
        {"join(table(k=n, v=a, v_right=a), table(k=n, v=b), on=\"k\")", "another suffix=",
         "join(table(k=n, v=a, v_right=a), table(k=n, v=b), on=\"k\", suffix=\"_b\")"},
        {"join(table(k=[-1]), table(k=[9223372036854775808]), on=\"k\", how=\"full\")",
         "use left_on= and right_on=",
         "join(table(k=[-1]), rename(table(k=[9223372036854775808]), r=\"k\"), left_on=\"k\", "
         "right_on=\"r\", how=\"full\")"});
}
END_TEST

START_TEST(habits_of_syntax_get_our_form)
{
    assert_mistakes(
        {"True", "true"}, {"False", "false"}, {"x[:, None]", "null"}, {"NaN", "nan"},
        {"pi", "3.141592653589793"}, {"x += 1", "'x = x + y'", "x = x + y"},
        {"x **= 2", "'x = x ** y'", "x = x ** y"}, {"x %= 2", "'x = x % y'", "x = x % y"},
        {"a && b", "'and'", "a and b"}, {"!a", "'not'", "not a"}, {"a <> b", "'!='", "a != b"},
        {"t[t.fare is None]", "is_null(x)"}, {"1 in n", "isin(x, values)", "isin(1, n)"},
        {"a > 1 & b < 3", "(a < b) and (b < c)", "(a > 1) and (b < 3)"}, {"x.T", "transpose(x)"},
        {"x.shape", "shape(x)"}, {"x.ndim", "len(shape(x))"}, {"x.size", "prod(shape(x))"},
        {"x.grad", "grad(loss, x)"}, {"t.shape", "shape(t)"}, {"t.day.dt.year", "year(t.day)"},
        {"t.city.str", "contains(t.city, \"a\")"}, {"t.iloc[0]", "t[0:5]"},
        {"t.loc[0]", "t[t.fare > 1]"}, {"t.values", "matrix(t[[\"fare\"]])"},
        {"np.sum(x)", "no modules: a function's name stands alone, as in sum(x)", "sum(x)"},
        {"np.linalg.norm(x)", "sqrt(sum(x * x))"}, {"np.float32", "no modules", "cast(x, f32)"},
        {"x.cuda()", "no methods: a function's name stands alone", "sum(x)"},
        {"sum(x, dim=0)", "write axis=", "sum(x, axis=0)"},
        {"transpose(x, axis=[1, 0])", "write axes=", "transpose(x, axes=[1, 0])"},
        {"rand(size=2)", "write shape=", "rand(shape=2)"},
        {"drop(t, columns=\"day\")", "write names=", "drop(t, names=\"day\")"},
        {"sort(a, ascending=false)", "write descending=true", "sort(a, descending=true)"},
        {"cast(x, float16)", "write f16", "cast(x, f16)"},
        {"zeros(2, dtype=\"int32\")", "write i32", "zeros(2, dtype=i32)"},
        {"fn f(v: float32) { v }", "write f32", "fn f(v: f32) { v }"},
        {"float32(x)", "cast(x, f32)"}, {"i32(x)", "cast(x, i32)"});
}
END_TEST

START_TEST(advice_on_statements_and_literals_works)
{
    assert_mistakes(
        {"def f(v): v", "fn name(x) { ... }", "fn name(x) { x }; name(a)"},
        {"fn f(v) { return v }", "its last expression", "fn f(v) { v }; f(a)"},
        {"a if y > 1 else b", "where(condition, a, b)", "where(y > 1, a, b)"},
        {"if a > 1 { a }", "any(c) or all(c)", "if any(a > 1) { a }"},
        {"if y { a }", "as in x != 0", "if y != 0 { a }"},
        {"if null { a }", "fill_null(c, false)", "if fill_null(null, false) { a }"},
        {"while y > 1: y = y - 1", "goes in braces", "while y > 1 { y = y - 1 }"},
        {"if y > 1 { a } elif y > 0 { b }", "write else if", "if y > 1 { a } else if y > 0 { b }"},
        {"do { a }", "while true { ... }", "while true { a; break }"}, {"x.dtype", "dtype(x)"},
        {"type(x)", "dtype(x)"}, {"import numpy", "available without one", "sum(x)"},
        {"fn f() { a; b }", "write 'a, b' there", "fn f() { a, b }; f()"},
        {"fn f() { a }; f + 1", "call it as f(...)", "fn f() { a }; f() + 1"},
        {"a + 1 = b", "write '=='", "a + 1 == b"}, {"x[y = 2]", "write '=='", "x[y == 2]"},
        {"a || b", "write 'or'", "a or b"},
        {"99999999999999999999", "add '.0'", "99999999999999999999.0"},
        {"017", "octal begins with 0o", "0o17"},
        {"\"c:\\data\"", "a backslash as \\\\", "\"c:\\\\data\""},
        {"sign(a > 1)", "cast it to an integer", "sign(cast(a > 1, i32))"},
        {"t.day > \"soon\"", "such as \"2020-01-31\"", "t.day > \"2020-01-31\""},
        {"table()", "as in table(a=x)", "table(a=x)"},
        {"group_by(t.city, high=t.fare > mean(t.fare))", "name it first with let",
         "let m = mean(t.fare); group_by(t.city, high=t.fare > m)"});
}
END_TEST

/* The message ends in what to write, which is taken from it and run. */
START_TEST(every_function_that_is_offered_runs)
{
    static const char *const methods[] = {
        "astype",      "tensor",   "DataFrame", "zeros_like", "ones_like", "range",
        "clone",       "detach",   "backward",  "flatten",    "view",      "unsqueeze",
        "permute",     "numel",    "cat",       "split",      "clamp",     "mm",
        "amax",        "amin",     "avg",       "norm",       "ln",        "cosine_similarity",
        "isna",        "notna",    "fillna",    "dropna",     "nunique",   "drop_duplicates",
        "sort_values", "nlargest", "tail",      "query",      "groupby",   "value_counts",
        "merge"};
    eval(VALUES);
    for (size_t i = 0; i < sizeof(methods) / sizeof(*methods); i++) {
        const char *fix = strstr(message_of(test_format("x.%s()", methods[i])), "write ");
        ck_assert_msg(fix, "%s has no advice", methods[i]);
        assert_contains(message_of(test_format("%s(x)", methods[i])), fix);
        assert_ok(eval_status(test_format("let loss = sum(x * x); %s", fix + strlen("write "))));
    }
    assert_mistakes({"x.sum()", "sum(x)"}, {"x.argmax()", "argmax(x)"}, {"t.head()", "head(x)"});
}
END_TEST

START_TEST(messages_name_what_the_user_wrote)
{
    eval(VALUES);
    assert_refusals({"t + 1", GPUC_E_TYPE, "'+' takes an array, not a table"},
                    {"a & b", GPUC_E_TYPE, "'&' needs bools or integers"},
                    {"-t.city", GPUC_E_TYPE, "'-' needs numbers"},
                    {"t.city > 1", GPUC_E_TYPE, "'>' cannot combine str with a number"},
                    {"add(t, 1)", GPUC_E_TYPE, "add takes an array"},
                    {"pow(t, 1)", GPUC_E_TYPE, "pow takes an array"},
                    {"relu(t)", GPUC_E_TYPE, "relu takes an array"},
                    {"relu(t.city)", GPUC_E_TYPE, "relu cannot combine str"},
                    {"gelu(t)", GPUC_E_TYPE, "gelu takes an array"},
                    {"sigmoid(t.city)", GPUC_E_TYPE, "sigmoid needs numbers, not str"},
                    {"concatenate([t, drop(t, \"fare\")])", GPUC_E_SHAPE, "only one has \"fare\""},
                    {"concatenate([t[[\"city\"]], table(city=n)])", GPUC_E_TYPE,
                     "column \"city\" was given str and i64"});
}
END_TEST

START_TEST(a_near_name_is_offered)
{
    assert_mistakes(
        {"maen(x)", "did you mean 'mean'?", "mean(x)"},
        {"sqr(x)", "did you mean 'sqrt'?", "sqrt(x)"}, {"SUM(x)", "did you mean 'sum'?", "sum(x)"},
        {"startswith(t.city, \"a\")", "did you mean 'starts_with'?", "starts_with(t.city, \"a\")"},
        {"normalize(a)", "did you mean 'normalise'?", "normalise(a)"},
        {"normalise(a, epsilom=1)", "did you mean 'epsilon'?", "normalise(a, epsilon=1)"},
        {"sum(x, keepdim=true)", "did you mean 'keepdims'?", "sum(x, keepdims=true)"},
        {"wieghts", "did you mean 'weights'?", "weights"},
        {"let total = 1; totl", "did you mean 'total'?", "let total = 1; total"},
        {"t.Fare", "did you mean 'fare'?", "t.fare"},
        {"sort(t, by=\"ctiy\")", "did you mean 'city'?", "sort(t, by=\"city\")"});
}
END_TEST

START_TEST(a_name_that_is_not_near_is_not_offered)
{
    static const char *const texts[] = {"casefold(t.city)", "sinh(x)", "mode(x)",   "rank(x)",
                                        "sun(x)",           "log3(x)", "weight(x)", "normalize",
                                        "layer2",           "z",       "_widen(x)", "_widen",
                                        "sum(x, ax=0)",     "t.care"};
    eval(VALUES);
    for (size_t i = 0; i < sizeof(texts) / sizeof(*texts); i++) {
        const char *message = message_of(texts[i]);
        ck_assert_msg(strstr(message, "line 1") && !strstr(message, "did you mean") &&
                          !strstr(message, "called as"),
                      "`%s` gave %s", texts[i], message);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("messages");
    TCase *advice = session_case(suite, "advice");
    tcase_add_test(advice, advice_on_arguments_works);
    tcase_add_test(advice, a_cast_is_not_advised_for_a_wrong_shape);
    tcase_add_test(advice, advice_on_tables_works);
    tcase_add_test(advice, habits_of_syntax_get_our_form);
    tcase_add_test(advice, advice_on_statements_and_literals_works);
    tcase_add_test(advice, every_function_that_is_offered_runs);
    TCase *names = session_case(suite, "names");
    tcase_add_test(names, messages_name_what_the_user_wrote);
    tcase_add_test(names, a_near_name_is_offered);
    tcase_add_test(names, a_name_that_is_not_near_is_not_offered);
    return suite;
}
