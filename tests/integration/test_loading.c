/* Tables that arrive in parts: the library's loads, the CSV reader's threads, and gpucli's folders
 * and appends. */
#include <stdlib.h>
#include <sys/stat.h>

#include "formats/format.h"
#include "odd_csv.h"
#include "session.h"

#define ITEMS(type, ...) ((const type[]){__VA_ARGS__})
#define COLUMN(name, gpuc_type, type, ...)                                     \
    {                                                                          \
        name, gpuc_type, 1, {sizeof(ITEMS(type, __VA_ARGS__)) / sizeof(type)}, \
            ITEMS(type, __VA_ARGS__)                                           \
    }
#define INTS(name, ...) COLUMN(name, GPUC_I64, int64_t, __VA_ARGS__)
#define FLOATS(name, ...) COLUMN(name, GPUC_F64, double, __VA_ARGS__)
#define ROWS(kind, ...)                                                               \
    (&(gpuc_value){kind, sizeof(ITEMS(gpuc_array, __VA_ARGS__)) / sizeof(gpuc_array), \
                   ITEMS(gpuc_array, __VA_ARGS__)})
#define TABLE(...) ROWS(GPUC_TABLE, __VA_ARGS__)

static gpuc_load *load;

static gpuc_status begin(const char *name, uint64_t flags)
{
    gpuc_load_free(load);
    return gpuc_load_new(session.conn, name, &(gpuc_load_options){sizeof(gpuc_load_options), flags},
                         &load, &session.err);
}

static gpuc_status write_rows(int64_t first_row, const gpuc_value *rows)
{
    return gpuc_load_write(load, first_row, rows, NULL, &session.err);
}

static void abandon(void)
{
    gpuc_load_free(load);
    load = NULL;
}

static gpuc_status commit(void)
{
    gpuc_status status = gpuc_load_commit(load, &session.err);
    abandon();
    return status;
}

static gpuc_status append(const char *name, const gpuc_value *rows)
{
    gpuc_status status = begin(name, GPUC_APPEND);
    if (status == GPUC_OK)
        status = write_rows(0, rows);
    if (status == GPUC_OK)
        return commit();
    abandon();
    return status;
}

START_TEST(writes_come_in_any_order_and_replace_what_they_cover)
{
    assert_ok(begin("t", 0));
    assert_ok(write_rows(4, TABLE(INTS("a b", 5, 6), INTS("", 0, 0))));
    assert_ok(write_rows(0, TABLE(INTS("a b", 1, 2, 3, 4))));
    assert_ok(write_rows(1, TABLE(INTS("a b", 20))));
    assert_ok(write_rows(3, TABLE(INTS("a b", 40, 50), FLOATS("", 0.5, 1.5))));
    assert_ok(write_rows(5, TABLE(FLOATS("", 2.5))));
    assert_fails("t", GPUC_E_NOT_FOUND, "'t'");
    assert_ok(commit());
    assert_eval("t[\"a b\"]; t[\"\"]", "[1, 20, 3, 40, 50, 6]; [null, null, null, 0.5, 1.5, 2.5]");
}

START_TEST(rows_of_nothing_but_nulls_take_their_columns_type)
{
    assert_ok(begin("t", 0));
    gpuc_array nulls = FLOATS("v", 0, 0);
    nulls.validity = ITEMS(uint8_t, 0);
    assert_ok(write_rows(0, TABLE(nulls)));
    assert_ok(write_rows(2, TABLE({"v", GPUC_I8, 2, {1, 2}, ITEMS(int8_t, 7, 8)})));
    assert_ok(commit());
    assert_type("t", "{v: i8[3, 2]}");
    assert_eval("t.v", "[[null, null], [null, null], [7, 8]]");
}

START_TEST(a_load_that_fails_or_is_abandoned_changes_nothing_and_keeps_no_memory)
{
    eval("t = table(a=[1, 2])");
    uint64_t resident_bytes = counter("bytes_resident");
    assert_ok(begin("t", 0));
    assert_ok(write_rows(0, TABLE(INTS("a", 1))));
    assert_ok(write_rows(1, TABLE(FLOATS("a", 1.5))));
    assert_error(commit(), GPUC_E_TYPE, "column 'a': row 0 is i64, but row 1 is f64");
    assert_ok(begin("t", GPUC_APPEND));
    assert_ok(write_rows(0, TABLE(INTS("a", 3))));
    assert_error(write_rows(-1, TABLE(INTS("a", 3))), GPUC_E_RANGE, "row -1");
    assert_error(commit(), GPUC_E_INVALID, "already failed");
    assert_ok(begin("t", 0));
    assert_ok(write_rows(0, TABLE(INTS("a", 3))));
    abandon();
    assert_eval("t", "{a: [1, 2]}");
    ck_assert_uint_eq(counter("bytes_resident"), resident_bytes);
}

START_TEST(more_pieces_than_one_request_joins_keep_their_order)
{
    assert_ok(begin("x", 0));
    for (int64_t i = 0; i < 1100; i++)
        assert_ok(write_rows(i, ROWS(GPUC_ARRAY, INTS(NULL, i))));
    assert_ok(commit());
    assert_eval("all(x == arange(1100))", "true");
}

START_TEST(an_append_keeps_the_types_and_the_device)
{
    eval("rows = to(table(n=cast([1], i8), x=cast([0.5], f16)), \"mock1\")\n"
         "docs = zeros([1, 2], dtype=f16)");
    assert_ok(append("rows", TABLE(INTS("x", 2), FLOATS("n", 3))));
    assert_type("rows", "{n: i8[2], x: f16[2]}");
    assert_eval("rows", "{n: [1, 3], x: [0.5, 2]}");
    assert_ok(append("docs", ROWS(GPUC_ARRAY, FLOATS(NULL, 1.5, 2))));
    assert_type("docs", "f16[2, 2]");
    assert_eval("docs", "[[0, 0], [1.5, 2]]");
}

START_TEST(a_clash_names_each_column_and_appends_nothing)
{
    eval("t = table(n=cast([1], i8), s=[\"a\"], v=[[1, 2]]); k = 3");
    assert_error(append("t", TABLE(INTS("s", 1), INTS("v", 1), INTS("z", 1))), GPUC_E_TYPE,
                 "column 's' is str in 't', but i64 in the new rows\n"
                 "column 'v' is i64[2] in 't', but i64 in the new rows\n"
                 "column 'z' is in the new rows, but not in 't'");
    assert_error(append("t", TABLE(INTS("n", 300))), GPUC_E_VALUE, "column 'n' is i8 in 't'");
    assert_error(append("t", TABLE(INTS("n", 2))), GPUC_E_SHAPE, "column 's' is in 't', but not");
    assert_error(append("t", ROWS(GPUC_ARRAY, INTS(NULL, 2))), GPUC_E_TYPE, "'t' is a table");
    assert_error(append("k", TABLE(INTS("n", 2))), GPUC_E_TYPE, "'k' is no table");
    assert_error(append("u", TABLE(INTS("n", 2))), GPUC_E_NOT_FOUND, "cannot append");
    assert_eval("t.n", "[1]");
}

static const char *notes;
static int n_writes;

static void keep_note(const char *path, const char *message)
{
    notes = test_format("%s%s: %s\n", notes, path, message);
}

static gpuc_status write_part(struct destination *destination, int64_t first_row,
                              const gpuc_value *rows, struct failure *err)
{
    (void)destination;
    n_writes++;
    return gpuc_load_write(load, first_row, rows, NULL, &err->library);
}

/* Gives the notes or the failure, and leaves a table that loads under `name`. */
static const char *read_csv(const char *const *paths, size_t n_paths, const char *name,
                            struct format_options options)
{
    struct destination destination = {name, .write = write_part};
    options.destination = &destination;
    options.note = keep_note;
    notes = "";
    assert_ok(begin(name, 0));
    struct dataset dataset;
    struct failure err = {0};
    if (format_read_all(paths, n_paths, &options, &dataset, &err) == GPUC_OK) {
        assert_ok(write_rows(0, &dataset.value));
        assert_ok(commit());
    } else {
        notes = test_format("failed: %s", failure_message(&err));
        abandon();
    }
    dataset_fini(&dataset);
    failure_clear(&err);
    return notes;
}

static const char *as_text(const char *name)
{
    const gpuc_value *table = eval_value(name);
    const char *path = temp_path("out.csv"), *nullable = "";
    struct failure err = {0};
    ck_assert(format_write(path, &(struct format_options){0}, table, &err) == GPUC_OK);
    for (size_t i = 0; i < table->n_arrays; i++)
        nullable = test_format("%s%d", nullable, table->arrays[i].nullable);
    return test_format("%s %s\n%s", type_text(table), nullable, file_read(path, NULL));
}

START_TEST(threads_chunks_and_parts_change_no_result_note_or_failure)
{
    int n_loaded = 0;
    for (unsigned seed = 0; seed < 150; seed++) {
        const char *path = temp_path("odd.csv");
        FILE *file = fopen(path, "w");
        odd_csv_write(file, seed);
        fclose(file);
        const char *paths[] = {path, path};
        size_t n_paths = seed % 8 ? 1 : 2;
        struct format_options divided = {
            .n_threads = 2 + (int)seed % 3, .chunk_bytes = 100 + 37 * seed, .part_bytes = 9000};
        const char *whole =
            read_csv(paths, n_paths, "whole", (struct format_options){.n_threads = 1});
        const char *in_parts = read_csv(paths, n_paths, "parts", divided);
        ck_assert_msg(strcmp(whole, in_parts) == 0, "seed %u: %s, but %s", seed, whole, in_parts);
        if (strncmp(whole, "failed", strlen("failed")) == 0)
            continue;
        n_loaded++;
        ck_assert_msg(strcmp(as_text("whole"), as_text("parts")) == 0, "seed %u", seed);
    }
    ck_assert_int_gt(n_loaded, 75);
    ck_assert_int_gt(n_writes, 4 * n_loaded);
}

START_TEST(a_column_of_distinct_texts_loads_whole)
{
    const char *path = temp_path("keys.csv");
    FILE *file = fopen(path, "w");
    fputs("key,n\n", file);
    for (int i = 0; i < 80000; i++)
        fprintf(file, "k%d,%d\n", i % 70000, i);
    fclose(file);
    ck_assert_str_eq(read_csv(&path, 1, "t", (struct format_options){.n_threads = 2}), "");
    assert_eval("t.n[t.key == \"k9999\"]; t.key[-1]", "[9999, 79999]; \"k9999\"");
}

/* Makes the folders that `name` has in it. */
static const char *csv(const char *name, const char *text)
{
    for (const char *slash = name; (slash = strchr(slash + 1, '/'));)
        mkdir(temp_path(test_format("%.*s", (int)(slash - name), name)), 0700);
    return temp_file(name, text, strlen(text));
}

#define assert_put(...) ck_assert_str_eq(GPUCLI("put", __VA_ARGS__).err, "")
#define assert_refused(part, ...) assert_contains(GPUCLI("put", __VA_ARGS__).err, part)

START_TEST(several_files_get_their_types_from_all_of_their_rows)
{
    const char *first = csv("1.csv", "zip,day,note\n10001,03/04/2020,\n");
    const char *second = csv("2.csv", "note;zip;day;\nhi;02134;31/12/1970;\n");
    assert_put("t", first, second);
    assert_eval("t", "{zip: [\"10001\", \"02134\"], day: [18355, 364], note: [null, \"hi\"]}");
    struct outcome piped = GPUCLI_INPUT("zip,day,note\n1,?,\n", "put", "t", second, "-");
    assert_contains(piped.err, "standard input: column 'day' has '?' on line 2");
    assert_eval("t.day", "[364, null]");
}

START_TEST(a_folder_is_its_files_in_order_with_a_column_for_each_key)
{
    csv("out/year=2024/zip=02134/part-10.csv", "n\n2\n");
    csv("out/year=2024/zip=02134/part-9.csv", "n\n1\n");
    csv("out/year=2025/zip=a%2Fb/0.csv", "n\n3\n");
    csv("out/year=__HIVE_DEFAULT_PARTITION__/zip=NA/0.csv", "n\n4\n");
    csv("out/_SUCCESS", "done");
    csv("out/year=2024/.part-9.csv.crc", "\1");
    csv("out/year=2024/empty", "");
    csv("out/_temporary/0.csv", "n\n9\n");
    assert_put("t", temp_path("out"));
    assert_eval("t", "{n: [1, 2, 3, 4], year: [2024, 2024, 2025, null], "
                     "zip: [\"02134\", \"02134\", \"a/b\", \"NA\"]}");
    assert_put("t", temp_path("out/year=2025"), "--append");
    assert_eval("t[-1:]", "{n: [3], year: [2025], zip: [\"a/b\"]}");
    assert_put("t", temp_path("out/year=2024/zip=02134/part-9.csv"));
    assert_eval("t", "{n: [1]}");
    assert_put("t", temp_path("out/year=2024"), temp_path("out/year=2025"), "--columns", "year,n");
    assert_eval("t", "{year: [2024, 2024, 2025], n: [1, 2, 3]}");
}

START_TEST(files_that_are_no_one_table_are_refused_by_name)
{
    const char *ab = csv("ab.csv", "a,b\n1,2\n"), *a = csv("a.csv", "a\n3\n");
    assert_refused("a.csv: it has no column 'b', unlike", "t", ab, a);
    assert_refused("ab.csv: it has a column 'b', unlike", "t", a, ab);
    assert_refused("bad.csv: line 3:", "t", a, csv("bad.csv", "a\n1\n\"2\n"), a);
    assert_refused("x.npy: it is npy and", "t", a, csv("x.npy", "\x93NUMPY"));
    csv("keys/k=1/0.csv", "a\n1\n");
    csv("keys/loose.csv", "a\n1\n");
    assert_refused("loose.csv: it is in no folder that gives the column 'k'", "t",
                   temp_path("keys"));
    csv("none/_SUCCESS", "");
    assert_refused("holds no files", "t", temp_path("none"));
    csv("lake/_delta_log/0.json", "{}");
    assert_refused("Delta Lake", "t", temp_path("lake"));
    assert_refused("--except names 'c', but the columns are 'a', 'b'", "t", ab, "--except", "c");
    assert_refused("--except leaves no column", "t", a, "--except", "a");
    assert_fails("t", GPUC_E_NOT_FOUND, "'t'");
    assert_put("t", ab, a, "--except", "b");
    assert_eval("t", "{a: [1, 3]}");
}

START_TEST(put_append_reads_with_the_tables_types)
{
    assert_put("t", csv("1.csv", "id,zip,note\n1,02134,hi\n"), "--types", "id=u8");
    assert_put("t", csv("2.csv", "note,id,zip\n,2,10001\n"), "--append");
    assert_put("t", csv("3.csv", "3,7,yo\n"), "--append", "--no-header");
    assert_refused("line 3: '300' in column 'id' is not of type u8, which the table has", "t",
                   csv("4.csv", "id,zip,note\n4,,\n300,,\n"), "--append");
    assert_type("t", "{id: u8[3], zip: str[3], note: str[3]}");
    assert_eval("t", "{id: [1, 2, 3], zip: [\"02134\", \"10001\", \"7\"], "
                     "note: [\"hi\", null, \"yo\"]}");
    assert_contains(GPUCLI_INPUT("id,zip,note\n?,,\n", "put", "t", "-", "--append").err,
                    "column 'id' has '?' on line 2, read as null");
    assert_eval("t.id", "[1, 2, 3, null]");
}

START_TEST(an_append_notes_what_the_tables_type_drops)
{
    static const char *const cases[][2] = {
        {"n,x\n02134,1\n", "column 'n' has a leading zero on line 2"},
        {"n,x\n5,1\n+4930123456,1\n", "column 'n' has what may be a phone number on line 3"},
        {"n,x\n1,9007199254740993\n", "column 'x' has more digits than f64 keeps on line 2"},
    };
    assert_put("t", csv("1.csv", "n,x\n10001,0.5\n"));
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        const char *note = GPUCLI_INPUT(cases[i][0], "put", "t", "-", "--append").err;
        assert_contains(note, cases[i][1]);
        assert_contains(note, "confirms that, or load the whole table with --types");
    }
    ck_assert_str_eq(GPUCLI_INPUT(cases[0][0], "put", "t", "-", "--append", "--types", "n=i64").err,
                     "");
    assert_eval("t.n", "[10001, 2134, 5, 4930123456, 1, 2134]");
    assert_refused("--types chooses another when the table is first loaded", "t",
                   csv("2.csv", "n,x\n1,late\n"), "--append");
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("loading");
    TCase *library = session_case(suite, "library");
    tcase_add_test(library, writes_come_in_any_order_and_replace_what_they_cover);
    tcase_add_test(library, rows_of_nothing_but_nulls_take_their_columns_type);
    tcase_add_test(library, a_load_that_fails_or_is_abandoned_changes_nothing_and_keeps_no_memory);
    tcase_add_test(library, more_pieces_than_one_request_joins_keep_their_order);
    tcase_add_test(library, an_append_keeps_the_types_and_the_device);
    tcase_add_test(library, a_clash_names_each_column_and_appends_nothing);
    TCase *threads = session_case(suite, "threads");
    tcase_set_timeout(threads, 240);
    tcase_add_test(threads, threads_chunks_and_parts_change_no_result_note_or_failure);
    tcase_add_test(threads, a_column_of_distinct_texts_loads_whole);
    TCase *put = session_case(suite, "put");
    tcase_add_test(put, several_files_get_their_types_from_all_of_their_rows);
    tcase_add_test(put, a_folder_is_its_files_in_order_with_a_column_for_each_key);
    tcase_add_test(put, files_that_are_no_one_table_are_refused_by_name);
    tcase_add_test(put, put_append_reads_with_the_tables_types);
    tcase_add_test(put, an_append_notes_what_the_tables_type_drops);
    return suite;
}
