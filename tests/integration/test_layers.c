/* Convolutions, pools, pad and einsum: their edges and refusals. Python's tests compare their
 * values with NumPy's. */
#include "answers.h"

#define ROW "[[[1, 2, 3, 4, 5]]]"

START_TEST(padding_follows_its_rule)
{
    assert_answers(
        {"conv(" ROW ", [[[1, 10]]], padding=\"same\")", "i64[1, 1, 5]", "[[[21, 32, 43, 54, 5]]]"},
        {"conv(" ROW ", [[[1, 10]]], stride=2, padding=\"same_lower\")", "i64[1, 1, 3]",
         "[[[10, 32, 54]]]"},
        {"conv_transpose([[[1, 2]]], [[[1, 10, 100]]], stride=2, padding=\"same\")", "i64[1, 1, 4]",
         "[[[1, 10, 102, 20]]]"},
        {"conv_transpose([[[1, 2]]], [[[3]]], padding=[-1, 0])", "i64[1, 1, 3]", "[[[0, 3, 6]]]"},
        {"max_pool(" ROW ", 2, ceil_mode=true)", "i64[1, 1, 3]", "[[[2, 4, 5]]]"},
        {"max_pool(-" ROW ", 2, padding=1, ceil_mode=true)", "i64[1, 1, 3]", "[[[-1, -2, -4]]]"},
        {"avg_pool(" ROW ", 2, ceil_mode=true)", "f64[1, 1, 3]", "[[[1.5, 3.5, 5]]]"},
        {"avg_pool(" ROW ", 4, 2, [0, 2], ceil_mode=true)", "f64[1, 1, 3]",
         "[[[2.5, 3, 1.6666666666666667]]]"},
        {"max_pool([[[1.0, nan, 3.0, 4.0]]], 2)", "f64[1, 1, 2]", "[[[nan, 4]]]"});
}
END_TEST

START_TEST(empty_arrays_give_empty_or_zero)
{
    assert_answers(
        {"conv(zeros([0, 2, 4]), ones([3, 2, 2]), padding=1)", "f32[0, 3, 5]", "[]"},
        {"conv(zeros([1, 0, 2]), ones([1, 0, 2]), 7)", "f32[1, 1, 1]", "[[[7]]]"},
        {"conv(zeros([1, 1, 0]), ones([1, 1, 2]), padding=1)", "f32[1, 1, 1]", "[[[0]]]"},
        {"pad(zeros([0]), 1, value=2)", "f32[2]", "[2, 2]"});
}
END_TEST

START_TEST(pad_crops_and_carries_nulls)
{
    assert_answers({"pad([1, 2, 3, 4], [-1, 2], \"wrap\")", "i64[5]", "[2, 3, 4, 2, 3]"},
                   {"pad([[1, null]], [1, 1], value=9, axes=-1)", "i64[1, 4]", "[[9, 1, null, 9]]"},
                   {"pad([[1]], array([[0, 1], [1, 0]]), value=null)", "i64[2, 2]",
                    "[[null, 1], [null, null]]"},
                   {"pad([\"a\", \"b\"], 1, \"edge\")", "str[4]", "[\"a\", \"a\", \"b\", \"b\"]"},
                   {"tril([[null, null], [3, 4]])", "i64[2, 2]", "[[null, 0], [3, 4]]"},
                   {"take_along_axis([[1, 2]], [[null, -1]])", "i64[1, 2]", "[[null, 2]]"});
}
END_TEST

START_TEST(rms_norm_and_silu_follow_their_formulas)
{
    assert_answers(
        {"rms_norm([[1, -7], [0, 0]], [4, 8], eps=39)", "f64[2, 2]", "[[0.5, -7], [0, 0]]"},
        {"rms_norm(full([2], 300, dtype=f16))", "f16[2]", "[1, 1]"},
        {"silu([-inf, 0, 800, inf]) + 0", "f64[4]", "[0, 0, 800, inf]"},
        {"abs(silu(2.0) - 2 / (1 + exp(-2.0))) < 1e-15", "bool", "true"});
}
END_TEST

START_TEST(wrong_arguments_are_refused)
{
    eval("x = ones([1, 4, 5, 5]); w = ones([6, 4, 3, 3])");
    assert_refusals(
        {"conv(x[0, 0], w)", GPUC_E_SHAPE, "1 to 3 more axes, not [5, 5]"},
        {"conv(x, w[0])", GPUC_E_SHAPE, "as many axes"},
        {"conv(x, w, groups=2)", GPUC_E_SHAPE, "is for 8 channels"},
        {"conv(x, w, groups=4)", GPUC_E_SHAPE, "4 groups"},
        {"conv(x, w, ones([4]))", GPUC_E_SHAPE, "shape [6], not [4]"},
        {"conv(x, w, stride=0)", GPUC_E_INVALID, "conv's stride must be from 1"},
        {"conv(x, w, padding=[1, 2, 3])", GPUC_E_SHAPE, "conv's padding"},
        {"conv(x, w, dilation=3)", GPUC_E_SHAPE, "spans 7 along axis 2, which has 5"},
        {"conv(x, w, padding=2147483647)", GPUC_E_SHAPE, "too large"},
        {"conv(x > 0, w > 0)", GPUC_E_TYPE, "bool"},
        {"conv([[[1, null]]], [[[1]]])", GPUC_E_TYPE, "fill_null"},
        {"conv_transpose(x, w)", GPUC_E_SHAPE, "is for 6 channels"},
        {"conv_transpose(x, w[:4], padding=4)", GPUC_E_SHAPE, "nothing along axis 2"},
        {"max_pool(x, [2, 2, 2])", GPUC_E_SHAPE, "max_pool's size"},
        {"pad(x, [[1, 1], [1, 1]])", GPUC_E_SHAPE, "each of 4 axes"},
        {"pad([1, 2], [-2, -1])", GPUC_E_SHAPE, "cannot remove 3"},
        {"pad(zeros([0]), 1, \"edge\")", GPUC_E_SHAPE, "no elements"},
        {"tril([1, 2])", GPUC_E_SHAPE, "matrices"},
        {"take_along_axis(eye(2), [[0], [2]])", GPUC_E_RANGE, "out of range"},
        {"take_along_axis(eye(2), [0, 1])", GPUC_E_SHAPE, "must match [2, 2]"},
        {"einsum(\"ij,jk\", eye(2), eye(3))", GPUC_E_SHAPE, "\"j\" has the sizes 2 and 3"},
        {"einsum(\"ij,jk\", eye(2))", GPUC_E_INVALID, "a term for each"},
        {"einsum(\"i\", eye(2))", GPUC_E_SHAPE, "1 axes of operand 1"},
        {"einsum(\"ij->k\", eye(2))", GPUC_E_INVALID, "\"k\""},
        {"einsum(\"i?\", eye(2))", GPUC_E_INVALID, "letters"});
}
END_TEST

/* One step brings the input's channels last, and one takes the mean. */
START_TEST(a_layer_is_one_step)
{
    eval("x = ones([2, 4, 6, 6]); w = ones([4, 3, 3, 4]); b = ones([4]); s = ones([4, 1, 1])\n"
         "fn layer(x) { conv(x, transpose(w, [0, 3, 1, 2]), b, padding=1) }");
    uint64_t before = counter("kernel_launches");
    eval("let h = max_pool(relu(layer(x) * s), 3, 2, 1)\n"
         "y = mean(layer(relu(layer(silu(layer(h))) + h)))");
    ck_assert_uint_eq(counter("kernel_launches") - before, 1 + 4 + 1 + 1);
}
END_TEST

START_TEST(a_layers_result_is_an_ordinary_array)
{
    eval("x = reshape(arange(6), [1, 2, 3]); fn same(x) { conv(x, eye(2, dtype=i64)[..., null]) }");
    assert_answers(
        {"let y = same(x) + 1; y[0, 1, 0] = 9; y", "i64[1, 2, 3]", "[[[1, 2, 3], [9, 5, 6]]]"},
        {"where(same(x) > 3, null, x)", "i64[1, 2, 3]", "[[[0, 1, 2], [3, null, null]]]"},
        {"same(x)[same(x) % 2 == 1]", "i64[3]", "[1, 3, 5]"},
        {"let y = x; for i in range(3) { y = same(y) * 2 }; y[0, :, 1]", "i64[2]", "[8, 32]"});
    assert_refusals({"1 // (same(x) - 1)", GPUC_E_VALUE, "[0, 0, 1]"});
}
END_TEST

START_TEST(a_users_name_hides_a_layer)
{
    eval("fn conv(x) { x + 1 }; pad = 5; fn sigmoid(x) { 9 }");
    assert_eval("conv(pad), silu(0.0), pad([1], 1)", "6; 0; [0, 1, 0]");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("layers");
    TCase *layers = session_case(suite, "layers");
    tcase_add_test(layers, padding_follows_its_rule);
    tcase_add_test(layers, empty_arrays_give_empty_or_zero);
    tcase_add_test(layers, pad_crops_and_carries_nulls);
    tcase_add_test(layers, rms_norm_and_silu_follow_their_formulas);
    tcase_add_test(layers, wrong_arguments_are_refused);
    tcase_add_test(layers, a_layer_is_one_step);
    tcase_add_test(layers, a_layers_result_is_an_ordinary_array);
    tcase_add_test(layers, a_users_name_hides_a_layer);
    return suite;
}
