/* The row-wise functions, and search against a brute-force reference. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "answers.h"

#define assert_near(text, expected) \
    ck_assert_double_lt(eval_number(test_format("max(abs((%s) - (%s)))", text, expected)), 1e-6)

static uint64_t growth(const char *name, const char *text)
{
    uint64_t before = counter(name);
    eval(text);
    return counter(name) - before;
}

START_TEST(row_functions_follow_their_formulas)
{
    eval("x = 4 * randn([5, 7], seed=1, dtype=f64); labels = [6, 0, 3, 3, 1]");
    assert_near("softmax(x)", "exp(x) / sum(exp(x), axis=1, keepdims=true)");
    assert_near("softmax(x, axis=0)", "exp(x) / sum(exp(x), axis=0)");
    assert_near("log_softmax(x[2])", "x[2] - log(sum(exp(x[2])))");
    assert_near("layer_norm(x[0], x[1], 2, eps=0.5)",
                "(x[0] - mean(x[0])) / sqrt(var(x[0]) + 0.5) * x[1] + 2");
    assert_near("cross_entropy(x, labels)", "-mean(log(softmax(x))[arange(5), labels])");
    assert_type(
        "softmax(cast(x, bf16)), layer_norm([1, 2]), cross_entropy(ones([3], dtype=f16), 0)",
        "bf16[5, 7]; f64[2]; f16");
}
END_TEST

START_TEST(row_functions_are_stable)
{
    assert_answers(
        {"softmax(array([-250, -424, -460, 378, -293], dtype=f32))", "f32[5]", "[0, 0, 0, 1, 0]"},
        {"softmax([1e308, 1e308, -inf])", "f64[3]", "[0.5, 0.5, 0]"},
        {"log_softmax(array([1000, 0], dtype=f32))", "f32[2]", "[0, -1000]"},
        {"cross_entropy(array([[1e4, -1e4, -inf]], dtype=f32), [1])", "f32", "20000"},
        {"layer_norm(array([16777216, 16777218], dtype=f32), eps=0)", "f32[2]", "[-1, 1]"},
        {"layer_norm(full([3], 1e9))", "f32[3]", "[0, 0, 0]"},
        {"softmax(zeros([4096], dtype=f16))[0] * 4096", "f16", "1"});
}
END_TEST

#define assert_digits(text, expected) \
    ck_assert_double_eq_tol(eval_number(text) / (expected), 1, 1e-6)

START_TEST(a_confident_row_keeps_its_digits)
{
    const double tiny = exp(-18);
    eval("x = array([0, -18], dtype=f32)");
    assert_digits("log_softmax(x)[0]", -tiny);
    assert_digits("log_softmax(stack([x, x], axis=1), axis=0)[0, 1]", -tiny);
    assert_digits("log_softmax([0, null, -50])[0]", -exp(-50));
    assert_digits("cross_entropy(x, 0)", tiny);
    assert_digits("cross_entropy(x, 1)", 18);
    assert_digits("grad(log_softmax(x)[0], x)[0]", tiny);
    assert_digits("grad(log_softmax(x)[0], x)[1]", -tiny);
    assert_digits("grad(cross_entropy(x, 0), x)[0]", -tiny);
    assert_digits("grad(cross_entropy(x, 0), x)[1]", tiny);
}
END_TEST

/* One highest score, a tie, and a class that is ruled out; each with the label on it and not. */
START_TEST(logarithms_of_softmax_have_its_derivatives)
{
    eval("x = [[2, 0, 1], [2, 0, 1], [1, 1, 0], [1, 1, 0], [0, 0, 0], [0, -800, 1.0]]\n"
         "labels = [0, 1, 0, 2, 1, 0]; w = randn([6, 3], seed=1, dtype=f64)\n"
         "fn plain(x) { x - log(sum(exp(x), axis=1, keepdims=true)) }\n"
         "fn slope(loss, x) { grad(loss, x) }\n"
         "fn curve(loss, x) { grad(sum(grad(loss, x) * w), x) }");
    for (int i = 0; i < 2; i++) {
        const char *order = i ? "curve" : "slope";
        assert_near(test_format("%s(sum(log_softmax(x) * w), x)", order),
                    test_format("%s(sum(plain(x) * w), x)", order));
        assert_near(test_format("%s(cross_entropy(x, labels), x)", order),
                    test_format("%s(-mean(plain(x)[arange(6), labels]), x)", order));
    }
    assert_eval("let v = array([0, -inf, -800]); grad(cross_entropy(v, 2), v)", "[1, 0, -1]");
}
END_TEST

START_TEST(results_stay_in_their_range)
{
    eval("v = randn([40, 3], seed=1); same = v * 0 + 0.1");
    assert_answers(
        {"cosine(ones([2]), ones([2])), cosine(ones([2]), -ones([2]))", "f32; f32", "1; -1"},
        {"max(abs(cosine(v, v))), max(abs(cosine(v, -v[:9])))", "f32; f32", "1; 1"},
        {"cosine([nan, 1], [1, 1])", "f64", "nan"},
        {"max(l2(v, v) * eye(40)), max(var(same, axis=0))", "f32; f32", "0; 0"},
        {"max(softmax(v * 99)), max(log_softmax(v * 99))", "f32; f32", "1; 0"},
        {"min(sigmoid(v * 999)), max(sigmoid(v * 999))", "f32; f32", "0; 1"});
    assert_digits("let q = array([1, 1e-4], dtype=f32); grad(cosine(q, eye(2)[0]), q)[1]", -1e-4);
}
END_TEST

START_TEST(row_functions_skip_nulls_and_filtered_rows)
{
    assert_answers({"softmax([1.0, null, 1.0])", "f64[3]", "[0.5, null, 0.5]"},
                   {"layer_norm([1.0, null, 3.0], eps=0)", "f64[3]", "[-1, null, 1]"},
                   {"softmax([[0, 0], [9, 1]][[true, false]])", "f64[1, 2]", "[[0.5, 0.5]]"},
                   {"softmax([0, 9, 0][[true, false, true]])", "f64[2]", "[0.5, 0.5]"},
                   {"cross_entropy([[0, -900], [0, 0]], [1, null])", "f64", "900"},
                   {"cross_entropy([[0, null]], [1])", "f64", "null"},
                   {"cross_entropy(zeros([0, 3]), zeros([0], dtype=i32))", "f32", "null"},
                   {"softmax(zeros([2, 0]))", "f32[2, 0]", "[[], []]"});
}
END_TEST

START_TEST(wrong_arguments_are_refused)
{
    assert_refusals({"softmax(1.0)", GPUC_E_SHAPE, "an axis"},
                    {"softmax([\"a\"])", GPUC_E_TYPE, "str"},
                    {"layer_norm(eye(2), ones([3]))", GPUC_E_SHAPE, "shape [2], not [3]"},
                    {"layer_norm(eye(2), eps=-1)", GPUC_E_INVALID, "eps"},
                    {"cross_entropy(eye(2), [0, 2])", GPUC_E_RANGE, "2 classes at position 1"},
                    {"cross_entropy(eye(2), [-1, 0])", GPUC_E_RANGE, "at position 0"},
                    {"let w = eye(2); grad(cross_entropy(w, [0, 2]), w)", GPUC_E_RANGE, "label"},
                    {"cross_entropy(eye(2), [0.0, 1.0])", GPUC_E_TYPE, "integers"},
                    {"cross_entropy(eye(2), [0])", GPUC_E_SHAPE, "labels of shape [2], not [1]"},
                    {"cosine(eye(2), ones([3]))", GPUC_E_SHAPE, "[2, 2] and [3]"},
                    {"l2(eye(2), to(ones([2]), \"mock1\"))", GPUC_E_DEVICE, "mock1"});
}
END_TEST

START_TEST(a_row_function_is_one_step)
{
    static const char *const texts[] = {"y = softmax(x)",
                                        "y = softmax(x[0])",
                                        "y = log_softmax(x * 2)",
                                        "y = layer_norm(x[:1])",
                                        "y = layer_norm(x, x[0], x[1])",
                                        "y = softmax(cast(x, f16)) * 2",
                                        "y = l2(x, x[0])"};
    eval("x = randn([8, 50], seed=1)");
    for (size_t i = 0; i < sizeof(texts) / sizeof(*texts); i++)
        ck_assert_msg(growth("kernel_launches", texts[i]) == 1, "%s", texts[i]);
}
END_TEST

START_TEST(a_product_ignores_what_its_buffer_held)
{
    eval("stale = full([64, 64], nan, dtype=f32)");
    eval("stale = 0");
    assert_eval("all(ones([64, 8]) @ ones([8, 64]) == 8)", "true");
}
END_TEST

START_TEST(distances_have_stated_edges)
{
    assert_answers(
        {"cosine([[0, 0], [3, 4], [-6, -8]], [3, 4])", "f64[3]", "[0, 1, -1]"},
        {"cosine(eye(2), zeros([2]))", "f32[2]", "[0, 0]"},
        {"l2(array([[4096, 1]], dtype=f32), array([4096, 1.5], dtype=f32))", "f32[1]", "[0.5]"},
        {"l2(array([[-128]], dtype=i8), array([127], dtype=i8))", "f32[1]", "[255]"},
        {"l2(full([1, 4], 300, dtype=f16), zeros([4], dtype=f16))", "f32[1]", "[600]"},
        {"l2([0, 0], [3, 4]), l2([0, 0], [[3, 4]])", "f64; f64[1]", "5; [5]"},
        {"l2([[0, null], [3, 4]], [[0, 0], [null, 0]])", "f64[2, 2]", "[[null, 5], [null, null]]"},
        {"l2([[1], [2], [3]][[true, false, true]], [0])", "f64[2]", "[1, 3]"},
        {"cosine(zeros([0, 2]), eye(2)), l2(eye(2), zeros([0, 2]))", "f32[2, 0]; f32[0, 2]",
         "[[], []]; []"});
}
END_TEST

enum {
    ROWS = 300,
    WIDTH = 6,
    QUERIES = 21,
    BEST = 40,
};

static int8_t docs[ROWS][WIDTH], queries[QUERIES][WIDTH];

/* So few values make many ties, and keep every sum exact. */
static void put_small_integers(const char *name, int8_t (*rows)[WIDTH], int count)
{
    static uint32_t state = 1;
    for (int i = 0; i < count * WIDTH; i++) {
        state = state * 1664525 + 1013904223;
        rows[i / WIDTH][i % WIDTH] = (int8_t)((int)(state >> 16) % 3 - 1);
    }
    put_array(name, &(gpuc_array){.type = GPUC_I8, 2, {count, WIDTH}, rows});
}

/* Higher is nearer. */
static float nearness(const int8_t *row, const int8_t *query, bool by_cosine)
{
    float dot = 0, row_squares = 0, query_squares = 0;
    for (int k = 0; k < WIDTH; k++) {
        dot += (float)(row[k] * query[k]);
        row_squares += (float)(row[k] * row[k]);
        query_squares += (float)(query[k] * query[k]);
    }
    if (!by_cosine)
        return -sqrtf(row_squares - 2 * dot + query_squares);
    return dot == 0 ? 0 : dot / (sqrtf(row_squares) * sqrtf(query_squares));
}

/* Among the even rows only, as the mask has it. */
static void assert_nearest(const int64_t *found, const int8_t *query, bool by_cosine)
{
    bool taken[ROWS] = {0};
    for (int place = 0; place < BEST; place++) {
        int best = -1;
        for (int row = 0; row < ROWS; row += 2)
            if (!taken[row] && (best < 0 || nearness(docs[row], query, by_cosine) >
                                                nearness(docs[best], query, by_cosine)))
                best = row;
        ck_assert_int_eq(found[place], best);
        taken[best] = true;
    }
}

static void assert_search(const char *type, bool by_cosine, int n_queries)
{
    const char *picked = n_queries == 1 ? "0" : test_format(":%d", n_queries);
    const gpuc_value *found = eval_value(
        test_format("topk(%s(cast(docs, %s), queries[%s]), %d, largest=%s, mask=even).index",
                    by_cosine ? "cosine" : "l2", type, picked, BEST, by_cosine ? "true" : "false"));
    for (int i = 0; i < n_queries; i++)
        assert_nearest((const int64_t *)found->arrays[0].data + (ptrdiff_t)i * BEST, queries[i],
                       by_cosine);
}

START_TEST(search_equals_brute_force_with_its_ties)
{
    static const char *const types[] = {"f32", "f16", "bf16", "i8"};
    static const int batches[] = {1, 3, 11, QUERIES};
    put_small_integers("docs", docs, ROWS);
    put_small_integers("queries", queries, QUERIES);
    eval("even = arange(len(docs)) % 2 == 0");
    for (int i = 0; i < 4 * 4 * 2; i++)
        assert_search(types[i % 4], i / 16, batches[i / 4 % 4]);
}
END_TEST

START_TEST(search_widens_no_copy_of_the_rows)
{
    eval("docs = ones([2000, 256], dtype=i8); q = ones([20, 256])");
    ck_assert_uint_lt(growth("bytes_peak", "a, b = cosine(docs, q[0]), l2(docs, q[:4])"), 100000);
    ck_assert_uint_lt(growth("bytes_peak", "a = cosine(docs, q)"), 300000);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("tensors");
    TCase *rows = session_case(suite, "rows");
    tcase_add_test(rows, row_functions_follow_their_formulas);
    tcase_add_test(rows, row_functions_are_stable);
    tcase_add_test(rows, a_confident_row_keeps_its_digits);
    tcase_add_test(rows, logarithms_of_softmax_have_its_derivatives);
    tcase_add_test(rows, results_stay_in_their_range);
    tcase_add_test(rows, row_functions_skip_nulls_and_filtered_rows);
    tcase_add_test(rows, wrong_arguments_are_refused);
    tcase_add_test(rows, a_row_function_is_one_step);
    tcase_add_test(rows, a_product_ignores_what_its_buffer_held);
    TCase *search = session_case(suite, "search");
    tcase_add_test(search, distances_have_stated_edges);
    tcase_add_test(search, search_equals_brute_force_with_its_ties);
    tcase_add_test(search, search_widens_no_copy_of_the_rows);
    return suite;
}
