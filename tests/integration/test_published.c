/* The mock is the reference for every kernel, so it is itself held to published answers: NumPy's
 * for transcendental functions, Substrait's for operators and aggregates, and those of Philox and
 * XXH64. */
#include <ctype.h>
#include <glob.h>
#include <inttypes.h>
#include <math.h>
#include <regex.h>
#include <stdlib.h>

#include "session.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum {
    MAX_UMATH_ROWS = 2000
};

static const struct {
    const char *function;
    size_t n_rows;
} umath_files[] = {
    {"cos", 1370},   {"exp", 367},   {"exp2", 1428}, {"log", 260},   {"log10", 1628},
    {"log1p", 1428}, {"log2", 1628}, {"sin", 1365},  {"tanh", 1428},
};

/* Counts floats upwards from the most negative, so that a difference is in units of the last place.
 */
static uint64_t float_order(uint64_t bits, size_t size_bytes)
{
    uint64_t sign = UINT64_C(1) << (8 * size_bytes - 1);
    return bits & sign ? sign - (bits ^ sign) : sign + bits;
}

/* Gives the number of rows of `type` in the file. */
static size_t check_umath(const char *function, const char *path, gpuc_type type)
{
    static char inputs[MAX_UMATH_ROWS * sizeof(double)], outputs[MAX_UMATH_ROWS * sizeof(double)];
    static uint64_t tolerances[MAX_UMATH_ROWS];
    size_t size = gpuc_type_size(type), count = 0;
    const char *prefix = test_format("\nnp.float%zu,", 8 * size);
    for (char *at = file_read(path, NULL); (at = strstr(at, prefix)); count++) {
        ck_assert_uint_lt(count, MAX_UMATH_ROWS);
        uint64_t input = strtoull(at + strlen(prefix), &at, 16);
        uint64_t output = strtoull(at + 1, &at, 16);
        tolerances[count] = strtoull(at + 1, &at, 10);
        memcpy(inputs + count * size, &input, size);
        memcpy(outputs + count * size, &output, size);
    }
    put_vector("x", type, inputs, (int64_t)count);
    const gpuc_array *got = eval_value(test_format("%s(x)", function))->arrays;
    const gpuc_array expected = {.type = type, .data = outputs};
    for (size_t i = 0; i < count; i++) {
        uint64_t a = 0, b = 0;
        memcpy(&a, (const char *)got->data + i * size, size);
        memcpy(&b, outputs + i * size, size);
        uint64_t above = float_order(a, size) - float_order(b, size);
        double got_number = array_number(got, (int64_t)i),
               expected_number = array_number(&expected, (int64_t)i);
        bool agree = isnan(expected_number) ? isnan(got_number)
                                            : above <= tolerances[i] || -above <= tolerances[i];
        ck_assert_msg(agree, "%s row %zu: %a, not %a", function, i, got_number, expected_number);
    }
    return count;
}

START_TEST(transcendentals_are_within_numpys_tolerances)
{
    const char *function = umath_files[_i].function;
    const char *path = data_path(test_format("umath/%s.csv", function));
    if (path)
        ck_assert_uint_eq(check_umath(function, path, GPUC_F32) +
                              check_umath(function, path, GPUC_F64),
                          umath_files[_i].n_rows);
}
END_TEST

/* Substrait's functions, as expressions of their arguments a, b and c. */
static const char *const translations[][2] = {
    {"abs", "abs(a)"},
    {"add", "a + b"},
    {"and", "a and b"},
    {"and_not", "a and not b"},
    {"between", "(a >= b) and (a <= c)"},
    {"bitwise_and", "a & b"},
    {"bitwise_not", "~a"},
    {"bitwise_or", "a | b"},
    {"bitwise_xor", "a ^ b"},
    {"bool_and", "all(a)"},
    {"bool_or", "any(a)"},
    {"ceil", "ceil(a)"},
    {"coalesce", "fill_null(a, b)"},
    {"cos", "cos(a)"},
    {"count", "count(a)"},
    {"divide", "a // b"},
    {"equal", "a == b"},
    {"exp", "exp(a)"},
    {"floor", "floor(a)"},
    {"gt", "a > b"},
    {"gte", "a >= b"},
    {"is_false", "fill_null(not a, false)"},
    {"is_finite", "isfinite(a)"},
    {"is_infinite", "isinf(a)"},
    {"is_nan", "isnan(a)"},
    {"is_not_distinct_from", "fill_null(a == b, is_null(a) and is_null(b))"},
    {"is_not_false", "fill_null(a, true)"},
    {"is_not_null", "not is_null(a)"},
    {"is_not_true", "not fill_null(a, false)"},
    {"is_null", "is_null(a)"},
    {"is_true", "fill_null(a, false)"},
    {"ln", "log(a)"},
    {"log10", "log10(a)"},
    {"log2", "log2(a)"},
    {"logb", "log(b) / log(a)"},
    {"lt", "a < b"},
    {"lte", "a <= b"},
    {"max", "max(a)"},
    {"min", "min(a)"},
    {"modulus", "a % b"},
    {"multiply", "a * b"},
    {"negate", "-a"},
    {"not", "not a"},
    {"not_equal", "a != b"},
    {"nullif", "where(fill_null(a == b, false), null, a)"},
    {"or", "a or b"},
    {"power", "a ** b"},
    {"shift_left", "a << b"},
    {"shift_right", "a >> b"},
    {"sin", "sin(a)"},
    {"sqrt", "sqrt(a)"},
    {"std_dev", "std(a, ddof=ddof)"},
    {"subtract", "a - b"},
    {"sum", "sum(a)"},
    {"tan", "tan(a)"},
    {"tanh", "tanh(a)"},
    {"variance", "var(a, ddof=ddof)"},
    {"xor", "xor(a, b)"},
};

/* The cases that do not apply, as alternatives of one regular expression. */
static const char inapplicable[] =
    /* Types and options that the language does not have. */
    "::dec|overflow:|TRUNCATE|:NULL|:NONE|zero:NAN|log_zero:ERROR|^(ln|log).*domain_error:ERROR|^"
    "sqrt\\(-"
    /* % floors; over no values sum, any and all give their identities; one sample's variance is
       NaN. */
    "|^modulus\\((10::|-2147483647)|^(sum|bool_and|bool_or)\\(.*= null|^\\(\\(42.0\\)\\).*SAMPLE"
    /* Published answers that arithmetic contradicts. */
    "|^shift_left\\(301989888::i64, 8|^\\(\\(-5.0\\), \\(-3.0\\)|^\\(\\(0.0\\), "
    "\\(100.0\\)|^\\(\\(1.1\\), \\(2.2\\)";

static bool matches(const char *text, const char *pattern, regmatch_t *groups, size_t n_groups)
{
    regex_t regex;
    ck_assert_int_eq(regcomp(&regex, pattern, REG_EXTENDED | REG_ICASE), 0);
    bool found = regexec(&regex, text, n_groups, groups, 0) == 0;
    regfree(&regex);
    return found;
}

static char *group_text(const char *text, regmatch_t group)
{
    return test_format("%.*s", group.rm_eo - group.rm_so, text + group.rm_so);
}

/* Turns the next `VALUES::TYPE` of `*text` into a call of array(), or gives NULL. `table` stands in
 * for a column's name. */
static const char *take_literal(const char **text, const char *table)
{
    regmatch_t groups[6];
    if (!matches(*text, "(\\([^()]*\\)|[-+.[:alnum:]]+)::(u!)?(bool|[iu]|fp)([0-9]*)", groups, 6))
        return NULL;
    const char *values = group_text(*text, groups[1]);
    const char *kind = group_text(*text, groups[3]);
    const char *type =
        test_format("%s%s", strcmp(kind, "fp") ? kind : "f", group_text(*text, groups[4]));
    *text += groups[0].rm_eo;
    char *items = test_format("%s", strcmp(values, "col0") ? values : table);
    for (char *at = items; *at; at++)
        *at = strchr("()'", *at) ? ' ' : (char)tolower(*at);
    return test_format("array([%s], dtype=%s)", items, type);
}

static void check_result(const char *line, const char *text, const char *literal)
{
    const gpuc_value *got = eval_value(text), *expected = eval_value(literal);
    gpuc_type type = expected->arrays->type;
    bool agree = gpuc_array_is_valid(got->arrays, 0) == gpuc_array_is_valid(expected->arrays, 0);
    double a = array_number(got->arrays, 0), b = array_number(expected->arrays, 0);
    if (agree && gpuc_array_is_valid(got->arrays, 0)) {
        if (type == GPUC_F32 || type == GPUC_F64)
            agree = isfinite(b) ? fabs(a - b) <= fabs(b) * (type == GPUC_F32 ? 0x1p-22 : 0x1p-50)
                                : a == b || (isnan(a) && isnan(b));
        else
            agree = got->arrays->type == type &&
                    memcmp(got->arrays->data, expected->arrays->data, gpuc_type_size(type)) == 0;
    }
    ck_assert_msg(agree, "%s gave %s %s", line, type_text(got), value_text(got));
}

static const char *translate(const char *function, const char *line)
{
    if (strcmp(function, "divide") == 0 && strstr(line, "::fp"))
        return "a / b";
    for (size_t i = 0; i < COUNT_OF(translations); i++)
        if (strcmp(function, translations[i][0]) == 0)
            return translations[i][1];
    return NULL;
}

/* Gives whether the line is a case that applies. It reads `[TABLE] FUNCTION(ARGUMENTS) [OPTIONS] =
 * RESULT`. */
static bool check_substrait(const char *line)
{
    regmatch_t groups[5];
    if (!matches(line, "^(\\(.*\\) )?([a-z_0-9]+)\\((.*)\\).* = (.*)$", groups, 5) ||
        matches(line, inapplicable, NULL, 0))
        return false;
    const char *expression = translate(group_text(line, groups[2]), line);
    if (!expression)
        return false;
    const char *table = groups[1].rm_so < 0 ? "" : group_text(line, groups[1]);
    const char *arguments = group_text(line, groups[3]), *result = group_text(line, groups[4]);
    const char *text = test_format("let ddof = %d", strstr(line, "SAMPLE") != NULL), *literal;
    for (char name = 'a'; (literal = take_literal(&arguments, table)); name++)
        text = test_format("%s; let %c = %s", text, name, literal);
    text = test_format("%s; %s", text, expression);
    if (strstr(result, "<!ERROR>"))
        ck_assert_msg(eval_status(text) == GPUC_E_VALUE, "%s did not fail", line);
    else
        check_result(line, text, take_literal(&result, ""));
    return true;
}

START_TEST(operators_and_aggregates_agree_with_substrait)
{
    const char *folder = data_path("substrait");
    if (!folder)
        return;
    glob_t files;
    int n_cases = 0;
    ck_assert_int_eq(glob(test_format("%s/*/*.test", folder), 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++)
        for (char *rest = file_read(files.gl_pathv[i], NULL); rest;)
            n_cases += check_substrait(strsep(&rest, "\n"));
    globfree(&files);
    ck_assert_int_eq(n_cases, 498);
}
END_TEST

/* The hexadecimal numbers that follow `prefix` in a file of known answers. False if it is absent.
 */
static bool known_answer(const char *file, const char *prefix, uint64_t *numbers, size_t count)
{
    const char *path = data_path(file);
    if (!path)
        return false;
    char *at = strstr(file_read(path, NULL), prefix);
    ck_assert_msg(at, "%s lacks %s", file, prefix);
    at += strlen(prefix);
    for (size_t i = 0; i < count; i++)
        numbers[i] = strtoull(at, &at, 16);
    return true;
}

START_TEST(rand_is_the_top_bits_of_philox)
{
    uint64_t row[10]; /* counter, key, answer */
    if (!known_answer("kat/philox4x32.txt", "philox4x32 10", row, COUNT_OF(row)))
        return;
    assert_eval("cast(rand([4], seed=0) * 2 ** 24, u32)",
                test_format("[%" PRIu64 ", %" PRIu64 ", %" PRIu64 ", %" PRIu64 "]", row[6] >> 8,
                            row[7] >> 8, row[8] >> 8, row[9] >> 8));
}
END_TEST

START_TEST(hash_is_xxh64_of_the_bytes)
{
    /* The published input begins with the bytes 00 52 92 9b. */
    static const char *const values[][2] = {
        {"0", "['']"}, {"1", "array([0], dtype=u8)"}, {"4", "array([0x9b925200], dtype=u32)"}};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        uint64_t expected;
        if (!known_answer("kat/xxhash.txt", test_format("XXH64 %s 0000000000000000", values[i][0]),
                          &expected, 1))
            return;
        assert_eval(test_format("hash(%s)", values[i][1]), test_format("[%" PRIu64 "]", expected));
    }
}
END_TEST

START_TEST(every_nan_hashes_as_the_usual_one)
{
    put_vector("x", GPUC_F32, (uint32_t[]){0x7fc00000, 0xffc00000, 0x7f800001}, 3);
    assert_eval("hash(x) == hash(array(0x7fc00000, dtype=u32))", "[true, true, true]");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("published");
    TCase *tests = session_case(suite, "published");
    tcase_add_loop_test(tests, transcendentals_are_within_numpys_tolerances, 0,
                        COUNT_OF(umath_files));
    tcase_add_test(tests, operators_and_aggregates_agree_with_substrait);
    tcase_add_test(tests, rand_is_the_top_bits_of_philox);
    tcase_add_test(tests, hash_is_xxh64_of_the_bytes);
    tcase_add_test(tests, every_nan_hashes_as_the_usual_one);
    return suite;
}
