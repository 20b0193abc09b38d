/* group_by, count_distinct and bincount. */
#include "answers.h"

static void put_sales(void)
{
    assert_ok(eval_status("t = table(shop=[\"b\", \"a\", null, \"b\", \"a\", \"b\"],"
                          "day=[2, 1, 1, 1, 1, 2], sold=[1, 2, 3, 4, null, 7],"
                          "price=array([1.5, 2, 0.5, 1, 4, 3], dtype=f32))"));
}

START_TEST(groups_come_in_key_order_with_nulls_last)
{
    put_sales();
    assert_answers(
        {"group_by(t.shop, n=count(), sold=sum(t.sold))", "{shop: str[3], n: i64[3], sold: i64[3]}",
         "{shop: [\"a\", \"b\", null], n: [2, 3, 1], sold: [2, 12, 3]}"},
        {"group_by(t.day, t[\"shop\"], n=count())", "{day: i64[4], shop: str[4], n: i64[4]}",
         "{day: [1, 1, 1, 2], shop: [\"a\", \"b\", null, \"b\"], n: [2, 1, 1, 2]}"},
        {"group_by(n=count(), cheap=t.price < 2, also=t.day)",
         "{cheap: bool[4], also: i64[4], n: i64[4]}",
         "{cheap: [false, false, true, true], also: [1, 2, 1, 2], n: [2, 1, 2, 1]}"},
        {"group_by(t.day * 2, -t.day)", "{key0: i64[2], key1: i64[2]}",
         "{key0: [2, 4], key1: [-1, -2]}"},
        {"group_by(t[[\"day\"]])", "{day: i64[2]}", "{day: [1, 2]}"});
}
END_TEST

START_TEST(aggregates_have_their_usual_types_and_skip_nulls)
{
    put_sales();
    assert_answers(
        {"group_by(t.shop, x=count(t.sold)).x", "i64[3]", "[1, 3, 1]"},
        {"group_by(t.shop, x=prod(t.sold)).x", "i64[3]", "[2, 28, 3]"},
        {"group_by(t.shop, x=mean(t.sold)).x", "f64[3]", "[2, 4, 3]"},
        {"group_by(t.shop, x=var(t.sold)).x", "f64[3]", "[0, 6, 0]"},
        {"group_by(t.shop, x=std(t.sold, ddof=1)).x", "f64[3]", "[nan, 3, nan]"},
        {"group_by(t.shop, x=sum(t.price)).x", "f32[3]", "[6, 5.5, 0.5]"},
        {"group_by(t.shop, x=sum(t.sold, dtype=i8)).x", "i8[3]", "[2, 12, 3]"},
        {"group_by(t.shop, x=min(cast(t.price, f16))).x", "f16[3]", "[2, 1, 0.5]"},
        {"group_by(t.shop, x=max(cast(t.sold, u8))).x", "u8[3]", "[2, 7, 3]"},
        {"group_by(t.day, x=min(t.shop)).x", "str[2]", "[\"a\", \"b\"]"},
        {"group_by(t.shop, x=any(t.sold > 3)).x", "bool[3]", "[false, true, false]"},
        {"group_by(t.shop, x=all(t.sold > 1)).x", "bool[3]", "[true, false, true]"},
        {"group_by(t.day, x=count_distinct(t.shop)).x", "i64[2]", "[2, 1]"},
        {"group_by(t.shop, x=sum(t.sold, where=t.day == 1)).x", "i64[3]", "[2, 4, 3]"},
        {"group_by(t.shop, x=quantile(t.sold, 0.3, method=\"higher\")).x", "i64[3]", "[2, 4, 3]"},
        {"group_by(t.shop, x=median(t.price)).x", "f32[3]", "[3, 1.5, 0.5]"},
        {"group_by(t.shop, x=quantile(t.sold, 0.25)).x", "f64[3]", "[2, 2.5, 3]"},
        {"group_by([0, 0, 1, 2], x=median([1, nan, 2, null])).x", "f64[3]", "[nan, 2, null]"},
        {"group_by([0, 0, 1], x=max([1, nan, 2])).x", "f64[2]", "[nan, 2]"});
}
END_TEST

START_TEST(aggregates_combine)
{
    put_sales();
    assert_ok(eval_status("fn width(x) { max(x) - min(x) }\n"
                          "fn above(x) { let middle = mean(x); sum(x > middle) }"));
    assert_answers(
        {"group_by(t.shop, x=sum(t.sold) / count()).x", "f64[3]", "[1, 4, 3]"},
        {"group_by([0, 9, 9], x=sum([4, 3, 5]) // count()).x", "i64[2]", "[4, 4]"},
        {"group_by(t.shop, x=count() / sum(count()) * 6).x", "f64[3]", "[2, 3, 1]"},
        {"group_by(t.shop, x=cumsum(count())).x", "i64[3]", "[2, 5, 6]"},
        {"group_by(t.shop, x=width(t.sold)).x", "i64[3]", "[0, 6, 0]"},
        {"group_by(t.shop, x=above(t.price)).x", "i64[3]", "[1, 1, 0]"},
        {"group_by(t.shop, x=max(t.sold - mean(t.sold))).x", "f64[3]", "[0, 3, 0]"},
        {"let v = array([1, 5, 9]); group_by([2, 1, 0], x=sum(v - min(v))).x", "i64[3]",
         "[0, 0, 0]"},
        {"group_by([1, 0], x=max(sum([[1, 2], [3, 4]], axis=1))).x", "i64[2]", "[7, 3]"},
        {"group_by(n=group_by(t.shop, n=count()).n > 1, x=count()).x", "i64[2]", "[1, 2]"});
}
END_TEST

START_TEST(a_loop_keeps_groups_apart_from_as_many_rows)
{
    assert_eval("fn gap(x) { let s = sum(x); for i in range(3) { let s = s + 1 }; sum(x - s) }\n"
                "group_by([2, 1, 0], s=gap(array([1, 2, 3]))).s",
                "[-3, -3, -3]");
}
END_TEST

START_TEST(a_users_function_hides_an_aggregate)
{
    assert_eval("fn sum(x) { x + 1 }\ngroup_by(k=sum(array([1, 1, 2])), n=count())",
                "{k: [2, 3], n: [2, 1]}");
}
END_TEST

START_TEST(filtered_rows_are_in_no_group_and_raise_nothing)
{
    put_sales();
    assert_eval("let u = t[t.day != 2]; group_by(u.shop, x=sum(u.sold // (2 - u.day)))",
                "{shop: [\"a\", \"b\", null], x: [2, 4, 3]}");
    assert_eval("group_by(t.shop[t.day > 1], x=sum(t.sold[t.day > 1]))", "{key0: [\"b\"], x: [8]}");
    assert_eval("let u = t[t.day > 5]; group_by(u.shop, x=median(u.sold), n=count_distinct(u.day))",
                "{shop: [], x: [], n: []}");
    assert_fails("group_by(t.shop, x=sum(6 // (t.day - 1)))", GPUC_E_VALUE, "position 1");
}
END_TEST

START_TEST(keys_of_any_range_are_told_apart)
{
    assert_eval("group_by(k=[0.0, -0.0, nan, -nan], n=count())", "{k: [0, nan], n: [2, 2]}");
    assert_eval("group_by(k=[-0.0, inf, null, nan, -inf])", "{k: [-inf, 0, inf, nan, null]}");
    assert_eval(
        "group_by(k=array([18446744073709551615, null, 0, 18446744073709551615], dtype=u64),"
        "n=count())",
        "{k: [0, 18446744073709551615, null], n: [1, 2, 1]}");
    assert_eval(
        "let wide = array([1, -1, 1, 1]) * 9000000000000000000\n"
        "group_by(a=wide > 0, b=wide, c=wide[::-1], d=[0.5, 1e300, -1e300, 0.5], n=count()).n",
        "[1, 1, 2]");
    assert_eval("group_by(k=array([null, null], dtype=str), n=count())", "{k: [null], n: [2]}");
    assert_eval("len(group_by(k=arange(131072)).k); len(group_by(k=hash(arange(131072))).k)",
                "131072; 131072");
    assert_eval("group_by(k=full([1000000], nan), n=count())", "{k: [nan], n: [1000000]}");
}
END_TEST

START_TEST(a_key_that_the_sample_misses_gets_its_group)
{
    assert_ok(eval_status("k = cast(arange(300000) % 3, i32)"));
    assert_eval("group_by(k, n=count()).n", "[100000, 100000, 100000]");
    assert_ok(eval_status("k[7] = -5; k[8] = 2000000000"));
    assert_eval("group_by(k, n=count())",
                "{key0: [-5, 0, 1, 2, 2000000000], n: [1, 100000, 99999, 99999, 1]}");
}
END_TEST

static uint64_t launches_to_count(const char *keys, const char *counts)
{
    uint64_t before = counter("kernel_launches");
    assert_eval(test_format("group_by(%s, n=count()).n", keys), counts);
    return counter("kernel_launches") - before;
}

START_TEST(a_keys_range_is_remembered_until_the_key_changes)
{
    assert_ok(eval_status("k = cast(arange(600000) // 200000, i32)"));
    uint64_t first = launches_to_count("k", "[200000, 200000, 200000]");
    uint64_t again = launches_to_count("k", "[200000, 200000, 200000]");
    ck_assert_uint_lt(again, first);

    assert_ok(eval_status("k[:200000] = 3"));
    ck_assert_uint_eq(launches_to_count("k", "[200000, 200000, 200000]"), first);
    ck_assert_uint_eq(launches_to_count("k", "[200000, 200000, 200000]"), again);
    for (int key = 4; key <= 5; key++) { /* the second append has room in the buffer */
        assert_ok(
            eval_status(test_format("k = concatenate([k, full([50000], %d, dtype=i32)])", key)));
        const char *counts =
            test_format("[200000, 200000, 200000, 50000%s]", key == 5 ? ", 50000" : "");
        ck_assert_uint_eq(launches_to_count("k", counts), first);
    }
}
END_TEST

START_TEST(a_remembered_range_hides_no_key)
{
    assert_ok(eval_status("k = cast(arange(600000) // 200000 * 100, i32); head = k[:300000];"
                          "tail = k[300000:]; odd = where(k > 0, k, null)"));
    assert_eval("group_by(head).key0; group_by(tail).key0", "[0, 100]; [100, 200]");
    assert_eval("group_by(odd).key0; group_by(k[k < 150]).key0; group_by(k).key0",
                "[100, 200, null]; [0, 100]; [0, 100, 200]");
    assert_ok(eval_status("k[5] = 7000"));
    for (int turn = 0; turn < 2; turn++)
        assert_eval("group_by(k).key0; group_by(k[k != 100]).key0",
                    "[0, 100, 200, 7000]; [0, 200, 7000]");
}
END_TEST

START_TEST(keys_of_every_type_come_back)
{
    static const char *const types[] = {"i8", "i16", "i32", "i64", "f16", "bf16", "f32", "f64"};
    for (size_t i = 0; i < sizeof(types) / sizeof(*types); i++)
        assert_eval(
            test_format("group_by(a=array([5, -128, null, 5, 0], dtype=%s), b=[1, 2, 3, 0, 4])",
                        types[i]),
            "{a: [-128, 0, 5, 5, null], b: [2, 4, 0, 1, 3]}");
    assert_eval(
        "let day = date(\"1969-12-30\"); let g = group_by(d=day + [9, 0, 9], b=[true, false,"
        "true], u=array([255, 0, 255], dtype=u8)); g.d == day + [0, 9]; g.b; g.u",
        "[true, true]; [false, true]; [0, 255]");
}
END_TEST

/* Each of 20,000 keys is in rows i and i + 20,000, which is more than the first table holds. */
START_TEST(many_sparse_keys_are_sorted)
{
    assert_ok(eval_status("row = arange(40000); k = (19999 - row % 20000) * 1000003"));
    assert_ok(eval_status(
        "g = group_by(k, n=count(), s=sum(row), m=median(row), v=var(row), d=count_distinct(row),"
        "above=sum(row > mean(row)), some=count(where(row < 30000, row, null)))"));
    assert_eval("let i = 19999 - arange(20000); all(g.key0 == arange(20000) * 1000003);"
                "all(g.n == 2 and g.s == 2 * i + 20000 and g.m == i + 10000 and g.v == 1e8);"
                "all(g.d == 2 and g.above == 1 and g.some == where(i < 10000, 2, 1))",
                "true; true; true");
    assert_eval("let t = table(k=where(row == 39999, null, k), row=row)[row >= 21000];"
                "let g = group_by(t.k, s=sum(t.row)); len(g.k); g.k[-2:]; g.s[-2:]",
                "19000; [18999056997, null]; [21000, 39999]");
    assert_eval("let g = group_by(a=k * 400000000, b=-k * 400000000, n=count());"
                "len(g.n); all(g.a == -g.b); count_distinct(k)",
                "20000; true; 20000");
    ck_assert_int_ne(eval_status("group_by(k, s=sum(1 // (row % 10000 - 7)))"), GPUC_OK);
    assert_contains(session.err.message, "at position 7");
}
END_TEST

START_TEST(a_sum_of_zero_is_still_a_group)
{
    assert_eval("let g = group_by(k=[0, 2, 2, 5], s=sum([-0.0, 1, -1, null])); g.k; 1 / g.s",
                "[0, 2, 5]; [inf, inf, inf]");
    assert_eval("1 / bincount([0, 2], weights=[-0.0, 1])", "[inf, inf, 1]");
}
END_TEST

START_TEST(sums_are_wide)
{
    assert_eval("let x = arange(1, 11, dtype=i32); x[0] = 2147483647\n"
                "group_by(zeros([10]), s=sum(x)).s",
                "[2147483701]");
    assert_eval("group_by([0, 0, 0], s=sum(array([16777216, 1, 1], dtype=f32))).s", "[16777218]");
    assert_eval("group_by([0, 0], m=mean([9223372036854775807, 1])).m", "[4.611686018427388e+18]");
}
END_TEST

START_TEST(a_group_of_nulls_has_no_mean)
{
    assert_eval("let x = array([null, null, 3]); group_by(k=[1, 1, 2], n=count(x), s=sum(x), "
                "m=mean(x), low=min(x), d=count_distinct(x))",
                "{k: [1, 2], n: [0, 1], s: [0, 3], m: [null, 3], low: [null, 3], d: [0, 1]}");
}
END_TEST

START_TEST(columns_of_no_rows_outlive_each_other)
{
    assert_ok(eval_status("let e = zeros([0]); g = group_by(k=e, s=sum(e), n=count())\n"
                          "s = g.s; n = g.n"));
    assert_ok(eval_status("g = 0; s = 0"));
    assert_type("n", "i64[0]");
    assert_eval("sum(n)", "0");
}
END_TEST

START_TEST(group_by_says_what_is_wrong)
{
    put_sales();
    assert_refusals(
        {"group_by()", GPUC_E_INVALID, "needs a key"},
        {"group_by(n=count())", GPUC_E_INVALID, "needs a key"},
        {"group_by(t.day, sum(t.sold))", GPUC_E_INVALID, "needs a name"},
        {"group_by(\"day\")", GPUC_E_TYPE, "such as t.day"},
        {"group_by(t.day, day=count())", GPUC_E_INVALID, "two columns named \"day\""},
        {"group_by(t.day, [1, 2])", GPUC_E_SHAPE, "has 2 rows"},
        {"group_by(eye(2))", GPUC_E_SHAPE, "one axis"},
        {"group_by(t.day, x=sum([1, 2]))", GPUC_E_SHAPE, "2 rows, but the keys have 6"},
        {"group_by(t.day, x=sum(ones([6, 2])))", GPUC_E_SHAPE, "takes a column"},
        {"group_by(t.day, x=sum(t.shop))", GPUC_E_TYPE, "str"},
        {"group_by(t.day, x=t.price > mean(t.price))", GPUC_E_SHAPE, "one value for each group"},
        {"group_by([0, 1, 0], x=mean(eye(3), axis=0))", GPUC_E_INVALID, "no axis"},
        {"group_by(t.day, x=argmax(t.price))", GPUC_E_UNSUPPORTED, "of each group"},
        {"group_by(t.day, x=quantile(t.price, 2))", GPUC_E_RANGE, "between 0 and 1"},
        {"group_by(t.day, x=quantile(t.price, [0, 1]))", GPUC_E_SHAPE, "one q"},
        {"group_by(t.day, x=sum(to(t.sold, \"mock1\")))", GPUC_E_DEVICE, "mock1"},
        {"fn again(x) { again(sum(x)) }\ngroup_by(t.day, x=again(t.sold))", GPUC_E_LIMIT, "nest"});
}
END_TEST

START_TEST(distinct_values_are_counted)
{
    assert_answers({"count_distinct([3, 1, 3, null])", "i64", "2"},
                   {"count_distinct([[0.0, -0.0], [nan, nan]])", "i64", "2"},
                   {"count_distinct([\"a\", \"b\", \"a\"])", "i64", "2"},
                   {"count_distinct(zeros([0]))", "i64", "0"}, {"count_distinct(5)", "i64", "1"},
                   {"let x = arange(9999); count_distinct(hash(x // 2)[x < 5000])", "i64", "2500"});
}
END_TEST

START_TEST(bincount_is_numpys)
{
    assert_answers({"bincount([3, 1, 3, null])", "i64[4]", "[0, 1, 0, 2]"},
                   {"bincount([true, true], minlength=3)", "i64[3]", "[0, 2, 0]"},
                   {"bincount([0, 2, 2], weights=[0.5, 1, null])", "f64[3]", "[0.5, 0, 1]"},
                   {"bincount([])", "i64[0]", "[]"},
                   {"let x = array([1, -1, 9]); bincount(x[x == 1])", "i64[2]", "[0, 1]"});
    assert_refusals({"bincount([1, -1])", GPUC_E_VALUE, "negative value at position 1"},
                    {"bincount([0.5])", GPUC_E_TYPE, "integers"},
                    {"bincount([[1]])", GPUC_E_SHAPE, "one axis"},
                    {"bincount([1], weights=[1, 2])", GPUC_E_SHAPE, "weights"},
                    {"bincount([1], minlength=-1)", GPUC_E_VALUE, "minlength"},
                    {"bincount([18446744073709551615])", GPUC_E_LIMIT, "bins"});
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("group_by");
    TCase *groups = session_case(suite, "groups");
    tcase_add_test(groups, groups_come_in_key_order_with_nulls_last);
    tcase_add_test(groups, aggregates_have_their_usual_types_and_skip_nulls);
    tcase_add_test(groups, aggregates_combine);
    tcase_add_test(groups, a_loop_keeps_groups_apart_from_as_many_rows);
    tcase_add_test(groups, a_users_function_hides_an_aggregate);
    tcase_add_test(groups, filtered_rows_are_in_no_group_and_raise_nothing);
    tcase_add_test(groups, keys_of_any_range_are_told_apart);
    tcase_add_test(groups, a_key_that_the_sample_misses_gets_its_group);
    tcase_add_test(groups, a_keys_range_is_remembered_until_the_key_changes);
    tcase_add_test(groups, a_remembered_range_hides_no_key);
    tcase_add_test(groups, keys_of_every_type_come_back);
    tcase_add_test(groups, many_sparse_keys_are_sorted);
    tcase_add_test(groups, a_sum_of_zero_is_still_a_group);
    tcase_add_test(groups, sums_are_wide);
    tcase_add_test(groups, a_group_of_nulls_has_no_mean);
    tcase_add_test(groups, columns_of_no_rows_outlive_each_other);
    tcase_add_test(groups, group_by_says_what_is_wrong);
    TCase *counts = session_case(suite, "counts");
    tcase_add_test(counts, distinct_values_are_counted);
    tcase_add_test(counts, bincount_is_numpys);
    return suite;
}
