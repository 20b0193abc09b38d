/* grayscale, convolve2d and resize. The convolutions' values are SciPy's, and the resized images'
 * are Pillow's. */
#include "answers.h"

START_TEST(grayscale_rounds_and_saturates)
{
    assert_ok(eval_status(
        "img = array([[[255, 255, 255, 0], [255, 0, 0, 9], [0, 255, 0, 9]]], dtype=u8)"));
    assert_answers(
        {"grayscale(img)", "u8[1, 3]", "[[255, 54, 182]]"},
        {"grayscale(img[..., :3], weights=[2, -1, 0.5])", "u8[1, 3]", "[[255, 255, 0]]"},
        {"grayscale(img[..., :2]), grayscale(img[..., 1])", "u8[1, 3]; u8[1, 3]",
         "[[255, 255, 0]]; [[255, 0, 255]]"},
        {"grayscale(full([1, 1, 3], 65535, dtype=u16))", "u16[1, 1]", "[[65535]]"},
        {"grayscale(ones([1, 1, 3]), weights=array([0.5, 0.25, 0]))", "f32[1, 1]", "[[0.75]]"},
        {"grayscale([[[1, null, 1], [1, 1, 1]]])", "i64[1, 2]", "[[null, 1]]"},
        {"grayscale(zeros([0, 2, 3]))", "f32[0, 2]", "[]"});
    assert_refusals({"grayscale([1, 2, 3])", GPUC_E_SHAPE, "[height, width]"},
                    {"grayscale(zeros([1, 1, 5]))", GPUC_E_SHAPE, "1 to 4 channels"},
                    {"grayscale(img, weights=[1, 2])", GPUC_E_SHAPE, "three numbers"});
}
END_TEST

START_TEST(convolve2d_matches_scipy)
{
    assert_ok(eval_status("a = array([[1, 2, 3], [4, 5, 6]]); k = array([[1, 10], [100, 1000]])"));
    assert_answers(
        {"convolve2d(a, k)", "i64[3, 4]",
         "[[1, 12, 23, 30], [104, 1245, 2356, 3060], [400, 4500, 5600, 6000]]"},
        {"convolve2d(a, k, mode=\"same\")", "i64[2, 3]", "[[1, 12, 23], [104, 1245, 2356]]"},
        {"convolve2d(a, k, \"valid\"), convolve2d(k, a, \"valid\")", "i64[1, 2]; i64[1, 2]",
         "[[1245, 2356]]; [[1245, 2356]]"},
        {"convolve2d(a[:1], k[:1], fillvalue=7)", "i64[1, 4]", "[[71, 12, 23, 37]]"},
        {"convolve2d(a[:1], k[:1], boundary=\"wrap\")", "i64[1, 4]", "[[31, 12, 23, 31]]"},
        {"convolve2d(a[:1], k[:1], boundary=\"symm\")", "i64[1, 4]", "[[11, 12, 23, 33]]"},
        {"convolve2d([[[1, 2], [3, 4]]], [[0.5, 1]], \"valid\")", "f64[1, 1, 2]", "[[[2.5, 4]]]"},
        {"convolve2d(eye(6, 7), reshape(arange(36), [6, 6]) ** 2, \"valid\")", "f64[1, 2]",
         "[[2695, 1615]]"},
        {"convolve2d([[1, null, 1, 1]], [[1, 1]])", "i64[1, 5]", "[[1, null, null, 2, 1]]"});
    assert_refusals({"convolve2d(a, [1])", GPUC_E_SHAPE, "two axes"},
                    {"convolve2d(a, k[:0])", GPUC_E_SHAPE, "kernel is empty"},
                    {"convolve2d(a, transpose(a), \"valid\")", GPUC_E_SHAPE, "at least as large"},
                    {"convolve2d(a, k, mode=\"half\")", GPUC_E_INVALID, "\"same\""},
                    {"convolve2d(a, k, fillvalue=0.5)", GPUC_E_VALUE, "fillvalue"});
}
END_TEST

START_TEST(resize_matches_pillow)
{
    assert_ok(eval_status("row = array([[0, 70, 140, 255]], dtype=u8)"));
    assert_answers({"resize(row[:, :2], 1, 4)", "u8[1, 4]", "[[0, 18, 53, 70]]"},
                   {"resize(row, [2, 2])", "u8[2, 2]", "[[50, 179], [50, 179]]"},
                   {"resize(transpose(cast(row, i32)), 2, 1)", "i32[2, 1]", "[[50], [179]]"},
                   {"resize([[[0.0, 8.0], [4.0, 0.0]]], 1, 4)", "f64[1, 4, 2]",
                    "[[[0, 8], [1, 6], [3, 2], [4, 0]]]"},
                   {"resize([[4.0, nan]], 1, 4)", "f64[1, 4]", "[[4, nan, nan, nan]]"},
                   {"resize([[4, null]], 1, 4)", "i64[1, 4]", "[[4, null, null, null]]"},
                   {"resize(row, 1, 2, method=\"nearest\")", "u8[1, 2]", "[[70, 255]]"},
                   {"resize([[\"a\", \"b\"]], 1, 4, method=\"nearest\")", "str[1, 4]",
                    "[[\"a\", \"a\", \"b\", \"b\"]]"});
    assert_refusals({"resize(row, 0, 1)", GPUC_E_SHAPE, "height must be from 1"},
                    {"resize(row[:0], 1, 1)", GPUC_E_SHAPE, "height of"},
                    {"resize(row, 2)", GPUC_E_INVALID, "a height and a width"},
                    {"resize(row, 1, 1, method=\"cubic\")", GPUC_E_INVALID, "\"nearest\""});
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("image");
    TCase *tcase = session_case(suite, "image");
    tcase_add_test(tcase, grayscale_rounds_and_saturates);
    tcase_add_test(tcase, convolve2d_matches_scipy);
    tcase_add_test(tcase, resize_matches_pillow);
    return suite;
}
