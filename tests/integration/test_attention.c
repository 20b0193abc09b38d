/* The built-in attention, and the plain products in which it is recognized. References are in f64,
 * which is never fused. */
#include "answers.h"

static void make_inputs(void)
{
    eval("q = randn([2, 4, 5, 8], seed=1); k = randn([2, 4, 7, 8], seed=2)\n"
         "v = randn([2, 4, 7, 3], seed=3); bias = randn([2, 1, 1, 7], seed=4)\n"
         "seen = rand([5, 7], seed=5) < 0.7 or arange(7) == 0\n"
         "fn t(x) { transpose(x, [0, 1, 3, 2]) }\n"
         "fn plain(q, k, v, bias, scale) {\n"
         "    softmax(cast(q, f64) @ t(cast(k, f64)) * scale + bias) @ cast(v, f64)\n"
         "}");
}

static void assert_close(const char *text, const char *expected, double tolerance)
{
    ck_assert_msg(eval_number(test_format("count(isnan(%s), where=isnan(%s))", text, text)) == 0,
                  "%s has NaN", text);
    double error = eval_number(test_format("max(abs((%s) - (%s)))", text, expected));
    ck_assert_msg(error < tolerance, "%s is off by %g", text, error);
}

static uint64_t launches_of(const char *text)
{
    uint64_t before = counter("kernel_launches");
    eval(test_format("result = %s", text));
    return counter("kernel_launches") - before;
}

START_TEST(attention_follows_its_formula)
{
    static const char *const pairs[][2] = {
        {"q, k, v", "q, k, v, 0, 8 ** -0.5"},
        {"q, k, v, mask=bias, scale=2", "q, k, v, bias, 2"},
        {"q, k, v, scale=-1", "q, k, v, 0, -1"},
        {"q, k, v, mask=seen, scale=1", "q, k, v, where(seen, 0, -inf), 1"},
        {"q, k, v, mask=bias, causal=true, scale=1",
         "q, k, v, where(arange(7) <= arange(5)[:, null], bias, -inf), 1"},
        {"q, k[:, :2], v[:, :2], mask=q[:, :, :, :7], scale=1",
         "q, k[:, [0, 0, 1, 1]], v[:, [0, 0, 1, 1]], q[:, :, :, :7], 1"},
        {"q, k[0, 0], v[:1], scale=1", "q, k[:1, :1], v[:1], 0, 1"},
        {"q[:, :, :1], k, v, scale=1", "q[:, :, :1], k, v, 0, 1"},
        {"t(k), t(v)[:, :, ::-1], t(v)[:, :, :, ::2], scale=1",
         "t(k), t(v)[:, :, ::-1], t(v)[:, :, :, ::2], 0, 1"},
        {"transpose(q, [0, 2, 1, 3]), k[0, 0], v[0, 0], scale=1",
         "transpose(q, [0, 2, 1, 3]), k[:1, :1], v[:1, :1], 0, 1"},
    };
    make_inputs();
    for (int in_f64 = 0; in_f64 < 2; in_f64++) {
        for (size_t i = 0; i < sizeof(pairs) / sizeof(*pairs); i++)
            assert_close(test_format("attention(%s)", pairs[i][0]),
                         test_format("plain(%s)", pairs[i][1]), 1e-5);
        eval("q = cast(q, f64)");
    }
}
END_TEST

START_TEST(a_query_that_sees_no_key_gives_zeros)
{
    eval("x = ones([2, 2], dtype=f32); m = [[false, false], [true, false]]");
    assert_answers({"attention(x, x, x, mask=m)", "f32[2, 2]", "[[0, 0], [1, 1]]"},
                   {"attention(x, x, cast(x, f64), mask=m)", "f64[2, 2]", "[[0, 0], [1, 1]]"},
                   {"attention(x, x[:0], x[:0])", "f32[2, 2]", "[[0, 0], [0, 0]]"},
                   {"attention(x[:0], x, x)", "f32[0, 2]", "[]"},
                   {"attention(x * nan, x, x)[0]", "f32[2]", "[nan, nan]"},
                   {"grad(sum(attention(x, x, x, mask=m)), x)", "f32[2, 2]", "[[1, 1], [0, 0]]"},
                   {"softmax(where(m, x @ x, -inf)) @ x", "f32[2, 2]", "[[nan, nan], [1, 1]]"},
                   {"let p = softmax(where(m, x @ x, -inf)); where(isnan(p), 0, p) @ x",
                    "f32[2, 2]", "[[0, 0], [1, 1]]"},
                   {"softmax(where(m, x @ eye(2, dtype=f32) * 3, -1e4)) @ eye(2, dtype=f32)",
                    "f32[2, 2]", "[[0.5, 0.5], [1, 0]]"});
}
END_TEST

START_TEST(wrong_arguments_are_refused)
{
    make_inputs();
    assert_refusals({"attention(q, v, v)", GPUC_E_SHAPE, "not [2, 4, 5, 8], [2, 4, 7, 3]"},
                    {"attention(q, k, q)", GPUC_E_SHAPE, "v [..., s, e]"},
                    {"attention(q[0, 0, 0], k, v)", GPUC_E_SHAPE, "not [8]"},
                    {"attention(q, k[:, :3], v[:, :3])", GPUC_E_SHAPE, "4 heads"},
                    {"attention(q, k, v, mask=ones([5, 5]))", GPUC_E_SHAPE, "to [2, 4, 5, 7]"},
                    {"attention(q, k, v, mask=arange(7))", GPUC_E_TYPE, "bool or a float"},
                    {"attention(eye(2), eye(2), [[1, null], [0, 1]])", GPUC_E_TYPE, "no nulls"},
                    {"attention([[\"a\"]], [[\"a\"]], [[\"a\"]])", GPUC_E_TYPE, "str"});
}
END_TEST

static const struct {
    const char *text, *reference;
    uint64_t launches;
} spellings[] = {
    {"softmax(q @ t(k)) @ v", "0, 1", 1},
    {"softmax(q @ t(k) * 0.5 + bias) @ v", "bias, 0.5", 1},
    {"softmax(bias + (q * 0.5) @ (2 * t(k / 4)) / sqrt(4)) @ v", "bias, 0.125", 1},
    {"softmax((q @ t(k) + bias) * 0.5) @ v", "bias * 0.5, 0.5", 2},
    {"softmax(where(seen, q @ t(k), -inf) + bias) @ v", "where(seen, bias, -inf), 1", 2},
    {"softmax(where(not seen, -1e9, q @ t(k))) @ v", "where(seen, 0, -inf), 1", 2},
    {"cast(softmax(cast(q @ t(k), f64)), f32) @ v", "0, 1", 1},
    {"from_sums(q @ t(k)) @ v", "0, 1", 1},
    {"reshape(flat(softmax(reshape(flat(q) @ flat(t(k)), [2, 4, 5, 7]) + bias)) @ flat(v), "
     "[2, 4, 5, 3])",
     "bias, 1", 2},
};

START_TEST(plain_products_become_one_step)
{
    make_inputs();
    eval("fn flat(x) { reshape(x, [8, shape(x)[2], shape(x)[3]]) }\n"
         "fn from_sums(s) {\n"
         "    let e = exp(s - max(s, axis=-1, keepdims=true)); e / sum(e, axis=-1, keepdims=true)\n"
         "}");
    for (size_t i = 0; i < sizeof(spellings) / sizeof(*spellings); i++) {
        const char *text = spellings[i].text;
        ck_assert_msg(launches_of(text) == spellings[i].launches, "%s", text);
        assert_close("result", test_format("plain(q, k, v, %s)", spellings[i].reference), 1e-5);
    }
}
END_TEST

START_TEST(what_only_resembles_attention_keeps_its_meaning)
{
    static const char *const texts[] = {
        "softmax(x @ x, axis=0) @ x",
        "transpose(softmax(x @ x)) @ x",
        "softmax(x @ x * -2) @ x",
        "softmax(2 / (x @ x + 50)) @ x",
        "softmax(where(x > 0, x @ x, -1)) @ x",
        "softmax(x @ x + x @ transpose(x)) @ x",
        "softmax((x @ x) * x) @ x",
        "softmax(transpose(x @ x)) @ x",
        "powers(x @ x) / sum(powers(x @ x), axis=1) @ x",
        "powers(x @ x) / sum(powers(x @ x * 2), axis=1, keepdims=true) @ x",
    };
    eval("given = randn([6, 6], seed=1)\n"
         "fn powers(s) { exp(s - max(s, axis=1, keepdims=true)) }");
    for (size_t i = 0; i < sizeof(texts) / sizeof(*texts); i++) {
        eval(test_format("fn f(x) { %s }", texts[i]));
        assert_close("f(given)", "f(cast(given, f64))", 1e-4);
    }
}
END_TEST

START_TEST(heads_are_cut_and_joined_without_copies)
{
    eval("x = cast(randn([12, 8], seed=1), f16); w = cast(randn([8, 24], seed=2) / 4, f16)\n"
         "mask = [[1, 1, 1, 1, 0, 0], [1, 1, 1, 1, 1, 1]]\n"
         "fn layer(x, bias) {\n"
         "    let qkv = transpose(reshape(x @ w + 1, [2, 6, 3, 2, 4]), [2, 0, 3, 1, 4])\n"
         "    let p = softmax(qkv[0] @ transpose(qkv[1], [0, 1, 3, 2]) * 0.5 + bias)\n"
         "    reshape(transpose(p @ qkv[2], [0, 2, 1, 3]), [12, 8]) @ w[:, :8]\n"
         "}\n"
         "fn model(x, type) {\n"
         "    let bias = (1 - cast(broadcast_to(mask[:, null, null], [2, 1, 6, 6]), type)) * -1e4\n"
         "    layer(layer(cast(x, type), bias), bias)\n"
         "}");
    ck_assert_uint_eq(launches_of("model(x, f16)"), 7);
    assert_close("result", "model(x, f64)", 0.02);
}
END_TEST

START_TEST(a_padding_mask_is_stored_once_for_each_key)
{
    eval("x = randn([300, 2], seed=1); kept = arange(300) < 200\n"
         "fn layer(x, seen) { softmax(x @ transpose(x) + where(seen, 0, cast(-inf, f32))) @ x }\n"
         "fn model(x, least) {\n"
         "    let seen = arange(300)[:, null] + least >= 0 and kept\n"
         "    layer(layer(x, seen), seen)\n"
         "}");
    uint64_t before = counter("bytes_peak");
    ck_assert_uint_eq(launches_of("model(x, 0)"), 3);
    ck_assert_uint_lt(counter("bytes_peak") - before, 300 * 300);
    assert_close("result", "model(cast(x, f64), 0)", 1e-4);
    assert_eval("sum(isnan(layer(x, arange(300)[:, null] + -2 >= 0 and kept)))", "4");
}
END_TEST

START_TEST(a_replay_uses_its_own_scale)
{
    make_inputs();
    for (int scale = 1; scale <= 5; scale++) {
        eval(test_format("scale = %d", scale));
        assert_close("softmax(q @ t(k) * scale) @ v", "plain(q, k, v, 0, scale)", 1e-4);
    }
}
END_TEST

START_TEST(bytes_multiply_into_a_wider_type)
{
    eval("a = full([2, 300], -128, dtype=i8); b = full([300, 2], 255, dtype=u8)");
    assert_answers({"matmul(a, b, dtype=i32)[0]", "i32[2]", "[-9792000, -9792000]"},
                   {"dot(a[0], a[1], dtype=i32)", "i32", "4915200"});
    assert_refusals({"matmul(a, b, dtype=i8)", GPUC_E_TYPE, "i8 does not hold operands of i16"},
                    {"matmul(a, b, dtype=str)", GPUC_E_TYPE, "str"});
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("attention");
    TCase *built_in = session_case(suite, "built-in");
    tcase_add_test(built_in, attention_follows_its_formula);
    tcase_add_test(built_in, a_query_that_sees_no_key_gives_zeros);
    tcase_add_test(built_in, wrong_arguments_are_refused);
    TCase *products = session_case(suite, "products");
    tcase_add_test(products, plain_products_become_one_step);
    tcase_add_test(products, what_only_resembles_attention_keeps_its_meaning);
    tcase_add_test(products, heads_are_cut_and_joined_without_copies);
    tcase_add_test(products, a_padding_mask_is_stored_once_for_each_key);
    tcase_add_test(products, a_replay_uses_its_own_scale);
    tcase_add_test(products, bytes_multiply_into_a_wider_type);
    return suite;
}
