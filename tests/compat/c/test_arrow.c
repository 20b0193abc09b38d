/* The functions of gpuc_arrow.h, as a program written against the release calls them. */
#include <gpuc_arrow.h>

#include "harness.h"

#define OPTIONS(...) (&(gpuc_arrow_options){.size = sizeof(gpuc_arrow_options), __VA_ARGS__})

static gpuc_value *get_table(void)
{
    gpuc_value *value;
    assert_answer("t = table(n=[1, null], s=['b', 'a'], d=date([1, 2]), at=timestamp([3, 4]),"
                  "f=array([0.5, 2], dtype=f32), ok=[true, false])",
                  "nothing");
    assert_ok(gpuc_get(conn, "t", NULL, &value, &err));
    return value;
}

START_TEST(a_table_goes_out_and_comes_back)
{
    daemon_start();
    struct ArrowSchema schema;
    struct ArrowArray array;
    assert_ok(gpuc_arrow_export(get_table(), NULL, &schema, &array, &err));
    const char *formats[] = {"l", "u", "tdD", "tsu:", "f", "b"};
    ck_assert_str_eq(schema.format, "+s");
    ck_assert_int_eq(schema.n_children, COUNT(formats));
    for (size_t i = 0; i < COUNT(formats); i++)
        ck_assert_str_eq(schema.children[i]->format, formats[i]);
    ck_assert(array.length == 2 && array.children[0]->null_count == 1);
    ck_assert_mem_eq(array.children[1]->buffers[2], "ba", 2);

    gpuc_value *value;
    assert_ok(gpuc_arrow_import(&schema, &array, NULL, &value, &err));
    ck_assert(!schema.release && !array.release);
    assert_value(value, "{n: i64[2] 1 null, s: str[2] \"b\" \"a\", d: date[2] 1 2, "
                        "at: timestamp[2] 3 4, f: f32[2] 0.5 2, ok: bool[2] 1 0}");
}
END_TEST

START_TEST(streams_keep_dictionaries_and_choose_columns)
{
    daemon_start();
    struct ArrowArrayStream stream;
    struct ArrowSchema schema;
    assert_ok(gpuc_arrow_export_stream(get_table(), OPTIONS(.flags = GPUC_ARROW_KEEP_DICTIONARIES),
                                       &stream, &err));
    ck_assert_int_eq(stream.get_schema(&stream, &schema), 0);
    ck_assert_str_eq(schema.children[1]->format, "i");
    ck_assert_str_eq(schema.children[1]->dictionary->format, "U");
    schema.release(&schema);

    const char *columns[] = {"s", "n"};
    gpuc_value *value;
    assert_ok(gpuc_arrow_import_stream(&stream, OPTIONS(.columns = columns, .n_columns = 2), &value,
                                       &err));
    assert_value(value, "{s: str[2] \"b\" \"a\", n: i64[2] 1 null}");
}
END_TEST

static void release_schema(struct ArrowSchema *schema)
{
    schema->release = NULL;
}

static void release_array(struct ArrowArray *array)
{
    array->release = NULL;
}

START_TEST(decimals_import_as_floats_when_asked)
{
    const int64_t hundredths[] = {125, 0, -50, -1}; /* two numbers of 128 bits */
    const void *buffers[] = {NULL, hundredths};
    struct ArrowSchema schema = {.format = "d:10,2", .name = "", .release = release_schema};
    struct ArrowArray array = {2, .n_buffers = 2, .buffers = buffers, .release = release_array};
    gpuc_value *value;
    assert_ok(gpuc_arrow_import(&schema, &array, OPTIONS(.flags = GPUC_ARROW_DECIMALS_AS_F64),
                                &value, &err));
    assert_value(value, "f64[2] 1.25 -0.5");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_table_goes_out_and_comes_back);
    tcase_add_test(tests, streams_keep_dictionaries_and_choose_columns);
    tcase_add_test(tests, decimals_import_as_floats_when_asked);
}
