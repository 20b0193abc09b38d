/* topk of a large batch of cosines or distances, which screens the rows with a product. The
 * reference takes a few of the same queries, for which every score is computed. */
#include "answers.h"

/* 32 queries of these rows are just enough to be screened, and the last chunk is short. */
#define ROWS "32800"

static uint64_t launches_of(const char *text)
{
    uint64_t before = counter("kernel_launches");
    eval(text);
    return counter("kernel_launches") - before;
}

/* `search` is the body of a function of `q`. Gives the launches that the batch took. */
static uint64_t assert_as_if_measured(const char *search)
{
    eval(test_format("fn search(q) { %s }; few = search(queries[:2])", search));
    uint64_t launches = launches_of("all_found = search(queries)");
    assert_eval("all(fill_null(all_found.index[:2], -1) == fill_null(few.index, -1)), "
                "all(fill_null(all_found.value[:2], 9) == fill_null(few.value, 9))",
                "true; true");
    return launches;
}

START_TEST(distinct_rows_are_found_without_holding_the_scores)
{
    eval("docs = randn([" ROWS ", 3], seed=1); queries = randn([32, 3], seed=2)\n"
         "queries[1] = docs[-1]; halves = cast(docs, bf16)");
    uint64_t before = counter("bytes_peak");
    assert_as_if_measured("topk(l2(docs, q), 5, largest=false)");
    assert_eval("all_found.index[1, 0], all_found.value[1, 0]", "32799; 0");
    assert_as_if_measured("topk(cosine(docs, q), 3, mask=docs[:, 0] > 0)");
    ck_assert_uint_lt(counter("bytes_peak") - before, sizeof(float) * 32 * 32800 / 2);
    assert_as_if_measured("topk(l2(halves, q), 2, largest=false)");
}
END_TEST

/* Each spoils the screen for the second query alone, which is then measured against every row. */
START_TEST(a_query_that_cannot_be_proven_is_measured)
{
    eval("docs = randn([" ROWS ", 2], seed=1); queries = randn([32, 2], seed=2)");
    const char *search = "topk(l2(docs, q), 4, largest=false)";
    uint64_t usual = assert_as_if_measured(search);
    eval("docs[::100] = array([50, 50], dtype=f32); queries[1] = array([50, 51], dtype=f32)");
    ck_assert_uint_gt(assert_as_if_measured(search), usual);
    assert_eval("all_found.index[1]", "[0, 100, 200, 300]");
    eval("docs[::100] = 4096 + randn([328, 2], seed=3) / 8; queries[1] = 4096");
    ck_assert_uint_gt(assert_as_if_measured(search), usual);
    eval("queries[1] = nan");
    assert_as_if_measured(search);
    assert_eval("all_found.index[1]", "[null, null, null, null]");
}
END_TEST

START_TEST(rows_that_have_no_score_are_left_out)
{
    eval("docs = full([" ROWS ", 1], nan, dtype=f32); docs[77] = 1; docs[32799] = -2; docs[5] = 0\n"
         "queries = reshape(cast(arange(32), f32) + 1, [32, 1])");
    assert_eval("topk(cosine(docs, queries), 3).index[31]", "[77, 5, 32799]");
    assert_eval("topk(cosine(docs, queries), 2, mask=arange(" ROWS ") > 5).value[0]", "[1, -1]");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("search");
    TCase *screened = session_case(suite, "screened");
    tcase_add_test(screened, distinct_rows_are_found_without_holding_the_scores);
    tcase_add_test(screened, a_query_that_cannot_be_proven_is_measured);
    tcase_add_test(screened, rows_that_have_no_score_are_left_out);
    return suite;
}
