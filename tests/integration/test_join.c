/* join. */
#include "answers.h"

static void put_tables(void)
{
    assert_ok(eval_status("l = table(k=[3, 1, null, 2, 1], a=[10, 11, 12, 13, 14])\n"
                          "once = table(k=[1, 5, null, 3], b=[20, 21, 22, 23])\n"
                          "twice = table(k=[1, 3, null, 1, 5], b=[20, 21, 22, 23, 24])"));
}

/* The pairs of row numbers that a join of two lists of keys makes. */
static const char *pairs(const char *left, const char *right)
{
    return eval(test_format("let x = %s; let y = %s\n"
                            "join(table(k=x, l=arange(len(x))), table(k=y, r=arange(len(y))),"
                            "on=\"k\")[[\"l\", \"r\"]]",
                            left, right));
}

START_TEST(each_kind_of_join_with_unique_keys)
{
    put_tables();
    assert_eval("join(l, once, on=\"k\")", "{k: [3, 1, 1], a: [10, 11, 14], b: [23, 20, 20]}");
    assert_eval("join(l, once, on=\"k\", how=\"left\").b", "[23, 20, null, null, 20]");
    assert_eval("join(l, once, on=\"k\", how=\"full\")",
                "{k: [3, 1, null, 2, 1, 5, null], a: [10, 11, 12, 13, 14, null, null], "
                "b: [23, 20, null, null, 20, 21, 22]}");
    assert_eval("join(l, once, on=\"k\", how=\"semi\")", "{k: [3, 1, 1], a: [10, 11, 14]}");
    assert_eval("join(l, once, on=\"k\", how=\"anti\")", "{k: [null, 2], a: [12, 13]}");
}
END_TEST

START_TEST(repeated_keys_pair_in_left_order_then_right)
{
    put_tables();
    assert_eval("join(l, twice, on=\"k\")",
                "{k: [3, 1, 1, 1, 1], a: [10, 11, 11, 14, 14], b: [21, 20, 23, 20, 23]}");
    assert_eval("join(l, twice, on=\"k\", how=\"left\").b", "[21, 20, 23, null, null, 20, 23]");
    assert_eval("join(l, twice, on=\"k\", how=\"full\").b",
                "[21, 20, 23, null, null, 20, 23, 22, 24]");
    assert_eval("join(l, twice, on=\"k\", how=\"semi\").a", "[10, 11, 14]");
}
END_TEST

START_TEST(filtered_rows_match_nothing_and_appear_nowhere)
{
    put_tables();
    assert_ok(eval_status("fn both(r, how) {"
                          "join(l[l.a != 11 and l.a != 13], r[r.b != 21], on=\"k\", how=how) }"));
    assert_eval("both(once, \"inner\").b; both(twice, \"inner\").b", "[23, 20]; [20, 23]");
    assert_eval("both(once, \"left\").b; both(twice, \"left\").b",
                "[23, null, 20]; [null, null, 20, 23]");
    assert_eval("both(twice, \"full\").b", "[null, null, 20, 23, 22, 24]");
    assert_eval("both(twice, \"semi\").a; both(twice, \"anti\").a", "[14]; [10, 12]");
}
END_TEST

START_TEST(an_unmatched_row_raises_nothing)
{
    assert_ok(eval_status("fn halves(k, how) { let x = array([0, 2])\n"
                          "join(table(k=k), table(k=x, q=8 // x), on=\"k\", how=how).q }"));
    assert_eval("halves([2, 7], \"left\"); halves([2, 7], \"inner\")", "[4, null]; [4]");
    assert_fails("halves([0], \"left\")", GPUC_E_VALUE, "zero");
}
END_TEST

START_TEST(keys_match_by_value)
{
    ck_assert_str_eq(pairs("array([\"b\", \"z\", \"a\"])", "array([\"a\", \"c\", \"b\"])"),
                     "{l: [0, 2], r: [2, 0]}");
    ck_assert_str_eq(pairs("array([-0.0, nan, 0.1])", "array([-nan, 0.1, 0], dtype=f32)"),
                     "{l: [0, 1], r: [2, 0]}");
    ck_assert_str_eq(pairs("array([257, 1, -255])", "array([1], dtype=u8)"), "{l: [1], r: [0]}");
    ck_assert_str_eq(pairs("array([-1, 9007199254740993])",
                           "array([18446744073709551615, 9007199254740992, 9007199254740993],"
                           "dtype=u64)"),
                     "{l: [1], r: [2]}");
    ck_assert_str_eq(pairs("array([18446744073709551615, 1, null], dtype=u64)",
                           "array([null, 0, 18446744073709551615], dtype=u64)"),
                     "{l: [0], r: [2]}");
    ck_assert_str_eq(pairs("array([2, 3])", "array([2.5, 3])"), "{l: [1], r: [1]}");
    ck_assert_str_eq(pairs("date([1, 0])", "timestamp([1, 86400000000])"), "{l: [0], r: [1]}");
}
END_TEST

START_TEST(large_keys_are_never_rounded)
{
    const char *integers = "array([9007199254740993, 9007199254740992, 9223372036854775807])";
    const char *floats = "array([9007199254740992.0, 9223372036854775808.0, nan])";
    ck_assert_str_eq(pairs(integers, floats), "{l: [1], r: [0]}");
    ck_assert_str_eq(pairs(floats, integers), "{l: [0], r: [1]}");
    eval("fn keys(a, b) { join(table(id=a), table(id=b), on=\"id\", how=\"full\").id }");
    assert_eval("keys([9007199254740993, null], [9007199254740995, 18446744073709551615])",
                "[9007199254740993, null, 9007199254740995, 18446744073709551615]");
    assert_eval("keys(array([9007199254740993], dtype=u64), [-1])", "[9007199254740993, -1]");
    assert_type("keys([1], array([2], dtype=u64)), keys([1], [0.5])", "u64[2]; f64[2]");
    assert_eval("keys([1, 9007199254740993][[true, false]], [0.5])", "[1, 0.5]");
    assert_fails("keys([-1], [18446744073709551615])", GPUC_E_VALUE, "the key \"id\" is i64");
    assert_fails("keys([0.5], [9007199254740993])", GPUC_E_VALUE, "f64 cannot hold");
}
END_TEST

START_TEST(isin_never_rounds_an_integer)
{
    eval("ids = [9007199254740992, 9007199254740993]");
    assert_eval("isin(ids, [9007199254740992.0])", "[true, false]");
    assert_eval("isin(ids, [[0.5, 9007199254740993], [-1, 18446744073709551615]])",
                "[false, true]");
    assert_eval("isin(ids, [0.5, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, null, "
                "9007199254740993])",
                "[false, true]");
    assert_eval("isin(ids, array([9007199254740992.0]))", "[true, false]");
    assert_eval("isin([9007199254740992.0], ids[1:])", "[false]");
    assert_eval("isin([9223372036854775807], array([9223372036854775808.0]))", "[false]");
}
END_TEST

START_TEST(several_keys_must_all_match)
{
    assert_ok(eval_status("l = table(x=[1, 1, 2, 2], y=[1, 2, 1, null], n=[0, 1, 2, 3])\n"
                          "r = table(x=[2, 1, 2], y=[1, 2, null], n=[4, 5, 6])\n"
                          "fn wide(t) { table(x=hash(t.x), y=hash(t.y), z=t.x * 1e200, n=t.n) }"));
    assert_eval("join(l, r, on=[\"x\", \"y\"])",
                "{x: [1, 2], y: [2, 1], n: [1, 2], n_right: [5, 4]}");
    assert_eval("join(wide(l), wide(r), on=[\"x\", \"y\", \"z\"]).n_right", "[5, 4]");
    assert_eval("join(l, r, left_on=[\"x\", \"y\"], right_on=[\"y\", \"x\"], suffix=\"2\")",
                "{x: [1, 2], y: [2, 1], n: [1, 2], x2: [2, 1], y2: [1, 2], n2: [4, 5]}");
}
END_TEST

START_TEST(columns_may_have_more_axes)
{
    assert_eval("join(table(k=[2, 9]), table(k=[1, 2], v=eye(2)), on=\"k\", how=\"left\").v",
                "[[0, 1], [null, null]]");
}
END_TEST

START_TEST(tables_may_be_empty)
{
    assert_ok(eval_status("none = table(k=zeros([0], dtype=i64), a=array([], dtype=str))\n"
                          "some = table(k=[3, 4, 5], b=[6, 7, 8])"));
    assert_eval("join(none, some, on=\"k\", how=\"full\")",
                "{k: [3, 4, 5], a: [null, null, null], b: [6, 7, 8]}");
    assert_eval("join(some, none, on=\"k\", how=\"full\").a", "[null, null, null]");
    assert_eval("join(some, none, on=\"k\", how=\"left\").a", "[null, null, null]");
    assert_eval("join(some, none, on=\"k\"); join(none, none, on=\"k\", how=\"full\")",
                "{k: [], b: [], a: []}; {k: [], a: [], a_right: []}");
    assert_eval("join(some, table(k=[9, 9], c=[1, 2]), on=\"k\").c", "[]");
}
END_TEST

START_TEST(a_join_that_cannot_fit_is_refused_with_its_size)
{
    assert_fails("let t = table(k=zeros([65567], dtype=i32)); join(t, t, on=\"k\")", GPUC_E_MEMORY,
                 "4299031489 rows");
}
END_TEST

START_TEST(join_says_what_is_wrong)
{
    put_tables();
    assert_refusals(
        {"join(l.k, once, on=\"k\")", GPUC_E_TYPE, "must be a table"},
        {"join(l, once)", GPUC_E_INVALID, "either on="},
        {"join(l, once, on=\"k\", left_on=\"k\")", GPUC_E_INVALID, "either on="},
        {"join(l, once, on=[])", GPUC_E_INVALID, "at least one key"},
        {"join(l, once, on=\"a\")", GPUC_E_NOT_FOUND, "it has k, b"},
        {"join(l, once, left_on=[\"k\", \"a\"], right_on=\"k\")", GPUC_E_INVALID, "2 keys"},
        {"join(l, once, on=\"k\", how=\"outer\")", GPUC_E_VALUE, "\"full\""},
        {"join(l, table(k=[\"1\"]), on=\"k\")", GPUC_E_TYPE, "which is str"},
        {"join(l, table(k=[[1]]), on=\"k\")", GPUC_E_SHAPE, "i64[1, 1]"},
        {"join(l, l, on=\"k\", suffix=\"\")", GPUC_E_INVALID, "another suffix"},
        {"join(l, table(k=to(once.k, \"mock1\")), on=\"k\")", GPUC_E_DEVICE, "mock1"});
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("join");
    TCase *join = session_case(suite, "join");
    tcase_add_test(join, each_kind_of_join_with_unique_keys);
    tcase_add_test(join, repeated_keys_pair_in_left_order_then_right);
    tcase_add_test(join, filtered_rows_match_nothing_and_appear_nowhere);
    tcase_add_test(join, an_unmatched_row_raises_nothing);
    tcase_add_test(join, keys_match_by_value);
    tcase_add_test(join, large_keys_are_never_rounded);
    tcase_add_test(join, isin_never_rounds_an_integer);
    tcase_add_test(join, several_keys_must_all_match);
    tcase_add_test(join, columns_may_have_more_axes);
    tcase_add_test(join, tables_may_be_empty);
    tcase_add_test(join, a_join_that_cannot_fit_is_refused_with_its_size);
    tcase_add_test(join, join_says_what_is_wrong);
    return suite;
}
