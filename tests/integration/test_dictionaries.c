/* Text whose dictionary is on the device: what it costs, and how it comes and goes. */
#include <stdio.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "answers.h"

enum {
    N_URLS = 3000,
    URL_BYTES = 26,
    LONG_BYTES = 70000, /* enough to keep a dictionary off the host */
};

static const char *url(int number)
{
    return test_format("https://example.com/%06d", number);
}

static const char *quoted_url(int number)
{
    return test_format("\"%s\"", url(number));
}

/* An entry for each element, so it needs no codes. */
static gpuc_array column_of(const char *const *texts, int count)
{
    int64_t *offsets = test_keep(calloc((size_t)count + 1, sizeof(*offsets)));
    for (int i = 0; i < count; i++)
        offsets[i + 1] = offsets[i] + (int64_t)strlen(texts[i]);
    char *bytes = test_keep(malloc((size_t)offsets[count] + 1));
    for (int i = 0; i < count; i++)
        memcpy(bytes + offsets[i], texts[i], (size_t)(offsets[i + 1] - offsets[i]));
    return (gpuc_array){NULL, GPUC_STR, 1, {count}, .dictionary = {count, offsets, bytes}};
}

/* The URLs from `first` + `count` - 1 down to `first`. */
static gpuc_array urls(int first, int count)
{
    const char **texts = test_keep(calloc((size_t)count, sizeof(*texts)));
    for (int i = 0; i < count; i++)
        texts[i] = url(first + count - 1 - i);
    return column_of(texts, count);
}

static gpuc_status try_put(const char *name, gpuc_array array)
{
    return gpuc_put(session.conn, name, &(gpuc_value){GPUC_ARRAY, 1, &array}, NULL, &session.err);
}

static void put_urls(const char *name, int first, int count)
{
    assert_ok(try_put(name, urls(first, count)));
}

static char *long_text(char last)
{
    char *text = memset(test_keep(calloc(LONG_BYTES + 1, 1)), 'a', LONG_BYTES);
    text[LONG_BYTES - 1] = last;
    return text;
}

static const gpuc_array *get(const char *name, gpuc_transfer_options options)
{
    gpuc_value *value;
    options.size = sizeof(options);
    assert_ok(gpuc_get(session.conn, name, &options, &value, &session.err));
    return ((const gpuc_value *)test_keep(value))->arrays;
}

static uint64_t size_of(const char *name)
{
    gpuc_value *value;
    assert_ok(gpuc_name_describe(session.conn, name, &value, &session.err));
    uint64_t size_bytes = value->size_bytes;
    gpuc_value_free(value);
    return size_bytes;
}

/* Codes, offsets and bytes. */
static uint64_t size_of_urls(uint64_t count)
{
    return count * (sizeof(int32_t) + URL_BYTES) + (count + 1) * sizeof(int64_t);
}

static uint64_t cost_of(const char *name, const char *text)
{
    uint64_t before = counter(name);
    eval(text);
    return counter(name) - before;
}

START_TEST(a_large_dictionary_takes_device_memory_and_no_host_memory)
{
    put_urls("u", 0, N_URLS);
    ck_assert_uint_eq(size_of("u"), size_of_urls(N_URLS));
    ck_assert_uint_ge(counter("bytes_resident"), size_of_urls(N_URLS));
    uint64_t host_bytes = counter("bytes_host");
    put_urls("u", 0, 4 * N_URLS);
    ck_assert_uint_eq(counter("bytes_host"), host_bytes);
    assert_ok(gpuc_name_remove(session.conn, ARGS("u"), 1, &session.err));
    ck_assert_uint_eq(counter("bytes_resident"), 0);
}

START_TEST(a_download_holds_only_its_own_strings)
{
    put_urls("u", 0, _i ? N_URLS : 100);
    ck_assert_uint_eq(cost_of("bytes_downloaded", "u[-1]"), size_of_urls(1));
    ck_assert_uint_eq(cost_of("bytes_downloaded", "u[:20]"), size_of_urls(20));
    ck_assert_uint_le(cost_of("kernel_launches", "u[:20]"), _i ? 6 : 0);
    const gpuc_array *tail = get("u", (gpuc_transfer_options){.first_row = -2});
    ck_assert_int_eq(tail->dictionary.count, 2);
    ck_assert_mem_eq(tail->dictionary.bytes, test_format("%s%s", url(0), url(1)), 2 * URL_BYTES);
    ck_assert_mem_eq(tail->data, ((int32_t[]){1, 0}), 2 * sizeof(int32_t));
    ck_assert_int_eq(eval_value("u[[5, null, 5]]")->arrays->dictionary.count, 1);
    ck_assert_int_eq(eval_value("u[:0]")->arrays->dictionary.count, 0);
    ck_assert_int_eq(eval_value("u[arange(5000) % 7]")->arrays->dictionary.count, 7);
}

START_TEST(a_download_is_sorted_and_distinct_unless_it_need_not_be)
{
    put_urls("u", 0, N_URLS);
    put_urls("v", 1, N_URLS);
    eval("w = concatenate([u, v])");
    const gpuc_array *sorted = get("w", (gpuc_transfer_options){0});
    const gpuc_array *any = get("w", (gpuc_transfer_options){.any_string_order = true});
    ck_assert_int_eq(sorted->dictionary.count, N_URLS + 1);
    ck_assert_int_eq(any->dictionary.count, 2 * (int64_t)N_URLS);
    for (int i = 0; i < 2 * N_URLS; i++) {
        int number = i < N_URLS ? N_URLS - 1 - i : 2 * N_URLS - i;
        ck_assert_int_eq(((const int32_t *)sorted->data)[i], number);
        ck_assert_mem_eq(sorted->dictionary.bytes + sorted->dictionary.offsets[number], url(number),
                         URL_BYTES);
        int64_t start = any->dictionary.offsets[((const int32_t *)any->data)[i]];
        ck_assert_mem_eq(any->dictionary.bytes + start, url(number), URL_BYTES);
    }
}

START_TEST(a_copy_and_a_saved_file_hold_only_their_own_strings)
{
    put_urls("u", 0, _i ? N_URLS : 100);
    eval("top = copy(u[:3]); view = u[:3]");
    ck_assert_uint_eq(size_of("top"), size_of_urls(3));
    assert_ok(gpuc_save(session.conn, ARGS("top", "view"), 2, &session.err));
    ck_assert_uint_eq(counter("bytes_saved"), 2 * 4096UL);
}

START_TEST(a_saved_dictionary_comes_back)
{
    const char *const *flags = ARGS("--device", "mock", "--state-dir", temp_path("state"));
    session_stop();
    session_start(flags);
    put_urls("u", 0, N_URLS);
    eval(test_format("word = \"%s\"", long_text('b')));
    assert_ok(gpuc_save(session.conn, ARGS("u", "word"), 2, &session.err));
    session_stop();
    session_start(flags);
    ck_assert_uint_eq(size_of("u"), size_of_urls(N_URLS));
    assert_ok(check_status("sort(u) == word"));
    assert_eval("sort(u)[1]", quoted_url(1));
    assert_eval("word > \"aab\"; all(u > word)", "false; true");
}

START_TEST(bad_offsets_and_codes_are_refused)
{
    put_urls("u", 0, 2);
    gpuc_array array = urls(0, _i ? N_URLS : 5);
    int64_t *offsets = (int64_t *)array.dictionary.offsets;
    const int64_t wrong[] = {-1, 0, INT64_MAX, INT64_MIN};
    for (size_t i = 0; i < sizeof(wrong) / sizeof(*wrong); i++) {
        offsets[2] = wrong[i];
        assert_error(try_put("u", array), GPUC_E_INVALID, "offsets");
    }
    array = urls(0, _i ? N_URLS : 5);
    array.shape[0] = 1;
    array.data = &(int32_t){(int32_t)array.dictionary.count};
    assert_error(try_put("u", array), GPUC_E_RANGE, "outside its dictionary");
    assert_eval("len(u)", "2");
}

START_TEST(only_utf8_is_taken)
{
    const char *good[] = {"\x7f",         "\xc2\x80",     "\xdf\xbf",         "\xe0\xa0\x80",
                          "\xed\x9f\xbf", "\xef\xbf\xbf", "\xf0\x90\x80\x80", "\xf4\x8f\xbf\xbf"};
    const char *bad[] = {"\x80",          "\xc1\xbf",         "\xc2",
                         "\xc2\x80\x80",  "\xe0\x9f\xbf",     "\xe1\x80",
                         "\xed\xa0\x80",  "\xf0\x8f\xbf\xbf", "\xf1\x80\x80",
                         "\xf1\x80 \x80", "\xf4\x90\x80\x80", "\xf5\x80\x80\x80"};
    const char *other = _i ? long_text('a') : "a";
    for (size_t i = 0; i < sizeof(good) / sizeof(*good); i++)
        assert_ok(try_put("u", column_of(ARGS(test_format("1234567%s", good[i]), other), 2)));
    for (size_t i = 0; i < sizeof(bad) / sizeof(*bad); i++)
        assert_error(try_put("u", column_of(ARGS(test_format("1234567%s", bad[i]), other), 2)),
                     GPUC_E_VALUE, "UTF-8");
    assert_error(try_put("u", column_of(ARGS("\xc2", "\x80", other), 3)), GPUC_E_VALUE, "UTF-8");
}

START_TEST(entries_are_sorted_once)
{
    put_urls("u", 0, N_URLS);
    eval("numbers = cast(arange(3000), i32)");
    uint64_t plain = cost_of("kernel_launches", "r = argsort(numbers + 1)");
    ck_assert_uint_gt(cost_of("kernel_launches", "r = argsort(u)"), plain + 10);
    for (int i = 0; i < 4; i++)
        ck_assert_uint_eq(cost_of("kernel_launches", "r = argsort(u)"), plain);
    assert_eval("r[0]", test_format("%d", N_URLS - 1));
}

/* A radix sort alone would need a round for every few bytes. */
START_TEST(long_common_prefixes_take_few_rounds)
{
    enum {
        COUNT = 500
    };
    const char *text = long_text('b'), *texts[COUNT];
    for (int i = 0; i < COUNT; i++)
        texts[i] = text + LONG_BYTES - 1 - (ptrdiff_t)i * 20;
    assert_ok(try_put("u", column_of(texts, COUNT)));
    ck_assert_uint_lt(cost_of("kernel_launches", "r = argsort(u)"), 600);
    assert_eval("all(r == arange(500)[::-1])", "true");
}

/* TEXT_HASH adds up a function of each word xor its place's constant, so two words can trade. */
START_TEST(texts_with_one_hash_do_not_match)
{
    const uint64_t step = 0x9e3779b97f4a7c15;
    char *a = long_text('a'), *b = long_text('a');
    size_t at = 8;
    while ((step ^ (at + 1) * step) & 0x8080808080808080)
        at += 8;
    for (size_t i = 0; i < 8; i++)
        b[i] = b[at + i] = (char)('a' ^ (step ^ (at + 1) * step) >> 8 * i);
    ck_assert_uint_eq(strlen(b), LONG_BYTES);
    assert_ok(try_put("both", column_of(ARGS(b, a, b), 3)));
    assert_ok(try_put("one", column_of(ARGS(a), 1)));
    assert_eval("isin(both, one)", "[false, true, false]");
    assert_eval("join(table(s=one), table(s=both, row=arange(3)), on=\"s\").row", "[1]");
    assert_eval("count_distinct(concatenate([both[arange(30) % 3], one]))", "2");
}

START_TEST(hash_is_xxh64)
{
    const char *texts[70] = {long_text('b')};
    for (int i = 1; i < 70; i++)
        texts[i] = test_format("%.*s", i - 1, test_format("%s%s%s", url(i), url(2), url(3)));
    assert_ok(try_put("u", column_of(texts, 70)));
    const uint64_t *hashes = eval_value("hash(u)")->arrays->data;
    for (int i = 0; i < 70; i++)
        ck_assert_uint_eq(hashes[i], XXH64(texts[i], strlen(texts[i]), 0));
    assert_eval("hash(u[3:5]) == hash(u)[3:5]", "[true, true]");
}

START_TEST(an_append_extends_the_buffers)
{
    put_urls("u", 0, N_URLS);
    put_urls("more", N_URLS, 10);
    eval("u = concatenate([u, more]); old = u");
    uint64_t resident_bytes = counter("bytes_resident");
    for (int i = 2; i < 10; i++) {
        put_urls("more", N_URLS + 10 * i, 10);
        eval("u = concatenate([u, more])");
    }
    ck_assert_uint_eq(counter("bytes_resident"), resident_bytes);
    assert_eval("count_distinct(u); count_distinct(old)", "3090; 3010");
    assert_eval("max(u)", quoted_url(N_URLS + 99));
    assert_fails("u = concatenate([u, [\"lost\"]]); 1 // arange(1)", GPUC_E_VALUE, "zero");
    assert_eval("u = concatenate([u, [\"kept\"]]); len(u); u[-1]", "3091; \"kept\"");
}

START_TEST(an_append_looks_up_texts_that_repeat)
{
    put_urls("u", 0, N_URLS);
    put_urls("more", N_URLS - 8, 10);
    eval("u = u[arange(15000) % 3000]");
    uint64_t size_bytes = size_of("u");
    for (int i = 0; i < 3; i++)
        eval("u = concatenate([u, more])");
    ck_assert_uint_eq(size_of("u") - size_bytes,
                      30 * sizeof(int32_t) + 2 * (URL_BYTES + sizeof(int64_t)));
    assert_eval("all(u[-10:] == more); all(u[-30:-20] == more)", "true; true");
}

START_TEST(a_rolling_window_takes_constant_memory)
{
    enum {
        WINDOW = 100,
        STEP = 50,
        TURNS = 400,
    };
    put_urls("u", 0, WINDOW);
    uint64_t most_bytes[2] = {0};
    for (int turn = 0; turn < TURNS; turn++) {
        put_urls("more", WINDOW + turn * STEP, STEP);
        eval("u = concatenate([u[50:], more])");
        uint64_t *most = &most_bytes[turn >= TURNS / 2];
        uint64_t size_bytes = counter("bytes_resident") + counter("bytes_host");
        *most = size_bytes > *most ? size_bytes : *most;
    }
    ck_assert_uint_le(most_bytes[1], most_bytes[0]);
    ck_assert_uint_le(size_of("u"), 3 * size_of_urls(WINDOW));
    assert_eval("min(u)", quoted_url(TURNS * STEP));
}

START_TEST(many_parts_are_concatenated_in_linear_time)
{
    enum {
        PARTS = 400,
        EACH = 200
    };
    const char *text = "u = concatenate([";
    for (int i = 0; i < PARTS; i++) {
        put_urls(test_format("p%d", i), i * EACH, EACH);
        text = test_format("%sp%d, ", text, i);
    }
    ck_assert_uint_le(cost_of("kernel_launches", test_format("%s])", text)), 3 * (uint64_t)PARTS);
    ck_assert_uint_eq(size_of("u"), size_of_urls((uint64_t)PARTS * EACH));
    assert_eval("u[-200]", quoted_url(PARTS * EACH - 1));
}

START_TEST(a_dictionary_goes_to_another_device)
{
    put_urls("u", 0, N_URLS);
    ck_assert_uint_eq(cost_of("bytes_moved", "few = to(u[:4], \"mock1\")"), size_of_urls(4));
    eval("every = to(sort(u), \"mock1\")");
    assert_eval("every[1]", quoted_url(1));
    assert_eval("sum(isin(every, few)); max(fill_null(every, \"z\")) == max(few)", "4; true");
    assert_fails("u == every", GPUC_E_DEVICE, "mock1");
}

START_TEST(a_dictionary_is_spilled)
{
    session_stop();
    session_start(ARGS("--device", "mock", "--memory-limit", "600K"));
    for (int i = 0; i < 8; i++)
        put_urls(test_format("u%d", i), i, N_URLS);
    ck_assert_uint_gt(counter("bytes_spilled"), 0);
    for (int i = 0; i < 16; i++)
        assert_eval(test_format("min(u%d)", i % 8), quoted_url(i % 8));
}

START_TEST(a_replay_makes_a_dictionary_of_its_own)
{
    put_urls("u", 0, N_URLS);
    put_vector("rows", GPUC_I64, (int64_t[]){0, 0}, 2);
    uint64_t replays = counter("replays");
    for (int i = 0; i < 6; i++) {
        put_vector("rows", GPUC_I64, (int64_t[]){i, 100 - i}, 2);
        assert_eval("copy(u[rows])", test_format("[%s, %s]", quoted_url(N_URLS - 1 - i),
                                                 quoted_url(N_URLS - 101 + i)));
    }
    ck_assert_uint_ge(counter("replays") - replays, 3);
}

START_TEST(work_on_each_groups_text_is_by_group)
{
    put_urls("u", 0, N_URLS);
    eval("k = arange(3000) % 2");
    assert_answers({"group_by(k, x=min(u) < max(u)).x", "bool[2]", "[true, true]"},
                   {"group_by(k, x=hash(min(u)) == hash(u[-1])).x", "bool[2]", "[false, true]"},
                   {"group_by(k, x=isin(min(u), u[-1:])).x", "bool[2]", "[false, true]"},
                   {"group_by(k, x=minimum(max(u), \"a\")).x", "str[2]", "[\"a\", \"a\"]"},
                   {"group_by(k, x=substring(min(u), 26)).x", "str[2]", "[\"1\", \"0\"]"},
                   {"group_by(k, x=concat_text(\"n\", cast(count(), str))).x", "str[2]",
                    "[\"n1500\", \"n1500\"]"},
                   {"group_by(k, x=regexp_matches(min(u), \"1$\")).x", "bool[2]", "[true, false]"},
                   {"group_by(k, x=regexp_extract(min(u), \".$\")).x", "str[2]", "[\"1\", \"0\"]"});
}

START_TEST(texts_on_the_device_serve_wherever_texts_do)
{
    assert_ok(try_put("fruit", column_of(ARGS("pear", "fig", "", "pear", long_text('a')), 5)));
    eval("s = fruit[:4]");
    assert_answers(
        {"sort(reshape(s, [2, 2]))", "str[2, 2]", "[[\"fig\", \"pear\"], [\"\", \"pear\"]]"},
        {"unique(reshape(s[[0, 1, 3, 1]], [2, 2]), axis=0)", "str[1, 2]", "[[\"pear\", \"fig\"]]"},
        {"reshape(s[:2], [2, 1]) <= s[1:3]", "bool[2, 2]", "[[false, false], [true, false]]"},
        {"argmax(s)", "i64", "0"},
        {"clip(s, \"b\", \"g\")", "str[4]", "[\"g\", \"fig\", \"b\", \"g\"]"},
        {"let x = s; x[2] = \"kiwi\"; x", "str[4]", "[\"pear\", \"fig\", \"kiwi\", \"pear\"]"},
        {"table(fig=[7])[s[1]]", "i64[1]", "[7]"},
        {"searchsorted(sort(s), [\"g\", \"\"])", "i64[2]", "[2, 0]"},
        {"window(table(s=s), order=\"s\", r=rank()).r", "i64[4]", "[3, 2, 1, 3]"},
        {"let x = s[0]; for i in range(40) { x = minimum(x, s[i % 2]) }; x", "str", "\"fig\""},
        {"s[s != \"fig\"] == s[s != \"\"]", "bool[3]", "[true, false, true]"});
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("dictionaries");
    TCase *tcase = session_case(suite, "dictionaries");
    tcase_add_test(tcase, a_large_dictionary_takes_device_memory_and_no_host_memory);
    tcase_add_loop_test(tcase, a_download_holds_only_its_own_strings, 0, 2);
    tcase_add_test(tcase, a_download_is_sorted_and_distinct_unless_it_need_not_be);
    tcase_add_loop_test(tcase, a_copy_and_a_saved_file_hold_only_their_own_strings, 0, 2);
    tcase_add_test(tcase, a_saved_dictionary_comes_back);
    tcase_add_loop_test(tcase, bad_offsets_and_codes_are_refused, 0, 2);
    tcase_add_loop_test(tcase, only_utf8_is_taken, 0, 2);
    tcase_add_test(tcase, entries_are_sorted_once);
    tcase_add_test(tcase, long_common_prefixes_take_few_rounds);
    tcase_add_test(tcase, texts_with_one_hash_do_not_match);
    tcase_add_test(tcase, hash_is_xxh64);
    tcase_add_test(tcase, an_append_extends_the_buffers);
    tcase_add_test(tcase, an_append_looks_up_texts_that_repeat);
    tcase_add_test(tcase, a_rolling_window_takes_constant_memory);
    tcase_add_test(tcase, many_parts_are_concatenated_in_linear_time);
    tcase_add_test(tcase, a_dictionary_goes_to_another_device);
    tcase_add_test(tcase, a_dictionary_is_spilled);
    tcase_add_test(tcase, a_replay_makes_a_dictionary_of_its_own);
    tcase_add_test(tcase, work_on_each_groups_text_is_by_group);
    tcase_add_test(tcase, texts_on_the_device_serve_wherever_texts_do);
    return suite;
}
