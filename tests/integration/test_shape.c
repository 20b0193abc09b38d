/* Sizes, views, copies, and joining and splitting arrays. */
#include "answers.h"

START_TEST(sizes_are_plain_numbers)
{
    assert_answers({"shape(zeros([2, 0, 3]))", "i64[3]", "[2, 0, 3]"},
                   {"ones(1) * shape(zeros([2, 3]))[-1]", "f32[1]", "[3]"},
                   {"zeros(shape(zeros([4, 2]))[1:])", "f32[2]", "[0, 0]"},
                   {"ones(1, dtype=u8) * len(zeros([5, 2]))", "u8[1]", "[5]"},
                   {"len([[1, 2], [3, 4], [5, 6]])", "i64", "3"},
                   {"let x = arange(9); len(x[x > 6]), shape(x[x > 8])", "i64; i64[1]", "2; [0]"});
    assert_refusals({"len(3)", GPUC_E_TYPE, "len takes"},
                    {"len(sum([1]))", GPUC_E_TYPE, "len takes"});
}
END_TEST

START_TEST(views_move_nulls_with_their_values)
{
    assert_answers(
        {"reshape([1, null, 3, 4], [-1, 2])", "i64[2, 2]", "[[1, null], [3, 4]]"},
        {"reshape(transpose([[1, 2], [null, 4]]), -1)", "i64[4]", "[1, null, 2, 4]"},
        {"reshape([7], [])", "i64", "7"}, {"reshape(zeros([0, 4]), [-1, 2])", "f32[0, 2]", "[]"},
        {"let x = arange(6); reshape(x[x > 1], [2, 2])", "i64[2, 2]", "[[2, 3], [4, 5]]"},
        {"transpose([[\"a\", null]])", "str[2, 1]", "[[\"a\"], [null]]"},
        {"transpose(reshape(arange(6), [1, 2, 3]), axes=[-1, 0, 1])", "i64[3, 1, 2]",
         "[[[0, 3]], [[1, 4]], [[2, 5]]]"},
        {"broadcast_to([1, null], [2, 2])", "i64[2, 2]", "[[1, null], [1, null]]"},
        {"squeeze([[[1], [2]]])", "i64[2]", "[1, 2]"},
        {"squeeze([[[1], [2]]], axis=-1)", "i64[1, 2]", "[[1, 2]]"},
        {"expand_dims([1, 2], [0, -1])", "i64[1, 2, 1]", "[[[1], [2]]]"},
        {"copy(date([1, null, 3])[::-1])", "date[3]", "[3, null, 1]"});
}
END_TEST

START_TEST(impossible_views_are_refused)
{
    assert_refusals(
        {"reshape(arange(6), [4, -1])", GPUC_E_SHAPE, "to [4, -1]"},
        {"reshape(arange(6), [5])", GPUC_E_SHAPE, "has 6 elements"},
        {"reshape(arange(6), [-1, -1])", GPUC_E_SHAPE, "only one"},
        {"reshape(zeros(0), [0, -1])", GPUC_E_SHAPE, "cannot reshape"},
        {"reshape(arange(4), [2, 2, 5, 5581, 8681, 49477, 384773])", GPUC_E_SHAPE, "elements"},
        {"transpose(eye(2), [0, 0])", GPUC_E_INVALID, "axis 0 twice"},
        {"transpose(eye(2), [0])", GPUC_E_SHAPE, "each of the 2 axes"},
        {"broadcast_to([1, 2], [3])", GPUC_E_SHAPE, "broadcast"},
        {"squeeze(eye(2), 1)", GPUC_E_SHAPE, "axis 1"},
        {"expand_dims(zeros([1, 1, 1, 1, 1, 1, 1, 1]), 0)", GPUC_E_SHAPE, "at most 8"});
}
END_TEST

START_TEST(arrays_join_in_their_common_type)
{
    assert_answers(
        {"concatenate([ones(1, dtype=u8), array([-2, null], dtype=i8)])", "i16[3]",
         "[1, -2, null]"},
        {"concatenate([[[1], [2]], [[3, 4], [5, 6]]], axis=-1)", "i64[2, 3]",
         "[[1, 3, 4], [2, 5, 6]]"},
        {"concatenate([eye(2), ones(1)], axis=null)", "f32[5]", "[1, 0, 0, 1, 1]"},
        {"concatenate([zeros(0), ones(1), zeros(0)])", "f32[1]", "[1]"},
        {"concatenate([[\"b\"], [\"c\", null, \"a\"]])", "str[4]", "[\"b\", \"c\", null, \"a\"]"},
        {"let x = arange(4); concatenate([x[x > 1], x[x < 1]])", "i64[3]", "[2, 3, 0]"},
        {"stack([[1, 2], [3, null]], axis=1)", "i64[2, 2]", "[[1, 3], [2, null]]"},
        {"stack([sum(ones(2)), 5])", "f32[2]", "[2, 5]"});
    assert_refusals({"concatenate([eye(2), eye(3)])", GPUC_E_SHAPE, "[2, 2] and [3, 3]"},
                    {"concatenate([eye(2), ones(2)])", GPUC_E_SHAPE, "[2, 2] and [2]"},
                    {"concatenate([1, 2])", GPUC_E_SHAPE, "use stack"},
                    {"concatenate([])", GPUC_E_INVALID, "at least one"},
                    {"concatenate(eye(2))", GPUC_E_TYPE, "takes a list"},
                    {"stack([ones(1), ones(2)])", GPUC_E_SHAPE, "shapes differ"});
}
END_TEST

START_TEST(appending_leaves_earlier_values_alone)
{
    assert_ok(eval_status("a = arange(16); a = concatenate([a, [16]])"));
    assert_ok(eval_status("a = concatenate([a, [17]])"));
    assert_ok(eval_status("b = concatenate([a, [100]])"));
    assert_ok(eval_status("c = concatenate([a, [200]])"));
    assert_eval("a[-2:], b[-2:], c[-2:]", "[16, 17]; [17, 100]; [17, 200]");
}
END_TEST

START_TEST(chunk_splits_as_array_split)
{
    assert_answers(
        {"chunk(arange(5), 3)", "i64[2]; i64[2]; i64[1]", "[0, 1]; [2, 3]; [4]"},
        {"chunk([7], 2)", "i64[1]; i64[0]", "[7]; []"},
        {"chunk(arange(4), [1, -1])", "i64[1]; i64[2]; i64[1]", "[0]; [1, 2]; [3]"},
        {"let a, b = chunk([[1, 2], [3, null]], 2, axis=1); b", "i64[2, 1]", "[[2], [null]]"},
        {"chunk(arange(4), 2)[-1]", "i64[2]", "[2, 3]"},
        {"concatenate(chunk(arange(3), 1))", "i64[3]", "[0, 1, 2]"},
        {"concatenate(chunk(arange(5), 3)[::-1])", "i64[5]", "[4, 2, 3, 0, 1]"});
    assert_refusals({"chunk([1], 0)", GPUC_E_INVALID, "from 1"},
                    {"chunk([1], 1 << 40)", GPUC_E_LIMIT, "from 1"});
}
END_TEST

START_TEST(to_copies_between_devices)
{
    assert_ok(eval_status("a = array([[1, null], [3, 4]])"));
    const gpuc_value *copy = eval_value("to(transpose(a), \"mock1\")");
    ck_assert_str_eq(copy->device, "mock1");
    ck_assert_str_eq(value_text(copy), "[[1, 3], [null, 4]]");
    ck_assert_str_eq(eval_value("count(to(ones(2), \"mock1\"))")->device, "mock1");
    assert_refusals({"to(a, \"mock7\")", GPUC_E_NOT_FOUND, "mock7"},
                    {"concatenate([a, to(a, \"mock1\")])", GPUC_E_DEVICE, "mock1"},
                    {"a[to([0], \"mock1\")]", GPUC_E_DEVICE, "mock1"});
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("shape");
    TCase *tcase = session_case(suite, "shape");
    tcase_add_test(tcase, sizes_are_plain_numbers);
    tcase_add_test(tcase, views_move_nulls_with_their_values);
    tcase_add_test(tcase, impossible_views_are_refused);
    tcase_add_test(tcase, arrays_join_in_their_common_type);
    tcase_add_test(tcase, appending_leaves_earlier_values_alone);
    tcase_add_test(tcase, chunk_splits_as_array_split);
    tcase_add_test(tcase, to_copies_between_devices);
    return suite;
}
