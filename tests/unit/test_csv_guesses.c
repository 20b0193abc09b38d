/* The rule for reading text tables: what can be read only one way loads in silence, a guess gets a
 * note whose flag settles it, and the rest is refused. Tables are given as gpuc writes them. */
#include "format_rig.h"

static void check_loads(const char *text, const struct format_options *options, const char *table)
{
    ck_assert_str_eq(as_csv(load(csv_file(text), options), NULL), table ? table : text);
}

/* With `table` NULL, the table is written as the text was. */
static const struct {
    const char *text, *types, *table;
    struct format_options options;
} certain[] = {
    {"host,ip\na,192.168.100.200\nb,172.217.169.110\n", "str str",
     "host,ip\na,\"192.168.100.200\"\nb,\"172.217.169.110\"\n"},
    {"ip\n\"192.168.100.200\"\n", "str"},
    {"ip;x\n192.168.100.200;2,5\n",
     "str f64",
     "ip,x\n\"192.168.100.200\",2.5\n",
     {.decimal = "comma"}},
    {"n;x\n1.234.567;2,5\n", "i64 f64", "n,x\n1234567,2.5\n"},
    {"v\n1.2.3\n1.10.0\n", "str"},
    {"d\n+12345678\n-5\n+3\n", "i64", "d\n12345678\n-5\n3\n"},
    {"x\n1.5\n2e3\n+4\nInf\n", "f64", "x\n1.5\n2000.0\n4.0\ninf\n"},
    {"x,y,z\nnan,nan,1e+16\n1.0,-inf,nan\n", "f64 f64 f64"},
    {"x\n0.30000000000000004\n1.500000000000000000000\n", "f64", "x\n0.30000000000000004\n1.5\n"},
    {"name\nNan\nInf\nNone\nAda\nBo\nCy\n", "str"},
    {"allergy\nNone\nNone\n", "str", "allergy\n\"None\"\n\"None\"\n"},
    {"at\n2023-05-17T08:00:00.123456000Z\n2023-05-17 09:00:00+00\n", "timestamp",
     "at\n2023-05-17 08:00:00.123456\n2023-05-17 09:00:00\n"},
    {"sex,kg\nmale,NA\nNA,3\n", "str i64", "sex,kg\nmale,\n,3\n"},
    {"n,code\n1,NO\n,NA\n2,\"NA\"\n", "i64 str"},
    {"n,zip\n1,\"24702\"\n", "i64 str"},
    {"id,address\n1,\"1 Main St\nErie, PA, USA\"\n", "i64 str"},
    {"land,2019,2020\nPeru,1,2\n", "str i64 i64"},
    {"id,2020-01-01\nx,2\n", "str i64"},
    {"# of items,name\n1,x\n", "i64 str"},
    {"# of items,kg\n1,2\n", "i64 i64"},
    {"\"# a\",b\n1,\"2\"\n", "i64 str"},
    {"# items,name\n1,x\n", "i64 str", "\"# items\",name\n1,x\n"},
    {"a,b,c\n3.10,3.10,3.10\n3.90,3.9,3.9\n3.25,3.05,-1.5\n", "f64 f64 f64",
     "a,b,c\n3.1,3.1,3.1\n3.9,3.9,3.9\n3.25,3.05,-1.5\n"},
    {"\"at\"\n2021-03-04 10:00:00\n", "timestamp", "at\n2021-03-04 10:00:00\n"},
    {"#,name\nx,y\n", "str str"},
    {"colour\n#ff0000\n#00ff00\n", "str"},
    {"full name\nAda Lovelace\n", "str"},
    {"phone\n555 123 4567\n555 765 4321\n", "str"},
    /* pandas: an unnamed index, and unnamed columns. */
    {",a\n0,x\n", "i64 str", "c0,a\n0,x\n"},
    {",0,1\n0,2.5,3\n", "i64 f64 i64", "c0,0,1\n0,2.5,3\n"},
    /* R: write.csv, write.csv2, and write.table with spaces and with tabs. */
    {"\"\",\"s\",\"x\"\n\"1\",\"NO\",1.5\n\"2\",NA,NA\n", "i64 str f64", "c0,s,x\n1,NO,1.5\n2,,\n"},
    {"\"\";\"s\";\"x\"\n\"1\";\"a\";1,5\n", "i64 str f64", "c0,s,x\n1,a,1.5\n"},
    {"\"s\" \"x\"\n\"1\" \"a, b\" 1.5\n\"2\" NA 2\n", "i64 str f64",
     "c0,s,x\n1,\"a, b\",1.5\n2,,2.0\n"},
    {"\"s\"\t\"t\"\n\"p\"\t\"a\"\t\"b\"\n\"q\"\t\"c\"\t\"d\"\n", "str str str",
     "c0,s,t\np,a,b\nq,c,d\n"},
    {"\"s\"\n\"p\" \"a\"\n\"q\" \"b\"\n", "str str", "c0,s\np,a\nq,b\n"},
    {"\"s\"\n\"1\" \"say \\\"hi\\\"\"\n",
     "i64 str",
     "c0,s\n1,\"say \"\"hi\"\"\"\n",
     {.escape = "\\"}},
    /* NumPy: savetxt, with a header, and with a format that aligns. */
    {"1.000000000000000056e-01 2.000000000000000000e+00\n",
     "f64 f64",
     "c0,c1\n0.1,2.0\n",
     {.no_header = true}},
    {"# a b\n1.0e+00 nan\n2.0e+00 3.0e+00\n", "f64 f64", "a,b\n1.0,nan\n2.0,3.0\n"},
    {"  1.5  10.0 \n 12.5   3.0 \n", "f64 f64", "c0,c1\n1.5,10.0\n12.5,3.0\n", {.no_header = true}},
    /* The flags. */
    {"a,b\n1,x\n-999,NA\n3,?\n-999,\n",
     "i64 str",
     "a,b\n1,x\n,\"NA\"\n3,\n,NA\n",
     {.nulls = "-999,?"}},
    {"a\tb\n1\t\"Big\" apple\n", "i64 str", "a,b\n1,\"\"\"Big\"\" apple\"\n", {.quote = "none"}},
    {"a,b\n'x,''y',\"\n", "str str", "a,b\n\"x,'y\",\"\"\"\"\n", {.quote = "'"}},
    {"a,b,c\n\"say \\\"hi\\\"\",x\\,y\\\nz,C:\\dir\\\\\nx,y,z\n",
     "str str str",
     "a,b,c\n\"say \"\"hi\"\"\",\"x,y\nz\",C:\\dir\\\nx,y,z\n",
     {.escape = "\\"}},
    {"a\tb\nx\t1\t2\ny\t3\t4\n", "str i64 i64", "c0,a,b\nx,1,2\ny,3,4\n", {.header = true}},
};

START_TEST(what_can_be_read_one_way_loads_in_silence)
{
    check_loads(certain[_i].text, &certain[_i].options, certain[_i].table);
    ck_assert_str_eq(rig_notes, "");
    ck_assert_str_eq(column_types(load(temp_path("in.csv"), &certain[_i].options)),
                     certain[_i].types);
}

struct settlement {
    const char *flag; /* as the note has it */
    struct format_options options;
    const char *table;
};

#define TYPES(types_flag, table)                              \
    {                                                         \
        "--types " types_flag, {.types = (types_flag)}, table \
    }
#define NULLS(nulls_flag, table)                                  \
    {                                                             \
        "--null '" nulls_flag "'", {.nulls = (nulls_flag)}, table \
    }
#define SKIP(skip_flag, table)                            \
    {                                                     \
        "--skip " skip_flag, {.skip = (skip_flag)}, table \
    }

/* `confirmed` gives the guessed table, and `other`, if there is one, the other reading. */
static const struct {
    const char *text, *note;
    struct settlement confirmed, other;
} guesses[] = {
    {"code\nNA\nNO\nNZ\n", "column 'code' has 'NA' on line 2, read as text",
     TYPES("code=str", "code\n\"NA\"\nNO\nNZ\n"), NULLS("NA", "code\n\nNO\nNZ\n")},
    {"code,n\nNO,NA\nNA,1\n",
     "column 'code' has 'NA' on line 3, read as text",
     {"--types code=str", {.types = "code=str"}, "code,n\nNO,\n\"NA\",1\n"}},
    {"name\nAda\nNULL\n", "column 'name' has 'NULL' on line 3, read as null",
     NULLS("NULL", "name\nAda\n\n"), TYPES("name=str", "name\nAda\n\"NULL\"\n")},
    {"n\n1\n2\n?\n", "column 'n' has '?' on line 4, read as null", NULLS("?", "n\n1\n2\n\n"),
     TYPES("n=str", "n\n\"1\"\n\"2\"\n\"?\"\n")},
    {"v\n1\nNaN\n3\n", "column 'v' has 'NaN' on line 3", TYPES("v=f64", "v\n1.0\nnan\n3.0\n"),
     NULLS("NaN", "v\n1\n\n3\n")},
    {"v\nnan\n3\n", "column 'v' has 'nan' on line 2", TYPES("v=f64", "v\nnan\n3.0\n"),
     NULLS("nan", "v\n\n3\n")},
    {"unit\nINF\n", "read as infinity", TYPES("unit=f64", "unit\ninf\n"),
     TYPES("unit=str", "unit\n\"INF\"\n")},
    {"town,pop\n\"Erie, PA\",\"8624\"\n", "column 'pop' has a value in quotes on line 2",
     TYPES("pop=str", "town,pop\n\"Erie, PA\",\"8624\"\n"),
     TYPES("pop=i64", "town,pop\n\"Erie, PA\",8624\n")},
    {"\"zip\",\"n\"\n\"24702\",1\n", "column 'zip' has a number in quotes on line 2",
     TYPES("zip=i64", "zip,n\n24702,1\n"), TYPES("zip=str", "zip,n\n\"24702\",1\n")},
    {"n\n1\n2\nabout 3\n", "column 'n' is text because line 4 has 'about 3'",
     TYPES("n=str", "n\n1\n2\nabout 3\n"), NULLS("about 3", "n\n1\n2\n\n")},
    {"zip\n10001\n02134\n94110\n", "line 3 has '02134'; --types zip=str confirms that",
     TYPES("zip=str", "zip\n10001\n02134\n94110\n")},
    {"tel\n555123\n+4930123456\n", "may be a phone number on line 3",
     TYPES("tel=str", "tel\n\"555123\"\n\"+4930123456\"\n"),
     TYPES("tel=i64", "tel\n555123\n4930123456\n")},
    {"dial\n1\n2\n+44\n", "a leading + on line 4", TYPES("dial=i64", "dial\n1\n2\n44\n"),
     TYPES("dial=str", "dial\n\"1\"\n\"2\"\n\"+44\"\n")},
    {"id\n555.123.456\n", "between points on line 2, so it is text",
     TYPES("id=str", "id\n\"555.123.456\"\n"), TYPES("id=i64", "id\n555123456\n")},
    {"n;s\n1.234.567;x\n", "read as thousands", TYPES("n=i64", "n,s\n1234567,x\n"),
     TYPES("n=str", "n,s\n\"1.234.567\",x\n")},
    {"ids,n\n\"1,2\",1\n", "commas are read as decimal marks", TYPES("ids=f64", "ids,n\n1.2,1\n"),
     TYPES("ids=str", "ids,n\n\"1,2\",1\n")},
    {"well\n17\n12E3\n", "digits around an E on line 3", TYPES("well=f64", "well\n17.0\n12000.0\n"),
     TYPES("well=str", "well\n\"17\"\n\"12E3\"\n")},
    {"x\n0.5\n0.5\n1234567890123456.78\n", "more digits than f64 keeps on line 4",
     TYPES("x=f64", "x\n0.5\n0.5\n1234567890123456.8\n"),
     TYPES("x=str", "x\n\"0.5\"\n\"0.5\"\n\"1234567890123456.78\"\n")},
    {"p\n1e-400\n", "more digits than f64 keeps", TYPES("p=f64", "p\n0.0\n")},
    {"born\n4/15/55\n12/31/91\n", "column 'born' has a two-digit year",
     TYPES("born=date", "born\n2055-04-15\n1991-12-31\n"),
     TYPES("born=str", "born\n\"4/15/55\"\n\"12/31/91\"\n")},
    {"python\n3.9\n3.10\n3.11\n", "column 'python' has what may be a version on line 3",
     TYPES("python=f64", "python\n3.9\n3.1\n3.11\n"),
     TYPES("python=str", "python\n\"3.9\"\n\"3.10\"\n\"3.11\"\n")},
    {"d\n13/01/2021\n01/14/2021\n", "other order of day and month; --types d=str confirms",
     TYPES("d=str", "d\n\"13/01/2021\"\n\"01/14/2021\"\n")},
    {"x;s\n1.5;a\n2,5;b\n", "'1.5', with the other decimal mark; --types x=str confirms",
     TYPES("x=str", "x,s\n\"1.5\",a\n\"2,5\",b\n")},
    {"n\n1\n2\nn\n3\n", "line 4 has 'n', as if it repeated the header; --types n=str confirms",
     TYPES("n=str", "n\n1\n2\nn\n3\n")},
    {"# a,b\n1.0e+00,2\n",
     "left the # that starts line 1 out",
     {"--header", {.header = true}, "a,b\n1.0,2\n"},
     {"--names", {.header = true, .names = "# a,b"}, "\"# a\",b\n1.0,2\n"}},
    {"# time (s)\n1.5\n",
     "left the # that starts line 1 out",
     {"--header", {.header = true}, "time (s)\n1.5\n"}},
    {"v\n2020.1.3\n", "may be a version", TYPES("v=date", "v\n2020-01-03\n"),
     TYPES("v=str", "v\n\"2020.1.3\"\n")},
    {"at\n2023-05-17 08:00:00\n2023-05-17T08:00:00.123456789Z\n", "past the microseconds on line 3",
     TYPES("at=timestamp", "at\n2023-05-17 08:00:00\n2023-05-17 08:00:00.123456\n")},
    {"at\n2023-05-17 21:30:00-05:00\n", "column 'at' has a time zone on line 2",
     TYPES("at=timestamp", "at\n2023-05-18 02:30:00\n"),
     TYPES("at=str", "at\n\"2023-05-17 21:30:00-05:00\"\n")},
    {"id,Which?,,\n,One,Two,Three\n1,x,,z\n", "took line 1 for the header, though line 2 is fuller",
     SKIP("0", "id,Which?,c2,c3\n,One,Two,Three\n1,x,,z\n"),
     SKIP("1", "c0,One,Two,Three\n1,x,,z\n")},
    {"Report,\na,b\n1,2\n", "above line 2 for a title", SKIP("1", "a,b\n1,2\n")},
    {"# by hand, in May\n# units: m, s\na,b\n1,2\n", "above line 3", SKIP("2", "a,b\n1,2\n")},
    {"# metres\nx\n1\n", "above line 2", SKIP("1", "x\n1\n")},
    {"1,Ada\n2,Bo\n",
     "took line 1 for the header, though it could be data",
     {"--header", {.header = true}, "1,Ada\n2,Bo\n"},
     {"--no-header", {.no_header = true}, "c0,c1\n1,Ada\n2,Bo\n"}},
    {"x y\n1 2\n",
     "split line 1 and the rest at spaces",
     {"--delimiter spaces", {.delimiter = "spaces"}, "x,y\n1,2\n"},
     {"--delimiter ,", {.delimiter = ","}, "x y\n1 2\n"}},
    {"n\tsize\n1\t\"big\n2\tsmall\n3\t12\"\n",
     "a quote on line 2 takes what look like whole rows",
     {"--quote '\"'", {.quote = "\""}, "n,size\n1,\"big\n2\tsmall\n3\t12\"\n"},
     {"--quote none", {.quote = "none"}, "n,size\n1,\"\"\"big\"\n2,small\n3,\"12\"\"\"\n"}},
    {"a,a\n1,2\n",
     "so it is called 'a_2'",
     {"--names", {.names = "a,a_2", .header = true}, "a,a_2\n1,2\n"}},
};

static void check_settles(const char *text, const struct settlement *settlement)
{
    load(csv_file(text), NULL);
    assert_contains(rig_notes, settlement->flag);
    check_loads(text, &settlement->options, settlement->table);
    ck_assert_str_eq(rig_notes, "");
}

START_TEST(a_guess_is_noted_with_flags_that_settle_it)
{
    check_loads(guesses[_i].text, NULL, guesses[_i].confirmed.table);
    assert_contains(rig_notes, guesses[_i].note);
    check_settles(guesses[_i].text, &guesses[_i].confirmed);
    if (guesses[_i].other.flag)
        check_settles(guesses[_i].text, &guesses[_i].other);
}

static const struct {
    const char *text, *message;
    struct format_options options;
} refusals[] = {
    {"5.1,3.5,setosa\n4.9,3.0,setosa\n", "line 1 looks like data, not a header; pass --no-header"},
    {"0.0e+00 1.0e+00\n3.0e+00 4.0e+00\n", "pass --no-header"},
    {"\"at\" \"x\"\n\"1\" 2021-03-04 10:00:00 1.5\n", "between a date and its time"},
    {"\"s\" \"at\"\n\"a\" 2021-03-04 10:00:00\n", "between a date and its time"},
    {"\"at\"\n\"1\" 2021-03-04 10:00:00\n", "between a date and its time"},
    {"# by hand\n1,2\n3,4\n", "line 2 looks like data"},
    {"a\tb\n1\t\"Big\" apple\n", "line 2: text follows a closing quote; pass --quote none"},
    {"a,b\n1,\"say \\\"hi\\\"\"\n", "--escape '\\'"},
    {"a,b\n1,\"open\n", "--quote none"},
    {"a,b,c\np,w,x,y\nq,x,y,z\n", "pass --header if each row starts with a name"},
    {"a,b\n1,x\\\ny\n1,2,3\n", "line 4: it has 3 fields", {.escape = "\\"}},
    {"a\nx\\", "an escape ends the file", {.escape = "\\"}},
    {"a\n1\n", "--quote takes one ASCII character or 'none'", {.quote = "<<"}},
    {"a\n1\n", "',' is the delimiter", {.escape = ","}},
};

START_TEST(a_refusal_names_the_flag_that_helps)
{
    assert_contains(load_failure(csv_file(refusals[_i].text), &refusals[_i].options),
                    refusals[_i].message);
}

START_TEST(output_reads_back_with_no_note)
{
    const gpuc_value *table =
        load(csv_file("n,code,zip,tel,ip,x,word,last\n"
                      "1,NA,24702,+4930123456,192.168.100.200,NaN,NULL,NO\n"
                      "2,NO,8624,+44,172.217.169.110,1e22,None,NZ\n,,,,,,,\n"),
             OPTIONS(.types = "n=i64,x=f64,str", .keep_empty_rows = true));
    const gpuc_value *again = load(save(_i ? "t.tsv" : "t.csv", table, NULL), NULL);
    ck_assert_str_eq(rig_notes, "");
    ck_assert_str_eq(value_text(again), value_text(table));
}

START_TEST(where_codes_are_quoted_a_bare_na_is_null)
{
    check_loads("\"code\"\n\"NO\"\nNA\n\"NA\"\n", NULL, "code\nNO\n\n\"NA\"\n");
    assert_contains(rig_notes, "'NA' on line 4, read as text");
}

START_TEST(an_escape_may_end_a_chunk)
{
    for (int cut = 0; cut < 12; cut++)
        check_loads(test_format("p,q\nr,%*s\n\"\\\"\",\\\\\\,\n", (1 << 16) - 7 - cut, "s"),
                    OPTIONS(.escape = "\\"), "p,q\nr,s\n\"\"\"\",\"\\,\"\n");
}

START_TEST(one_byte_of_a_whole_chunk_shows_the_encoding)
{
    for (int at = (1 << 16) - 10; at < (1 << 16) + 2; at++)
        check_loads(test_format("p\n%*s\n%*s\n", at - 1, "\xE9", 1 << 16, "s"), NULL, "p\né\ns\n");
}

START_TEST(notes_alike_are_counted_past_ten)
{
    load(csv_file("a,b,c,d,e,f,g,h,i,j j,k,l\n+1,+1,+1,+1,+1,+1,+1,+1,+1,+1,+1,+1\n"), NULL);
    assert_contains(rig_notes, "--types 'j j=str'\nthe same goes for 2 more of the columns\n");
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("csv_guesses");
    TCase *tcase = rig_case(suite, "csv_guesses");
    tcase_add_loop_test(tcase, what_can_be_read_one_way_loads_in_silence, 0, ARRAY_LEN(certain));
    tcase_add_loop_test(tcase, a_guess_is_noted_with_flags_that_settle_it, 0, ARRAY_LEN(guesses));
    tcase_add_loop_test(tcase, a_refusal_names_the_flag_that_helps, 0, ARRAY_LEN(refusals));
    tcase_add_loop_test(tcase, output_reads_back_with_no_note, 0, 2);
    tcase_add_test(tcase, where_codes_are_quoted_a_bare_na_is_null);
    tcase_add_test(tcase, an_escape_may_end_a_chunk);
    tcase_add_test(tcase, one_byte_of_a_whole_chunk_shows_the_encoding);
    tcase_add_test(tcase, notes_alike_are_counted_past_ten);
    return suite;
}
