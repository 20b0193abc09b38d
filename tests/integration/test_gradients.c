/* grad: every rule against central differences in f64, and what it does where there is no rule. */
#include <math.h>
#include <string.h>

#include "answers.h"

/* Each is an array computed from `w`, an f64[3, 4] of distinct values from 0.25 to 1.75. `c` is
 * another like it, `gaps` has NaN under its nulls, and `odd` has infinities and NaNs. */
static const char *const expressions[] = {
    /* Element-wise. */
    "w + c - 2 * w * w",
    "-w / c + c / w",
    "w ** 2 + w ** 3 + w ** -1 + w ** 0.5 + w ** 0",
    "w ** c + c ** w + w ** w + 2 ** w",
    "(w - 1) ** 3",
    "w % 0.37 + (c + 3) % w + w // 0.37",
    "abs(w - 1) * sign(w - 1)",
    "w * (floor(w) + ceil(w) + trunc(w) + round(w))",
    "sqrt(w) + exp(w) + exp2(w)",
    "log(w) + log2(w) + log10(w) + log1p(w)",
    "sin(w) + cos(w) * tan(w / 2) + tanh(w) + erf(w)",
    "minimum(w, c) * maximum(w, 2 - w)",
    "clip(w, 0.7, 1.3) + clip(c, w - 0.2, w + 0.2)",
    "where(w > 1, w * w, -w) * (w > c)",
    "relu(w - 1) + sigmoid(4 * w - 4) + gelu(w - 1)",
    "where(w > 1, log(w - 1), 0)",
    "copy(w) * w",
    /* Broadcasting and shapes. */
    "w[0] * w + w[:, :1] * c + w[1, 2] * c",
    "broadcast_to(w[:, null, :], [2, 3, 5, 4])",
    "reshape(transpose(w), [2, 6]) * reshape(w, [2, 6])",
    "transpose(reshape(w, [3, 2, 2]), [2, 0, 1])[::-1, :, ::-1]",
    "w[::-2, 1::2] * w[1:, :2]",
    "squeeze(expand_dims(w, 1)) + sum(w[:0])",
    "concatenate([w, c, w * w, w[:, :0]], axis=1)",
    "concatenate([w, w[:1] * 2])",
    "stack([w, c * w], axis=1)",
    "let a, b = chunk(w, 2, axis=1); a * b",
    "convolve2d(w, c[:2, :2]) + convolve2d(c, w[:2, :2])",
    /* Indexing. */
    "w[[2, 0, 2, -1]]",
    "w[0][argsort(w[0])]",
    "w[[0, 1, 1], [3, 2, 2]]",
    "w[:, [1, null, 1]]",
    "w[w > 1] ** 2",
    "cumsum(w[w > 1])",
    "w[c[:, 0] > 0.9] @ transpose(c)",
    "let v = w[[1, 1, 0]]; v[v[:, 0] > 0.5]",
    "let v = w * w; v[1, ::2] = w[0, :2] * 3; v",
    "let v = w * c; v[[0, 2, 0]] = w * w; v",
    "let v = w * c; v[[1, 1]] = w[0, 0]; v",
    "let v = w * w; v[w > 1] = w[0, 0]; v",
    "let v = concatenate([w, w]); v[1] = 0; v",
    "scatter_add(w * w, [2, 2, null], w * c)",
    /* Reductions and scans. */
    "sum(w * w)",
    "sum(w, axis=0) * mean(w * c, axis=0)",
    "var(w, axis=1) + std(w, axis=1, ddof=1)",
    "max(w, axis=0) * min(w)",
    "prod(w, axis=1)",
    "prod(w - w_at_first * (c > 1.2), axis=1)",
    "prod(w, axis=0) * prod(w * gaps) + prod(w[:1], axis=0) * prod(w[:0])",
    "prod(reshape(w, [2, 3, 2]), axis=[0, 2]) * prod(w[w > 1])",
    "cumsum(w, axis=0) * cumsum(w * c, axis=1)",
    /* Products. */
    "w @ transpose(c) @ w",
    "(w @ c[0]) @ w",
    "dot(w[0], w[1])",
    "w[:, :1] @ w[:1]",
    "stack([w, c]) @ transpose(w)",
    /* Nulls and filters. */
    "w * gaps",
    "mean(w * gaps, axis=0) + max(w + gaps, axis=0)",
    "fill_null(w / gaps, 1) * w",
    "(gaps @ transpose(w)) @ w",
    "sum(log((w - 1)[w > 1]))",
    "mean((w * odd)[isfinite(odd)])",
    /* The tensor family. */
    "softmax(w) + softmax(w * 3, axis=0) + softmax(w[0])",
    "log_softmax(w * c)",
    "softmax(w + gaps)",
    "layer_norm(w, w[0], w[1])",
    "layer_norm(w * gaps, eps=0.1)",
    "attention(w, w * c, c + w, mask=w[:, :3], scale=0.7)",
    "attention(stack([w, c]), w[null], w[null], mask=c[:, :3] > 1.2, causal=true)",
    "softmax(w @ transpose(c * w)) @ w",
    "cross_entropy(w, [3, 0, 0])",
    "cross_entropy(w, [1, null, 2]) + cross_entropy(w[0], 2)",
    "cosine(w, c[0]) + cosine(c, w[1])",
    "cosine(w, w[:2] * c[1:])",
    "l2(w, c[0]) + l2(w, w[0] * w[1])",
    "l2(c, concatenate([w, w * w, -w]))",
    "cosine(w, reshape(stack([w, c, w * c, -w, w + c, w - c]), [18, 4]))",
    "rms_norm(w, w[0]) + silu(w - 1)",
    "conv(reshape(w, [1, 2, 2, 3]), reshape(w, [3, 2, 2, 1]), w[0, :3], padding=1)",
    "tanh(conv(reshape(w, [1, 2, 6]), reshape(w, [4, 1, 3]), stride=2, groups=2))",
    "conv(reshape(w, [1, 4, 3]), reshape(w, [4, 1, 3]), padding=2, dilation=2, groups=4)",
    "conv_transpose(reshape(w, [2, 2, 3]), reshape(w, [2, 2, 3]), stride=2, padding=1)",
    "max_pool(w[null, null], 2, 1, 1) + avg_pool(w[null, null], 2, 1, 1, count_padding=false)",
    "pad(w, 2, \"reflect\") * pad(w, [3, 1], value=w[0, 0])",
    "einsum(\"ij,kj,kk->ik\", w, w * c, w[:, :3])",
    "tril(w) * take_along_axis(w, argsort(c))",
    /* Functions, loops and devices. */
    "square(w) * square(transpose(w)[:, 0])",
    "to(square(to(w, \"mock1\")), \"mock0\") * w",
    "let h = c; for t in range(3) { h = tanh(h * w + w[t]) }; h",
    "let s = 0; for i in range(3) { for k in range(i + 1) { s = s + w[i] * w[k] } }; s",
    /* Gradients of gradients. */
    "grad(sum(sin(w) * w[0]), w)",
    "grad(cross_entropy(w @ transpose(w), [0, 2, 1]), w)",
    "grad(sum((w - w_at_first) ** 2 * c), w)",
    "grad(sum(prod(w[[0, 0]], axis=1)), w)",
    /* Its rows have one, two and three zeros. */
    "grad(sum(prod(w - w_at_first * (arange(4) <= arange(3)[:, null]), axis=1)), w)",
};

static void make_inputs(void)
{
    static const double values[] = {NAN, 2, 3, 4, 5, NAN, 7, 8, 9, 1, 2, 3};
    static const uint8_t valid[] = {0xde, 0x0f};
    put_array("gaps", &(gpuc_array){.type = GPUC_F64, 2, {3, 4}, values, valid});
    eval("w = 0.25 + 1.5 * rand([3, 4], seed=1, dtype=f64); w_at_first = w + 0\n"
         "c = 0.25 + 1.5 * rand([3, 4], seed=2, dtype=f64)\n"
         "odd = where(c > 1.3, inf, where(c < 0.7, nan, c)); fn square(x) { x * x }");
}

/* Weighs each element differently, so that no mistake in their order cancels out. */
static void define_loss(const char *expression)
{
    eval(test_format("fn value(w) { %s }\n"
                     "fn loss(w) { let v = value(w); "
                     "sum(v * (1 + rand(shape(v), seed=3, dtype=f64))) }",
                     expression));
}

static const char *const difference_at =
    "let step = reshape(arange(12) == %d, [3, 4]) * 1e-6; (loss(w + step) - loss(w - step)) / 2e-6";

START_TEST(each_gradient_matches_central_differences)
{
    make_inputs();
    for (size_t i = 0; i < sizeof(expressions) / sizeof(*expressions); i++) {
        define_loss(expressions[i]);
        const double *gradient = eval_value("grad(loss(w), w)")->arrays[0].data;
        for (int k = 0; k < 12; k++) {
            double expected = eval_number(test_format(difference_at, k));
            ck_assert_msg(fabs(gradient[k] - expected) <= 1e-6 * (1 + fabs(expected)),
                          "%s: element %d is %.9g, not %.9g", expressions[i], k, gradient[k],
                          expected);
        }
    }
}
END_TEST

START_TEST(kinks_and_ties_have_stated_gradients)
{
    eval("w = [0.0, 2.0, 2.0]; z = zeros([2, 2])");
    assert_answers(
        {"grad(max(w), w)", "f64[3]", "[0, 0.5, 0.5]"},
        {"grad(sum(relu(w) + abs(w)), w)", "f64[3]", "[0, 2, 2]"},
        {"grad(sum(maximum(w, [0.0, 1.0, 3.0])), w)", "f64[3]", "[0.5, 1, 0]"},
        {"grad(prod(w), w), grad(prod(z), z)", "f64[3]; f32[2, 2]", "[4, 0, 0]; [[0, 0], [0, 0]]"},
        {"grad(sum(l2(z, z[0]) + cosine(z, z[0] + 1)), z)", "f32[2, 2]", "[[0, 0], [0, 0]]"});
}
END_TEST

START_TEST(a_product_has_every_derivative_at_zeros_and_extremes)
{
    eval("two = [0.0, 0.0, 3.0]; three = [0.0, 0.0, 0.0, 5.0]; wide = [inf, 2.0]\n"
         "tiny = [2.0 ** -600, 2.0 ** -600]; long = 1.0 + (arange(100001) == 7)");
    assert_answers(
        {"grad(grad(prod(two), two)[0], two)", "f64[3]", "[0, 3, 0]"},
        {"grad(grad(grad(prod(three), three)[2], three)[0], three)", "f64[4]", "[0, 5, 0, 0]"},
        {"grad(prod(wide), wide)", "f64[2]", "[2, inf]"},
        {"all(grad(prod(tiny), tiny) == tiny)", "bool", "true"},
        {"all(grad(prod(long), long) == 2 / long)", "bool", "true"});
}
END_TEST

START_TEST(a_gradient_is_like_its_variable)
{
    eval("w = array([1, 2], dtype=bf16); u = to([[3.0]], \"mock1\"); n = [1.0, null]");
    assert_answers({"grad(sum(cast(w, f64) ** 2), w)", "bf16[2]", "[2, 4]"},
                   {"grad(sum(w[[0, 0]] * w[1]), w)", "bf16[2]", "[4, 2]"},
                   {"grad(sum(w), w, u)", "bf16[2]; f64[1, 1]", "[1, 1]; [[0]]"},
                   {"grad(sum(n * 3), n)", "f64[2]", "[3, null]"},
                   {"grad(u * u, u) + u", "f64[1, 1]", "[[9]]"},
                   {"grad(sum(w * stop_gradient(w)), w)", "bf16[2]", "[1, 2]"},
                   {"let e = zeros([0]); grad(sum(e), e)", "f32[0]", "[]"});
    ck_assert_str_eq(eval_value("grad(sum(w), u)")->device, "mock1");
}
END_TEST

START_TEST(a_variable_is_told_from_what_it_was_made_of)
{
    eval("x = [[1.0, 2.0], [3.0, 4.0]]; rows = concatenate([ones([8]), ones([1])])");
    assert_answers({"let w = zeros([3]); grad(sum(w[1:] * 2), w)", "f32[3]", "[0, 2, 2]"},
                   {"let w = array(3.0); grad(cast(w, f32) * w, w)", "f64", "6"},
                   {"let w = transpose(x + 0); grad(sum(transpose(w)[0]), w)", "f64[2, 2]",
                    "[[1, 0], [1, 0]]"},
                   {"let w = x * x; grad(sum(w * (x * x)), w)", "f64[2, 2]", "[[1, 4], [9, 16]]"},
                   {"let w = x[0]; grad(sum(w * x[0]), w, x)", "f64[2]; f64[2, 2]",
                    "[1, 2]; [[2, 4], [0, 0]]"},
                   {"let w = x[[1, 0], 0]; grad(sum(w[w > 2]), w)", "f64[2]", "[1, 0]"},
                   {"let w = x[x > 2]; grad(sum(w * w) + sum(x), w)", "f64[2]", "[6, 8]"},
                   {"let w = to(x, \"mock0\"); grad(sum(w + x), w)[0]", "f64[2]", "[1, 1]"},
                   {"fn slope(y, w) { grad(y, w) }; let w = x[1] + 0; slope(sum(w * w), w)",
                    "f64[2]", "[6, 8]"},
                   {"grad(sum(concatenate([rows, rows[:1] * 5])), rows)[:2]", "f32[2]", "[6, 1]"});
}
END_TEST

START_TEST(what_has_no_gradient_is_named)
{
    eval("w = [1.5, 2.5]; k = [1, 2]; stored = sum(w)");
    assert_refusals(
        {"grad(w * w, w)", GPUC_E_SHAPE, "must be one number, not f64[2]"},
        {"grad(sum(w * k), k)", GPUC_E_TYPE, "float arrays, not i64[2]"},
        {"let a = 2.0; grad(sum(w * a), a)", GPUC_E_TYPE, "'let w = array(x, dtype=f32)'"},
        {"grad(sum(w), w[0])", GPUC_E_INVALID, "a variable, not an expression"},
        {"grad(sum(k), w)", GPUC_E_TYPE, "must be a float, not i64"},
        {"grad(stored, w)", GPUC_E_INVALID, "stored earlier"},
        {"grad(sum(sort(w)), w)", GPUC_E_UNSUPPORTED, "sort has no gradient"},
        {"grad(sum(topk(w, 1).value), w)", GPUC_E_UNSUPPORTED, "topk has no gradient"},
        {"grad(sum(group_by(k, s=sum(w)).s), w)", GPUC_E_UNSUPPORTED, "group_by"},
        {"grad(argmax(w), w)", GPUC_E_UNSUPPORTED, "argmax has no gradient"},
        {"grad(sum(w * hash(w)), w)", GPUC_E_UNSUPPORTED, "hash has no gradient"},
        {"grad(sum(w * cast(w, i32, safe=false)), w)", GPUC_E_UNSUPPORTED, "a cast to i32 has no"},
        {"grad(sum(linspace(0, w[0], 3)), w)", GPUC_E_UNSUPPORTED, "linspace"});
    assert_eval("grad(w[argmax(w)] * stop_gradient(argmax(w)), w)", "[0, 1]");
}
END_TEST

START_TEST(turns_that_are_not_kept_are_refused_only_if_they_matter)
{
    eval("w = array(2.0); x = array(1.0)");
    assert_fails("let h = x; for i in range(2000) { h = h + w }; grad(h, w)", GPUC_E_UNSUPPORTED,
                 "earlier turns of a loop");
    assert_fails("let h = x; for i in range(3) { h = h * w; grad(h, w) }", GPUC_E_UNSUPPORTED,
                 "earlier turns of a loop");
    assert_fails("let h = x; let v = w + 0\n"
                 "for i in range(3) { grad(h * v, v); v = v + 1; h = v * 3 }",
                 GPUC_E_UNSUPPORTED, "earlier turns of a loop");
    assert_eval("let h = x; for i in range(2000) { h = h + x }; grad(h * w, w)", "2001");
    assert_eval("let h = x; for i in range(3) { h = stop_gradient(h) * w; grad(h, w) }", "1; 2; 4");
    assert_eval("fn slope(y, v) { grad(y, v) }\n"
                "for i in range(3) { let h = x; for t in range(2) { h = h * w }\n"
                "w = w - slope(h, w) / 4 }; w",
                "0.25");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("gradients");
    TCase *gradients = session_case(suite, "gradients");
    tcase_add_test(gradients, each_gradient_matches_central_differences);
    tcase_add_test(gradients, kinks_and_ties_have_stated_gradients);
    tcase_add_test(gradients, a_product_has_every_derivative_at_zeros_and_extremes);
    tcase_add_test(gradients, a_gradient_is_like_its_variable);
    tcase_add_test(gradients, a_variable_is_told_from_what_it_was_made_of);
    tcase_add_test(gradients, what_has_no_gradient_is_named);
    tcase_add_test(gradients, turns_that_are_not_kept_are_refused_only_if_they_matter);
    return suite;
}
