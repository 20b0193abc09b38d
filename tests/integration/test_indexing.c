/* Reading and assigning x[...], for arrays and tables. */
#include "answers.h"

static void put_arrays(void)
{
    assert_ok(eval_status("v = arange(5) * 10; m = reshape(arange(6), [2, 3]);"
                          "c = reshape(arange(24), [2, 3, 4])"));
}

static void put_table(void)
{
    const gpuc_array columns[] = {
        {"id", GPUC_I32, 1, {3}, (const int32_t[]){1, 2, 3}},
        {"fare ($)", GPUC_F64, 1, {3}, (const double[]){0.5, 0, 2.5}, (const uint8_t[]){5}},
    };
    assert_ok(
        gpuc_put(session.conn, "t", &(gpuc_value){GPUC_TABLE, 2, columns}, NULL, &session.err));
}

START_TEST(integers_and_slices_pick_as_in_numpy)
{
    put_arrays();
    assert_answers({"v[-1]", "i64", "40"}, {"v[::-2]", "i64[3]", "[40, 20, 0]"},
                   {"v[-99:99:3]", "i64[2]", "[0, 30]"}, {"v[3:1]", "i64[0]", "[]"},
                   {"v[3:-99:-1]", "i64[4]", "[30, 20, 10, 0]"},
                   {"v[1:18446744073709551615:9223372036854775807]", "i64[1]", "[10]"},
                   {"v[null:argmax(v) - 2]", "i64[2]", "[0, 10]"},
                   {"m[..., 1]", "i64[2]", "[1, 4]"},
                   {"m[1, null, ::-1]", "i64[1, 3]", "[[5, 4, 3]]"},
                   {"transpose(m)[1:][0]", "i64[2]", "[1, 4]"}, {"m[:0][:, 2]", "i64[0]", "[]"},
                   {"([1, 2, null, 4, null, 6, 7, 8] + 0)[2:7]", "i64[5]", "[null, 4, null, 6, 7]"},
                   {"[1, 2.5][0]", "f64", "1"});
}
END_TEST

START_TEST(index_arrays_broadcast_and_take_numpys_place)
{
    put_arrays();
    assert_answers({"v[[[-1], [1]]]", "i64[2, 1]", "[[40], [10]]"}, {"v[argmax(v)]", "i64", "40"},
                   {"v[array([4], dtype=u8)]", "i64[1]", "[40]"}, {"v[[]]", "i64[0]", "[]"},
                   {"m[[1, 0], [2, 1]]", "i64[2]", "[5, 1]"},
                   {"m[[[0], [1]], [2, 0]]", "i64[2, 2]", "[[2, 0], [5, 3]]"},
                   {"c[:, [2], 1]", "i64[2, 1]", "[[9], [21]]"},
                   {"c[1, :, [3]]", "i64[1, 3]", "[[15, 19, 23]]"},
                   {"c[:, [0], null, [1]]", "i64[1, 2, 1]", "[[[1], [13]]]"},
                   {"[\"b\", null, \"a\"][[2, 1, 0]]", "str[3]", "[\"a\", null, \"b\"]"},
                   {"m[[null, 1]]", "i64[2, 3]", "[[null, null, null], [3, 4, 5]]"},
                   {"v[:0][[null]]", "i64[1]", "[null]"});
}
END_TEST

START_TEST(masks_pick_where_they_are_true)
{
    put_arrays();
    assert_answers({"v[[true, null, false, true, false]]", "i64[2]", "[0, 30]"},
                   {"v[v > 99]", "i64[0]", "[]"}, {"m[m % 2 == 1]", "i64[3]", "[1, 3, 5]"},
                   {"m[[false, true]]", "i64[1, 3]", "[[3, 4, 5]]"},
                   {"m[:, [true, false, true]]", "i64[2, 2]", "[[0, 2], [3, 5]]"},
                   {"c[m == 4]", "i64[1, 4]", "[[16, 17, 18, 19]]"},
                   {"let w = v[v > 0]; w[w < 30]", "i64[2]", "[10, 20]"},
                   {"v[v > 20][[false, true]]", "i64[1]", "[40]"}, {"v[v > 20][-1]", "i64", "40"},
                   {"let i = array([9, 1]); v[i][i < 5]", "i64[1]", "[10]"},
                   {"let i = array([9, 1]); sum(m[i][i < 2])", "i64", "12"},
                   {"let i = array([9, 1]); m[i][i < 2]", "i64[1, 3]", "[[3, 4, 5]]"});
}
END_TEST

START_TEST(bad_indices_are_refused)
{
    put_arrays();
    assert_refusals(
        {"[1, 2, 3][[3]]", GPUC_E_RANGE, "size 3 at position 0"},
        {"m[:, [0, -4, 9]]", GPUC_E_RANGE, "axis 1 of size 3 at position 1"},
        {"v[[18446744073709551615]]", GPUC_E_RANGE, "size 5"},
        {"v[sum(v)]", GPUC_E_RANGE, "size 5"}, {"v[-6]", GPUC_E_RANGE, "index -6"},
        {"shape(v)[1]", GPUC_E_RANGE, "index 1"}, {"v[:0][[0]]", GPUC_E_RANGE, "size 0"},
        {"v[:0][[null, 0]]", GPUC_E_RANGE, "position 1"},
        {"v[0, 0]", GPUC_E_SHAPE, "too many indices"}, {"v[::0]", GPUC_E_INVALID, "step"},
        {"m[..., ...]", GPUC_E_INVALID, "only one"}, {"v[1.0]", GPUC_E_TYPE, "an index is"},
        {"v[[1.0]]", GPUC_E_TYPE, "f64[1]"}, {"v[[true]]", GPUC_E_SHAPE, "mask of shape [1]"},
        {"v[m > 0]", GPUC_E_SHAPE, "mask of shape [2, 3]"},
        {"m[[0, 1], [0, 1, 2]]", GPUC_E_SHAPE, "broadcast"},
        {"v[null, null, null, null, null, null, null, null]", GPUC_E_SHAPE, "at most 8"},
        {"v.fare", GPUC_E_TYPE, "only a table"});
}
END_TEST

START_TEST(assignment_changes_what_is_picked)
{
    put_arrays();
    assert_answers(
        {"let x = v; x[::-2] = [1, 2, 3]; x, v", "i64[5]; i64[5]",
         "[3, 10, 2, 30, 1]; [0, 10, 20, 30, 40]"},
        {"let x = v + 0; x[1:] = x[:-1]; x", "i64[5]", "[0, 0, 10, 20, 30]"},
        {"let x = m; x[:, 1] = null; x[0, 1] = 7.0; x", "i64[2, 3]", "[[0, 7, 2], [3, null, 5]]"},
        {"let x = m; x[1] = [[[9]]]; x", "i64[2, 3]", "[[0, 1, 2], [9, 9, 9]]"},
        {"let x = m; x[0][2] = 9; x", "i64[2, 3]", "[[0, 1, 9], [3, 4, 5]]"},
        {"let x = m; x[x > 3] = null; x", "i64[2, 3]", "[[0, 1, 2], [3, null, null]]"},
        {"let x = m; x[[true, false]] = [7, 8, 9]; x", "i64[2, 3]", "[[7, 8, 9], [3, 4, 5]]"},
        {"let x = m; x[x > 3] = [8, null]; x", "i64[2, 3]", "[[0, 1, 2], [3, 8, null]]"},
        {"let x = m; let k = x > 0; x[k] = 60 // x[k]; x", "i64[2, 3]",
         "[[0, 60, 30], [20, 15, 12]]"},
        {"let x = m; x[:, [2, 0]] = [7, 8]; x", "i64[2, 3]", "[[8, 1, 7], [8, 4, 7]]"},
        {"let x = v; x[argmax(x)] = -1; x[[]] = 5; x", "i64[5]", "[0, 10, 20, 30, -1]"},
        {"let x = array([\"b\", \"d\"]); x[1] = \"a\"; x", "str[2]", "[\"b\", \"a\"]"},
        {"let x = date([0, 0]); x[0] = \"1970-01-03\"; x", "date[2]", "[2, 0]"});
}
END_TEST

START_TEST(the_last_of_repeated_indices_wins)
{
    put_arrays();
    assert_answers(
        {"let x = v; x[[1, -4, 0, 1, null]] = [1, 2, 3, 4, 5]; x", "i64[5]", "[3, 4, 20, 30, 40]"},
        {"let x = v; x[[0, 0, 1, 1]] = [1, null, null, 2]; x", "i64[5]", "[null, 2, 20, 30, 40]"},
        {"let x = m; x[[[1], [1]], [0, 0]] = [[6, 7], [8, 9]]; x", "i64[2, 3]",
         "[[0, 1, 2], [9, 4, 5]]"},
        {"let x = zeros(3, dtype=u16); x[arange(9000) % 3] = arange(9000); x", "u16[3]",
         "[8997, 8998, 8999]"});
}
END_TEST

START_TEST(a_failed_assignment_changes_nothing)
{
    put_arrays();
    assert_refusals({"v[[0, 5]] = [1, 2]", GPUC_E_RANGE, "position 1"},
                    {"v[[1, 5]] = 7", GPUC_E_RANGE, "position 1"},
                    {"v[0] = 1.5", GPUC_E_VALUE, "1.5"},
                    {"v[:2] = array([1, 1.5])", GPUC_E_VALUE, "position 1"},
                    {"v[:2] = [1, 2, 3]", GPUC_E_SHAPE, "[3] do not fit"},
                    {"v[v > 10] = [1, 2]", GPUC_E_SHAPE, "[2] do not fit"},
                    {"let x = v[:0]; x[[0]] = 1; x", GPUC_E_RANGE, "size 0"},
                    {"v[0] = \"a\"", GPUC_E_TYPE, "string"});
    assert_eval("v", "[0, 10, 20, 30, 40]");
}
END_TEST

START_TEST(tables_give_columns_and_rows)
{
    put_table();
    assert_answers(
        {"t[\"fare ($)\"]", "f64[3]", "[0.5, null, 2.5]"},
        {"t[[\"id\"]][::-2]", "{id: i32[2]}", "{id: [3, 1]}"},
        {"t[[\"id\"]][-1]", "{id: i32[1]}", "{id: [3]}"},
        {"t[[1, null]].id, t[argmax(t.id)].id", "i32[2]; i32[1]", "[2, null]; [3]"},
        {"t[t.id > 1]", "{id: i32[2], fare ($): f64[2]}", "{id: [2, 3], fare ($): [null, 2.5]}"},
        {"len(t[t.id > 2]), shape(t)", "i64; i64[2]", "1; [3, 2]"},
        {"concatenate([t[2:], t[[\"fare ($)\", \"id\"]]]).id", "i32[4]", "[3, 1, 2, 3]"},
        {"chunk(t, 2)[1].id", "i32[1]", "[3]"}, {"to(t, \"mock1\").id", "i32[3]", "[1, 2, 3]"});
    assert_refusals({"t.tip", GPUC_E_NOT_FOUND, "it has id, fare ($)"},
                    {"t[[\"id\", \"id\"]]", GPUC_E_INVALID, "twice"},
                    {"t[3]", GPUC_E_RANGE, "size 3"}, {"t[0, 0]", GPUC_E_SHAPE, "one index"},
                    {"t[[[0]]]", GPUC_E_SHAPE, "one axis"},
                    {"concatenate([t, t[[\"id\"]]])", GPUC_E_SHAPE, "2 and 1 columns"});
}
END_TEST

START_TEST(columns_are_added_and_replaced)
{
    put_table();
    assert_answers({"let u = t[[\"id\"]]; u.id[0] = 9; u[\"k\"] = \"a\"; u",
                    "{id: i32[3], k: str[3]}", "{id: [9, 2, 3], k: [\"a\", \"a\", \"a\"]}"},
                   {"let u = t[t.id > 1][[\"id\"]]; u.a = u.id * 2; u.b = [7, 8]; u",
                    "{id: i32[2], a: i32[2], b: i64[2]}", "{id: [2, 3], a: [4, 6], b: [7, 8]}"});
    assert_refusals({"t.a = [1, 2]", GPUC_E_SHAPE, "has 2 rows"},
                    {"t.a = to(t.id, \"mock1\")", GPUC_E_DEVICE, "mock1"},
                    {"t[0] = 1", GPUC_E_TYPE, "a column at a time"});
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("indexing");
    TCase *tcase = session_case(suite, "indexing");
    tcase_add_test(tcase, integers_and_slices_pick_as_in_numpy);
    tcase_add_test(tcase, index_arrays_broadcast_and_take_numpys_place);
    tcase_add_test(tcase, masks_pick_where_they_are_true);
    tcase_add_test(tcase, bad_indices_are_refused);
    tcase_add_test(tcase, assignment_changes_what_is_picked);
    tcase_add_test(tcase, the_last_of_repeated_indices_wins);
    tcase_add_test(tcase, a_failed_assignment_changes_nothing);
    tcase_add_test(tcase, tables_give_columns_and_rows);
    tcase_add_test(tcase, columns_are_added_and_replaced);
    return suite;
}
