/* Arrow's C data and stream interfaces. The arrays here are built by hand and count their releases;
 * the Python tests do the same against pyarrow. */
#include <errno.h>
#include <gpuc_arrow.h>
#include <stdlib.h>

#include "session.h"

/* One level of a schema and of its array. */
struct node {
    struct ArrowSchema schema;
    struct ArrowArray array;
    const void *buffers[4];
    struct ArrowSchema *child_schemas[2];
    struct ArrowArray *child_arrays[2];
};

#define ITEMS(type, ...) ((const type[]){__VA_ARGS__})
#define OPTIONS(...) (&(gpuc_arrow_options){.size = sizeof(gpuc_arrow_options), __VA_ARGS__})

static int n_arrays_released, n_schemas_released, n_values_released;

static void release_schema(struct ArrowSchema *schema)
{
    n_schemas_released++;
    schema->release = NULL;
}

static void release_array(struct ArrowArray *array)
{
    n_arrays_released++;
    array->release = NULL;
}

static struct node *leaf(const char *format, int64_t length, const void *data)
{
    struct node *node = test_keep(calloc(1, sizeof(*node)));
    node->schema =
        (struct ArrowSchema){format, .children = node->child_schemas, .release = release_schema};
    node->array = (struct ArrowArray){length, .n_buffers = 2, .buffers = node->buffers,
                                      .children = node->child_arrays, .release = release_array};
    node->buffers[1] = data;
    return node;
}

static struct node *text(const char *format, int64_t length, const void *offsets, const char *bytes)
{
    struct node *node = leaf(format, length, offsets);
    node->array.n_buffers = 3;
    node->buffers[2] = bytes;
    return node;
}

/* `valid` has a bit for each item, the first lowest. */
static struct node *masked(struct node *node, uint8_t valid)
{
    node->buffers[0] = memset(test_keep(malloc(1)), valid, 1);
    node->array.null_count = -1;
    return node;
}

static struct node *sliced(struct node *node, int64_t offset, int64_t length)
{
    node->array.offset = offset;
    node->array.length = length;
    return node;
}

static struct node *adopt(struct node *parent, const char *name, struct node *child)
{
    child->schema.name = name;
    parent->array.n_buffers = 1;
    parent->child_schemas[parent->schema.n_children++] = &child->schema;
    parent->child_arrays[parent->array.n_children++] = &child->array;
    return parent;
}

static struct node *list(const char *format, int64_t length, struct node *items)
{
    return adopt(leaf(format, length, NULL), "item", items);
}

static struct node *table(int64_t n_rows, struct node *a, struct node *b)
{
    return adopt(adopt(leaf("+s", n_rows, NULL), "a", a), "b", b);
}

static struct node *encoded(struct node *indices, struct node *entries)
{
    indices->schema.dictionary = &entries->schema;
    indices->array.dictionary = &entries->array;
    return indices;
}

/* Sends the value through the daemon, frees it, and gives its type and contents. */
static const char *stored(gpuc_value *value)
{
    assert_ok(gpuc_put(session.conn, "x", value, NULL, &session.err));
    gpuc_value_free(value);
    return test_format("%s %s", eval_type("x"), eval("x"));
}

static gpuc_value *last_value;

static gpuc_status try_import(struct node *node, const gpuc_arrow_options *options)
{
    gpuc_status status =
        gpuc_arrow_import(&node->schema, &node->array, options, &last_value, &session.err);
    ck_assert(!node->schema.release && !node->array.release);
    return status;
}

static const char *imported_with(struct node *node, const gpuc_arrow_options *options)
{
    assert_ok(try_import(node, options));
    return stored(last_value);
}

#define assert_imports(node, expected) ck_assert_str_eq(imported_with(node, NULL), expected)
#define assert_refused(node, status, part) assert_error(try_import(node, NULL), status, part)

START_TEST(slices_keep_their_values_and_nulls)
{
    assert_imports(sliced(masked(leaf("s", 0, ITEMS(int16_t, 1, -2, 3, 4)), 0xB), 1, 3),
                   "i16[3] [-2, null, 4]");
    assert_imports(sliced(leaf("b", 0, ITEMS(uint8_t, 0x80, 0x2)), 7, 3),
                   "bool[3] [true, false, true]");
    assert_imports(leaf("g", 0, NULL), "f64[0] []");
}

START_TEST(every_kind_of_string_imports)
{
    assert_imports(sliced(masked(text("u", 0, ITEMS(int32_t, 0, 1, 3, 3, 4), "abbc"), 0x7), 1, 3),
                   "str[3] [\"bb\", \"\", null]");
    assert_imports(text("U", 2, ITEMS(int64_t, 0, 1, 2), "zz"), "str[2] [\"z\", \"z\"]");
    struct node *views = text("vu", 2, ITEMS(int32_t, 1, 'x', 0, 0, 13, 0, 0, 1), "-thirteen long");
    views->buffers[views->array.n_buffers++] = ITEMS(int64_t, 14);
    assert_imports(views, "str[2] [\"x\", \"thirteen long\"]");
}

START_TEST(dictionaries_are_decoded_with_nulls_on_both_sides)
{
    struct node *words = masked(text("u", 3, ITEMS(int32_t, 0, 1, 1, 2), "ba"), 0x5);
    assert_imports(encoded(masked(leaf("C", 5, ITEMS(uint8_t, 2, 200, 1, 0, 2)), 0x1D), words),
                   "str[5] [\"a\", null, null, \"b\", \"a\"]");
    struct node *numbers = sliced(leaf("l", 0, ITEMS(int64_t, 5, 6, 7)), 1, 2);
    assert_imports(encoded(leaf("c", 2, ITEMS(int8_t, 1, 0)), numbers), "i64[2] [7, 6]");
}

START_TEST(offsets_and_nulls_apply_at_every_level)
{
    const int8_t *numbers = ITEMS(int8_t, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10);
    struct node *pairs =
        sliced(masked(list("+w:2", 0, sliced(leaf("c", 0, numbers), 1, 10)), 0x17), 1, 4);
    struct node *rows = table(0, pairs, masked(leaf("c", 4, numbers), 0xD));
    assert_imports(sliced(masked(rows, 0x7), 1, 3),
                   "{a: i8[3, 2], b: i8[3]} "
                   "{a: [[5, 6], [null, null], [null, null]], b: [null, 2, null]}");
}

START_TEST(times_convert_exactly_or_are_refused)
{
    assert_imports(leaf("tss:Asia/Tokyo", 1, ITEMS(int64_t, -2)), "timestamp[1] [-2000000]");
    assert_imports(leaf("tsm:", 1, ITEMS(int64_t, 2)), "timestamp[1] [2000]");
    assert_imports(masked(leaf("tsn:", 2, ITEMS(int64_t, -3000, 1)), 1), "timestamp[2] [-3, null]");
    assert_imports(leaf("tdm", 1, ITEMS(int64_t, -86400000)), "date[1] [-1]");
    const int64_t *odd = ITEMS(int64_t, 0, 1001);
    assert_refused(table(2, leaf("l", 2, odd), leaf("tsn:", 2, odd)), GPUC_E_VALUE,
                   "column 'b': row 1: 1001 ns is not a whole number of microseconds");
    assert_refused(leaf("tdm", 2, odd), GPUC_E_VALUE, "whole number of days");
    assert_refused(leaf("tss:", 1, ITEMS(int64_t, INT64_MAX)), GPUC_E_VALUE, "too far");
    assert_refused(leaf("tdm", 1, ITEMS(int64_t, INT64_C(86400000) << 31)), GPUC_E_VALUE,
                   "too far");
}

START_TEST(decimals_load_on_request_correctly_rounded)
{
    const gpuc_arrow_options *as_f64 = OPTIONS(.flags = GPUC_ARROW_DECIMALS_AS_F64);
    const int64_t *wide = ITEMS(int64_t, -12345, -1, 0, 1);
    assert_refused(leaf("d:38,2", 2, wide), GPUC_E_TYPE, "decimals as f64");
    assert_ok(try_import(leaf("d:38,2", 2, wide), as_f64));
    const double *values = last_value->arrays->data;
    ck_assert(values[0] == -123.45 && values[1] == 184467440737095516.16);
    gpuc_value_free(last_value);
    ck_assert_str_eq(imported_with(leaf("d:9,-1,32", 1, ITEMS(int32_t, -7)), as_f64),
                     "f64[1] [-70]");
}

START_TEST(another_type_is_refused_by_name_unless_left_out)
{
    const int8_t *one = ITEMS(int8_t, 1);
    assert_refused(table(1, leaf("tiM", 1, one), leaf("c", 1, one)), GPUC_E_TYPE,
                   "column 'a': gpuc has no type for Arrow's interval");
    ck_assert(n_arrays_released == 1 && n_schemas_released == 1 && !last_value);
    const gpuc_arrow_options *only_b = OPTIONS(.columns = ARGS("b"), .n_columns = 1);
    ck_assert_str_eq(imported_with(table(1, leaf("tiM", 1, one), leaf("c", 1, one)), only_b),
                     "{b: i8[1]} {b: [1]}");
    assert_error(try_import(leaf("+s", 0, NULL), only_b), GPUC_E_NOT_FOUND, "no column 'b'");
}

static struct node *list_at(const int32_t *offsets, int64_t length, struct node *items)
{
    struct node *node = list("+l", length, items);
    node->array.n_buffers = 2;
    node->buffers[1] = offsets;
    return node;
}

START_TEST(lists_of_one_length_are_an_axis)
{
    const int8_t *four = ITEMS(int8_t, 1, 2, 3, 4);
    assert_imports(masked(list_at(ITEMS(int32_t, 0, 0, 2, 4), 3, leaf("c", 4, four)), 0x6),
                   "i8[3, 2] [[null, null], [1, 2], [3, 4]]");
    assert_refused(list_at(ITEMS(int32_t, 0, 1, 4), 2, leaf("c", 4, four)), GPUC_E_TYPE,
                   "row 1: a list of 3 follows a list of 1");
    assert_refused(list_at(ITEMS(int32_t, 0, 5), 1, leaf("c", 4, four)), GPUC_E_INVALID,
                   "outside its array");
    assert_refused(list_at(NULL, 1, leaf("c", 4, four)), GPUC_E_INVALID, "does not match");
    assert_ok(try_import(list_at(ITEMS(int32_t, 0, 2, 4), 2, leaf("c", 4, four)), NULL));
    ck_assert(last_value->arrays->data == four);
    gpuc_value_free(last_value);
}

/* `texts` are keys and values in turn, and end in NULL. */
static struct node *described(struct node *node, const char *const *texts)
{
    char *metadata = test_keep(malloc(512)), *end = metadata + sizeof(int32_t);
    int32_t count = 0;
    for (; texts[count]; count++) {
        int32_t size = (int32_t)strlen(texts[count]);
        end = mempcpy(mempcpy(end, &size, sizeof(size)), texts[count], (size_t)size);
    }
    node->schema.metadata = memcpy(metadata, &(int32_t){count / 2}, sizeof(count));
    return node;
}

static struct node *tensor(const char *json)
{
    static const int8_t six[] = {1, 2, 3, 4, 5, 6};
    return described(list("+w:6", 1, leaf("c", 6, six)),
                     ITEMS(char *, "ARROW:extension:name", "arrow.fixed_shape_tensor",
                           "ARROW:extension:metadata", json, NULL));
}

START_TEST(a_tensor_has_the_shape_in_its_metadata)
{
    assert_imports(tensor("{\"shape\": [2, 3]}"), "i8[1, 2, 3] [[[1, 2, 3], [4, 5, 6]]]");
    assert_imports(tensor("{\"shape\": [2, 3], \"permutation\": [1, 0]}"),
                   "i8[1, 3, 2] [[[1, 4], [2, 5], [3, 6]]]");
    assert_refused(tensor("{\"shape\": [2, 4]}"), GPUC_E_INVALID, "malformed");
    assert_refused(tensor("{\"shape\": [2, 3], \"permutation\": [1, 1]}"), GPUC_E_INVALID,
                   "malformed");
    assert_refused(tensor("{\"shape\": [1, 1, 1, 1, 1, 1, 1, 1, 6]}"), GPUC_E_SHAPE, "axes");
    ck_assert_str_eq(imported_with(tensor("{"), OPTIONS(.flags = GPUC_ARROW_IGNORE_METADATA)),
                     "i8[1, 6] [[1, 2, 3, 4, 5, 6]]");
}

START_TEST(an_import_keeps_pandas_index_and_notes_what_it_loses)
{
    const char *json = "{\"index_columns\": [{\"kind\": \"range\", \"name\": \"year\", "
                       "\"start\": 2020, \"stop\": 2021, \"step\": 1}]}";
    struct node *rows =
        table(1, leaf("n", 1, NULL), leaf("tsn:Asia/Tokyo", 1, ITEMS(int64_t, 1600)));
    assert_ok(try_import(described(rows, ITEMS(char *, "pandas", json, NULL)),
                         OPTIONS(.flags = GPUC_ARROW_ROUND_TIMES)));
    assert_contains(gpuc_arrow_note(last_value, 0), "column 'b': the time zone Asia/Tokyo");
    ck_assert(!gpuc_arrow_note(last_value, 1) && !gpuc_arrow_note(&(gpuc_value){0}, 0));
    ck_assert_str_eq(stored(last_value), "{a: f64[1], b: timestamp[1], year: i64[1]} "
                                         "{a: [null], b: [2], year: [2020]}");
}

START_TEST(malformed_arrays_are_refused)
{
    const int8_t *three = ITEMS(int8_t, 0, 1, 2);
    assert_refused(list("+w:2", 2, leaf("c", 3, three)), GPUC_E_INVALID, "does not match");
    assert_refused(leaf("c", 1, NULL), GPUC_E_INVALID, "does not match");
    assert_refused(encoded(leaf("c", 3, three), leaf("c", 2, three)), GPUC_E_INVALID,
                   "index 2 is outside its dictionary");
    assert_refused(text("u", 2, ITEMS(int32_t, 0, 9, 1), "a"), GPUC_E_INVALID,
                   "outside its buffer");
    assert_refused(list("+w:-1", 0, leaf("c", 0, NULL)), GPUC_E_INVALID, "malformed");
}

START_TEST(one_batch_is_shared_until_the_value_is_freed)
{
    const double *numbers = ITEMS(double, 1, 2);
    assert_ok(try_import(leaf("g", 2, numbers), NULL));
    ck_assert(last_value->arrays->data == numbers && n_arrays_released == 0);
    gpuc_value_free(last_value);
    ck_assert(n_arrays_released == 1 && n_schemas_released == 1);
}

/* A stream's private data is a list of nodes that ends in NULL. One with no format fails. */
static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out)
{
    *out = (*(struct node **)stream->private_data)->schema;
    return 0;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out)
{
    struct node **next = stream->private_data;
    if (*next && !(*next)->schema.format)
        return EIO;
    *out = *next ? (*next)->array : (struct ArrowArray){0};
    stream->private_data = next + 1;
    return 0;
}

static const char *get_last_error(struct ArrowArrayStream *stream)
{
    return stream->release ? "the disk is gone" : NULL;
}

static void release_stream(struct ArrowArrayStream *stream)
{
    stream->release = NULL;
}

static gpuc_status try_stream(struct node **batches)
{
    struct ArrowArrayStream stream = {get_schema, get_next, get_last_error, release_stream,
                                      batches};
    gpuc_status status = gpuc_arrow_import_stream(&stream, NULL, &last_value, &session.err);
    ck_assert(!stream.release);
    return status;
}

START_TEST(batches_are_joined_and_each_released_once)
{
    const int32_t *steps = ITEMS(int32_t, 0, 1, 2, 3);
    struct node *batches[] = {
        table(3, leaf("i", 3, steps), text("u", 3, steps, "cab")),
        table(0, leaf("i", 0, NULL), text("u", 0, NULL, NULL)),
        table(3, masked(leaf("i", 3, steps), 0x5), text("u", 3, steps, "bdc")),
        table(3, leaf("i", 3, steps), text("u", 3, steps, "aaa")),
        NULL,
    };
    assert_ok(try_stream(batches));
    ck_assert_int_eq(n_arrays_released, 4);
    ck_assert_int_eq(last_value->arrays[1].dictionary.count, 4);
    assert_contains(stored(last_value), "[0, 1, 2, 0, null, 2, 0, 1, 2]");
    assert_eval("x.b[2:7]", "[\"b\", \"b\", \"d\", \"c\", \"a\"]");
}

START_TEST(a_stream_that_fails_says_why_and_leaks_nothing)
{
    const int8_t *one = ITEMS(int8_t, 1);
    struct node *batches[] = {leaf("c", 1, one), leaf("c", 1, one), leaf(NULL, 0, NULL)};
    assert_error(try_stream(batches), GPUC_E_IO, "the disk is gone");
    ck_assert(n_arrays_released == 2 && n_schemas_released == 1 && !last_value);
}

static gpuc_value *download(const char *expression)
{
    eval(test_format("source = %s", expression));
    gpuc_value *value;
    assert_ok(gpuc_get(session.conn, "source", NULL, &value, &session.err));
    return value;
}

static const char *const exported[] = {
    "[true, null, false, true, true, false, true, false, true]",
    "array([[1, null], [3, 4]], dtype=u16)",
    "array([0.5, null], dtype=f16)",
    "zeros([2, 0, 3])",
    "[[\"b\", null], [\"\", \"b\"]]",
    "date([-1, null])",
    "timestamp([5])",
};

START_TEST(exports_import_as_they_were)
{
    for (uint64_t flags = 0; flags <= GPUC_ARROW_KEEP_DICTIONARIES; flags += 2) {
        struct ArrowArrayStream stream;
        assert_ok(gpuc_arrow_export_stream(download(exported[_i]), OPTIONS(.flags = flags), &stream,
                                           &session.err));
        assert_ok(gpuc_arrow_import_stream(&stream, NULL, &last_value, &session.err));
        ck_assert_str_eq(stored(last_value),
                         test_format("%s %s", eval_type("source"), eval("source")));
    }
}

START_TEST(a_bf16_scalar_exports_as_one_f32)
{
    struct node node;
    assert_ok(gpuc_arrow_export(download("array(-1.5, dtype=bf16)"), NULL, &node.schema,
                                &node.array, &session.err));
    assert_imports(&node, "f32[1] [-1.5]");
}

static void release_value(gpuc_value *value)
{
    n_values_released++;
    value->release = NULL;
}

START_TEST(a_moved_child_keeps_the_value_alive)
{
    gpuc_array column = {"a", GPUC_I8, 1, {2}, ITEMS(int8_t, 1, 2), ITEMS(uint8_t, 0x10), 3};
    gpuc_value value = {GPUC_TABLE, 1, &column, .release = release_value};
    struct node whole, part;
    assert_ok(gpuc_arrow_export(&value, NULL, &whole.schema, &whole.array, &session.err));
    part = (struct node){*whole.schema.children[0], *whole.array.children[0]};
    whole.schema.children[0]->release = NULL;
    whole.array.children[0]->release = NULL;
    whole.schema.release(&whole.schema);
    whole.array.release(&whole.array);
    ck_assert(n_values_released == 0 && part.array.buffers[1] == column.data);
    ck_assert_str_eq(part.schema.name, "a");
    assert_imports(&part, "i8[2] [null, 2]");
    ck_assert_int_eq(n_values_released, 1);
}

START_TEST(a_description_cannot_be_exported_and_is_freed)
{
    gpuc_value value = {GPUC_ARRAY, 1, &(gpuc_array){NULL, GPUC_I8, 1, {2}},
                        .release = release_value};
    struct ArrowArrayStream stream;
    assert_error(gpuc_arrow_export_stream(&value, NULL, &stream, &session.err), GPUC_E_INVALID,
                 "only a description");
    ck_assert(n_values_released == 1 && !stream.release);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("arrow");
    TCase *in = session_case(suite, "import");
    tcase_add_test(in, slices_keep_their_values_and_nulls);
    tcase_add_test(in, every_kind_of_string_imports);
    tcase_add_test(in, dictionaries_are_decoded_with_nulls_on_both_sides);
    tcase_add_test(in, offsets_and_nulls_apply_at_every_level);
    tcase_add_test(in, times_convert_exactly_or_are_refused);
    tcase_add_test(in, decimals_load_on_request_correctly_rounded);
    tcase_add_test(in, another_type_is_refused_by_name_unless_left_out);
    tcase_add_test(in, lists_of_one_length_are_an_axis);
    tcase_add_test(in, a_tensor_has_the_shape_in_its_metadata);
    tcase_add_test(in, an_import_keeps_pandas_index_and_notes_what_it_loses);
    tcase_add_test(in, malformed_arrays_are_refused);
    tcase_add_test(in, one_batch_is_shared_until_the_value_is_freed);
    tcase_add_test(in, batches_are_joined_and_each_released_once);
    tcase_add_test(in, a_stream_that_fails_says_why_and_leaks_nothing);
    TCase *out = session_case(suite, "export");
    tcase_add_loop_test(out, exports_import_as_they_were, 0, sizeof(exported) / sizeof(*exported));
    tcase_add_test(out, a_bf16_scalar_exports_as_one_f32);
    tcase_add_test(out, a_moved_child_keeps_the_value_alive);
    tcase_add_test(out, a_description_cannot_be_exported_and_is_freed);
    return suite;
}
