/* CSV and TSV: inference, files as people save them, the flags, and reading back what is written.
 */
#include <glob.h>
#include <stdlib.h>

#include "format_rig.h"
#include "formats/csv/cell.h"
#include "formats/csv/text_stream.h"

static const char clean[] =
    "name,n,price,day\nCaf\u00E9,1,2.5,2020-01-31\nTea,,1234.75,2020-02-01\n";

static void check_is_clean(const gpuc_value *table)
{
    ck_assert_str_eq(column_types(table), "str i64 f64 date");
    ck_assert_str_eq(as_csv(table, NULL), clean);
}

static const char *const spellings[] = {
    "\uFEFFname,n,price,day\r\nCaf\u00E9,1,2.5,2020-01-31\r\nTea,NA,1234.75,2020-02-01",
    "name,n,price,day\rCaf\xE9,1,25e-1,2020/1/31\rTea,n/a,\"1,234.75\",2020/2/1\r",
    "sep=;\nname;n;price;day\nCaf\u00E9;1;2,5;31.01.2020\nTea;-;1.234,75;01.02.2020\n",
    "name\tn\tprice\tday\nCaf\u00E9\t1\t2.5\t1/31/20\nTea\t\t1234.75\t2/1/20\n",
    "name|n|price|day\nCaf\u00E9|+1|2.50|31/01/2020\nTea|NULL|1'234.75|01/02/2020\n",
    "Sales\n\nname,n,price,day\nCaf\u00E9,1,2.5,31-Jan-20\n\n  \nTea,,1234.75,\"February 1, "
    "2020\"\n",
    "Sales,,,\nBy:,me,,\n,,,\nname,n,price,day\nCaf\u00E9,1,2.5,31 Jan 2020\n,,,\n"
    "Tea,,1234.75,1 Feb 2020\n,,,\n",
    "name , n, price, day,\n Caf\u00E9\u00A0, 1, 2.5 , 2020-01-31,\nTea, , 1234.75, 2020-02-01,\n",
    "\"name\",\"n\",\"price\",\"day\"\n\"Caf\u00E9\",\"1\",\"2.5\",\"2020-01-31\"\n"
    "\"Tea\",\"\",\"1234.75\",\"2020-02-01\"\n",
    "name,n,price,day\n-,-,,--\nCaf\u00E9,1,2.5,2020-01-31\nTea,-,1234.75,2020-02-01\n",
    "name,n,price,day\nCaf\u00E9,1,\"2,5\",2020-01-31\nTea,,\"1234,75\",2020-02-01\n",
};

START_TEST(files_as_people_save_them_load_as_the_clean_one)
{
    check_is_clean(load(csv_file(spellings[_i]), NULL));
}

START_TEST(utf16_loads_in_either_order_with_or_without_a_mark)
{
    bool is_big_endian = _i % 2;
    struct byte_buffer bytes = {0};
    for (struct byte_span rest = span_of(test_format("%s%s", _i / 2 ? "\uFEFF" : "", clean));
         rest.size;) {
        uint32_t code;
        size_t size = utf8_decode(rest, &code);
        uint8_t unit[] = {code >> (is_big_endian ? 8 : 0), code >> (is_big_endian ? 0 : 8)};
        ck_assert(buffer_append(&bytes, unit, 2));
        rest = (struct byte_span){rest.bytes + size, rest.size - size};
    }
    check_is_clean(load(temp_file("wide.txt", test_keep(bytes.data), bytes.size), NULL));
}

START_TEST(gzip_is_written_and_read_and_a_cut_one_refused)
{
    const char *path = save("t.tsv.gz", load(csv_file(clean), NULL), NULL);
    assert_contains(gunzip(path), "name\tn\tprice\tday\n");
    check_is_clean(load(path, NULL));
    size_t size;
    const char *bytes = file_read(path, &size);
    assert_contains(load_failure(temp_file("cut.csv.gz", bytes, size - 9), NULL), "truncated");
}

static const struct {
    const char *text, *types, *written; /* NULL if it is written as it was read */
    struct format_options options;
} readings[] = {
    {"a\n007\n12\n", "str"},
    {"a\n1.50\n2\nx\n", "str"},
    {"a\n1\n\n3\n\n", "i64"},
    {"a,b\n18446744073709551615,-9223372036854775808\n", "u64 i64"},
    {"a\n12345678901234567890123\n", "str"},
    {"a\n0.5\n9007199254740993\n", "str", "a\n\"0.5\"\n\"9007199254740993\"\n"},
    {"a\n1\nNaN\n-Infinity\n", "f64", "a\n1.0\nnan\n-inf\n"},
    {"a,b\nTRUE,None\nfalse,Some\n", "bool str", "a,b\ntrue,None\nfalse,Some\n"},
    {"a\n1.2.10\n10-11-12\n2021-02-29\n", "str"},
    {"a\n2020-01-01\n2020-01-01T09:30:00.5+01:00\n1/31/2020 12:05 AM\n", "timestamp",
     "a\n2020-01-01 00:00:00\n2020-01-01 08:30:00.500000\n2020-01-31 00:05:00\n"},
    {"a,b\n03/04/2020,12/31/2020\n", "date date", "a,b\n2020-03-04,2020-12-31\n"},
    {"a;b\n1,234;0,5\n", "f64 f64", "a,b\n1.234,0.5\n"},
    {"a,b\n\"1,234\",1.234\n", "i64 f64", "a,b\n1234,1.234\n"},
    {"a,b\n1,\n", "i64 f64"},
    {"a,b\n", "f64 f64"},
    {",a,a\n0,x,5\" nail\n", "i64 str str", "c0,a,a_2\n0,x,\"5\"\" nail\"\n"},
    {"land,2019,2020\nPeru,1,2\n", "str i64 i64"},
    {"a,b\n\"1\",\"\"\n\"2\",\"NA\"\n", "str str"},
    {"a\n\" x\"\n\"y;z\"\n\"two\nlines\"\n", "str"},
    {"1,x\n2,y\n", "i64 str", "c0,c1\n1,x\n2,y\n", {.no_header = true}},
    {"\n5\n", "i64", "c0\n\n5\n", {.no_header = true}},
    {"1,2\n3,4\n", "i64 i64", NULL, {.header = true}},
    {"1,x\n", "i64 str", "p,\"q,r\"\n1,x\n", {.names = "p,\"q,r\""}},
    {"a,b\n1,2\n", "i64 i64", "p,q\n1,2\n", {.names = "p,q"}},
    {"a,b,c\n1,03/04/2020,3\n", "i64 i64", "c,a\n3,1\n", {.columns = "c,a"}},
    {"a,b,c\n007,12.0,NA\n", "u8 i16 str", "a,b,c\n7,12,\"NA\"\n", {.types = "a=u8,b=i16,str"}},
    {"a,b\n0.1,1\n", "f16 bool", "a,b\n0.1,true\n", {.types = "f16,bool"}},
    {"a b\n1 2\n", "i64 i64", "a,b\n1,2\n", {.delimiter = " "}},
    {"a\n03/04/2020\n", "date", "a\n2020-04-03\n", {.date_order = "dmy"}},
    {"a\n03/04/2020\n", "date", "a\n2020-03-04\n", {.date_order = "mdy"}},
    {"a;b\n1.234;x\n", "i64 str", "a,b\n1234,x\n", {.decimal = "comma"}},
    {"a\n\xC4\xE0\n", "str", "a\n\u0414\u0430\n", {.encoding = "cp1251"}},
    {"x,y\na,b\n1,2\n", "i64 i64", "a,b\n1,2\n", {.skip = "1"}},
    {"a,b\n-,-\n1,2\n", "i64 i64", "a,b\n,NA\n1,2\n", {.keep_empty_rows = true}},
    {"a,b\n\"-\",\"-\"\nx,y\n", "str str"},
    {"a,b\n1,2\n,\n", "i64 i64", "a,b\n1,2\n,NA\n", {.keep_empty_rows = true}},
};

START_TEST(columns_get_their_types_and_read_back)
{
    const gpuc_value *table = load(csv_file(readings[_i].text), &readings[_i].options);
    ck_assert_str_eq(column_types(table), readings[_i].types);
    ck_assert_str_eq(as_csv(table, NULL),
                     readings[_i].written ? readings[_i].written : readings[_i].text);
    const gpuc_value *again = load(temp_path("out.csv"), OPTIONS(.header = true));
    if (!readings[_i].options.types)
        ck_assert_str_eq(value_text(again), value_text(table));
}

static const struct {
    const char *text, *message;
    struct format_options options;
} refusals[] = {
    {"a\n01/01/2020\n03/04/2020\n", "line 3: '03/04/2020' in column 'a' is ambiguous"},
    {"a\n03/04/2020\n", "--date-order"},
    {"a;b\n1.234;x\n", "--decimal"},
    {"1,2\n3,4\n", "line 1 looks like data, not a header; pass --no-header"},
    {"a,b\r\n\"x\r\ny\",2\r\n1,2,3\r\n", "line 4: it has 3 fields where line 1 has 2"},
    {"a,b\n1,2\n3", "line 3: it has 1 field where"},
    {"a,b\n1,\"open\n2,3\n", "line 2: a quote is never closed"},
    {"a,b\n\"Big\" apple,3\n\"x\",4\n", "line 2: text follows a closing quote"},
    {"a\n\u00E9\n\xE9x\n", "line 3: this is not UTF-8 text; name the encoding with --encoding"},
    {"\n \n", "no rows"},
    {"a\n255\n256\n", "line 3: '256' in column 'a' is not of type u8", {.types = "u8"}},
    {"a,b\n1,1\n1,x\ny,1\n1,2,3\n", "line 3: 'x' in column 'b'", {.types = "u8"}},
    {"a\n\x1B[2J\n", "'\\x1b[2J' in column", {.types = "i32"}},
    {"a\n1\n", "'int' is no type", {.types = "a=int"}},
    {"a,b\n1,2\n", "--columns names 'z', but the columns are 'a', 'b'", {.columns = "z"}},
    {"a,b\n1,2\n", "2 columns, but --names gives 1", {.names = "z"}},
    {"a\n1\n", "unknown encoding", {.encoding = "runes"}},
};

START_TEST(refusals_name_the_line_and_the_flag)
{
    assert_contains(load_failure(csv_file(refusals[_i].text), &refusals[_i].options),
                    refusals[_i].message);
}

static const char *const guesses[][2] = {
    {"a\n1\n2\nabout 3\n", "column 'a' is text because line 4 has 'about 3'"},
    {"Report\na,b\n1,2\n", "above line 2"},
    {"a,b\n1,2\n,\n", "left out 1 row"},
    {"a,b\n-,-\n1,2\n", "left out line 2, which has only dashes"},
    {"a,b\nx,2\nTotal,2\n", "line 3 looks like totals"},
    {"a\n\xE9\n", "Windows-1252"},
};

START_TEST(guesses_are_noted)
{
    load(csv_file(guesses[_i][0]), NULL);
    assert_contains(rig_notes, guesses[_i][1]);
}

START_TEST(the_last_row_of_a_long_file_can_change_every_type)
{
    enum {
        N_ROWS = 30000
    };
    FILE *file = fopen(temp_path("long.csv"), "w");
    ck_assert_ptr_nonnull(file);
    fputs("whole,code,day,word\n", file);
    for (int i = 0; i < N_ROWS; i++)
        fprintf(file, "%d,%d.50,03/04/2020,\"\u20AC,%d\"\r\n", i, i, i % 999);
    fputs("0.5,x,12/31/2020,\n", file);
    fclose(file);
    const gpuc_value *table = load(temp_path("long.csv"), NULL);
    ck_assert_str_eq(column_types(table), "f64 str date str");
    const char *line = strchr(as_csv(table, NULL), '\n') + 1;
    for (int i = 0; i < N_ROWS; i++, line = strchr(line, '\n') + 1) {
        char expected[64];
        int size = sprintf(expected, "%d.0,%d.50,2020-03-04,\"\u20AC,%d\"\n", i, i, i % 999);
        if (strncmp(line, expected, (size_t)size) != 0)
            ck_abort_msg("row %d is %.60s", i, line);
    }
    ck_assert_str_eq(line, "0.5,x,2020-12-31,\n");
}

static struct byte_span random_number(char *text)
{
    size_t size = (size_t)random() % 23;
    for (size_t i = 0; i < size + CSV_PADDING_BYTES; i++)
        text[i] = (char)(random() % 12 ? '0' + random() % 10 : "..,,-e /:\xFA"[random() % 10]);
    if (random() % 3 == 0)
        *text = '-';
    return (struct byte_span){text, size};
}

/* Whether the text is like -12 or, for a float, 3.25; if so, gives the C library's reading. */
static bool parse_with_libc(struct byte_span text, struct cell_format format, uint64_t *bits)
{
    char plain[24] = "", *digits = plain + (text.size > 0 && *text.bytes == '-');
    memcpy(plain, text.bytes, text.size);
    size_t n_whole = strspn(digits, "0123456789");
    char *rest = digits + n_whole;
    if (format.type == GPUC_F64 && *rest == (format.style == STYLE_COMMA ? ',' : '.')) {
        *rest++ = '.';
        rest += strspn(rest, "0123456789");
    }
    double value = strtod(plain, NULL);
    *bits =
        format.type == GPUC_I64 ? (uint64_t)strtoll(plain, NULL, 10) : element_load(&value, 8, 0);
    return !*rest && n_whole > 0 && n_whole <= (format.type == GPUC_I64 ? 18 : 15) &&
           (*digits != '0' || n_whole == 1);
}

START_TEST(numbers_read_alike_in_runs_alone_and_with_libc)
{
    struct cell_format format = {_i / 2 ? GPUC_F64 : GPUC_I64, _i % 2 ? STYLE_COMMA : STYLE_POINT};
    int n_plain = 0;
    for (int i = 0; i < 100000; i++) {
        char text[23 + CSV_PADDING_BYTES] = "";
        struct csv_cell cell = {random_number(text)};
        uint64_t in_run = 0, alone = 0, expected;
        bool fits = cells_parse_numbers(&(struct csv_row){1, 1, &cell}, 1, 0, format, ~0U, &in_run);
        bool is_plain = parse_with_libc(cell.text, format, &expected);
        n_plain += is_plain;
        if ((fits &&
             (cell_parse_number(cell.text, format, &alone) == FIT_NONE || in_run != alone)) ||
            (is_plain && (!fits || in_run != expected)))
            ck_abort_msg("they differ on '%.*s'", (int)cell.text.size, text);
    }
    ck_assert_int_gt(n_plain, 25000);
}

START_TEST(rows_split_alike_wherever_a_chunk_ends)
{
    static const char rows[] = "\r\n \"a\"\"\r\nb\" ,5\" nail\r\n\"\"\"\",\"c,\"\rx,\"y\"";
    for (int cut = 0; cut < (int)sizeof(rows); cut++) {
        const char *head = test_format("p,q\nr,%*s", TEXT_CHUNK_BYTES - 6 - cut, "s");
        ck_assert_str_eq(as_csv(load(csv_file(test_format("%s%s", head, rows)), NULL), NULL),
                         "p,q\nr,s\n\"a\"\"\r\nb\",\"5\"\" nail\"\n\"\"\"\",\"c,\"\nx,y\n");
        assert_contains(load_failure(csv_file(test_format("%s%s\n\"z", head, rows)), NULL),
                        "line 7: a quote is never closed");
    }
}

START_TEST(a_row_may_be_longer_than_many_chunks)
{
    enum {
        N_COLUMNS = 40000,
        CELL_BYTES = 9 * TEXT_CHUNK_BYTES
    };
    FILE *file = fopen(temp_path("wide.csv"), "w");
    ck_assert_ptr_nonnull(file);
    for (int i = 0; i < N_COLUMNS; i++)
        fprintf(file, "%d,", i);
    fprintf(file, "\"%*s\"\"\"\n", CELL_BYTES - 1, "x");
    fclose(file);
    const gpuc_value *table = load(temp_path("wide.csv"), OPTIONS(.no_header = true));
    ck_assert_uint_eq(table->n_arrays, N_COLUMNS + 1);
    ck_assert_int_eq(*(const int64_t *)table->arrays[N_COLUMNS - 1].data, N_COLUMNS - 1);
    ck_assert_uint_eq(dictionary_entry(&table->arrays[N_COLUMNS].dictionary, 0).size, CELL_BYTES);
}

START_TEST(spreadsheet_guards_text_but_not_numbers)
{
    const gpuc_value *table = load(csv_file("=a,b\n=1+1,-1\n@x,2\n\"\t-x\",3\nok,4\n"), NULL);
    ck_assert_str_eq(as_csv(table, OPTIONS(.spreadsheet = true)),
                     "'=a,b\n'=1+1,-1\n'@x,2\n\"'\t-x\",3\nok,4\n");
}

/* The next string of a JSON text, in a file that has only these escapes. */
static const char *next_json_string(const char **at)
{
    const char *from = strchr(*at, '"') + 1;
    char *text = test_format("%s", from);
    char *to = text;
    for (; *from != '"'; from++) {
        bool is_escape = *from == '\\' && ++from;
        *to++ = (char)(is_escape && *from == 'n' ? '\n' : is_escape && *from == 'r' ? '\r' : *from);
    }
    *to = '\0';
    *at = from + 1;
    return text;
}

static void check_against_json(const gpuc_value *table, const char *json)
{
    char scratch[ELEMENT_MAX_BYTES];
    for (int64_t row = 0; row < value_rows(table); row++)
        for (size_t i = 0; i < table->n_arrays; i++) {
            const char *name = next_json_string(&json);
            const char *expected = next_json_string(&json);
            ck_assert_str_eq(table->arrays[i].name, name);
            ck_assert(gpuc_array_is_valid(&table->arrays[i], row));
            ck_assert_msg(span_equals(element_text(&table->arrays[i], row, scratch), expected),
                          "'%s' is misread", expected);
        }
    ck_assert_ptr_null(strchr(json, '"'));
}

START_TEST(csv_spectrum_splits_as_its_json_says)
{
    const char *folder = data_path("csv-spectrum");
    if (!folder)
        return;
    glob_t files;
    ck_assert_int_eq(glob(test_format("%s/csvs/*.csv", folder), 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *name = strrchr(files.gl_pathv[i], '/') + 1;
        const char *json = test_format("%s/json/%.*s.json", folder, (int)strlen(name) - 4, name);
        check_against_json(load(files.gl_pathv[i], OPTIONS(.types = "str")), file_read(json, NULL));
    }
    globfree(&files);
}

static const struct {
    const char *name, *types;
    int64_t n_rows;
} real_files[] = {
    {"penguins", "str str f64 f64 i64 i64 str i64", 344},
    {"penguins_raw", "str i64 str str str str str str date f64 f64 i64 i64 str f64 f64 str", 344},
    {"planets", "str i64 f64 f64 f64 i64", 1035},
    {"taxis", "timestamp timestamp i64 f64 f64 f64 f64 f64 str str str str str str", 6433},
};

START_TEST(real_files_load_without_a_note_and_read_back)
{
    const char *path = data_path(test_format("csv-real/%s.csv", real_files[_i].name));
    if (!path)
        return;
    const gpuc_value *table = load(path, NULL);
    ck_assert_str_eq(rig_notes, "");
    ck_assert_str_eq(column_types(table), real_files[_i].types);
    ck_assert_int_eq(value_rows(table), real_files[_i].n_rows);
    ck_assert(strcmp(value_text(load(save("t.csv", table, NULL), NULL)), value_text(table)) == 0);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("csv");
    TCase *tcase = rig_case(suite, "csv");
    tcase_add_loop_test(tcase, files_as_people_save_them_load_as_the_clean_one, 0,
                        ARRAY_LEN(spellings));
    tcase_add_loop_test(tcase, utf16_loads_in_either_order_with_or_without_a_mark, 0, 4);
    tcase_add_test(tcase, gzip_is_written_and_read_and_a_cut_one_refused);
    tcase_add_loop_test(tcase, columns_get_their_types_and_read_back, 0, ARRAY_LEN(readings));
    tcase_add_loop_test(tcase, refusals_name_the_line_and_the_flag, 0, ARRAY_LEN(refusals));
    tcase_add_loop_test(tcase, guesses_are_noted, 0, ARRAY_LEN(guesses));
    tcase_add_test(tcase, the_last_row_of_a_long_file_can_change_every_type);
    tcase_add_loop_test(tcase, numbers_read_alike_in_runs_alone_and_with_libc, 0, 4);
    tcase_add_test(tcase, rows_split_alike_wherever_a_chunk_ends);
    tcase_add_test(tcase, a_row_may_be_longer_than_many_chunks);
    tcase_add_test(tcase, spreadsheet_guards_text_but_not_numbers);
    tcase_add_test(tcase, csv_spectrum_splits_as_its_json_says);
    tcase_add_loop_test(tcase, real_files_load_without_a_note_and_read_back, 0,
                        ARRAY_LEN(real_files));
    return suite;
}
