/* Weights in and out through gpucli: one name for each tensor, and the same file back. */
#include <string.h>
#include <unistd.h>

#include "session.h"

static const char *file_of(const char *header, const void *data, size_t data_bytes)
{
    uint64_t header_bytes = strlen(header);
    char bytes[1024];
    memcpy(bytes, &header_bytes, 8);
    memcpy(stpcpy(bytes + 8, header), data, data_bytes);
    return temp_file("in.safetensors", bytes, 8 + header_bytes + data_bytes);
}

static void assert_ran(struct outcome outcome)
{
    ck_assert_msg(outcome.status == 0, "%s", outcome.err);
}

static void assert_refused(struct outcome outcome, int status, const char *part)
{
    ck_assert_int_eq(outcome.status, status);
    assert_contains(outcome.err, part);
}

#define TENSOR(name, type, shape, range) \
    "\"" name "\":{\"dtype\":\"" type "\",\"shape\":" shape ",\"data_offsets\":" range "}"

/* As gpucli writes it: widest first, then by name, and padded to a multiple of 8 bytes. */
static const char *model_file(void)
{
    static const char entries[] = TENSOR("fc1.weight", "F32", "[2,1]", "[0,8]") "," TENSOR(
        "0.X", "BF16", "[]", "[8,10]") "," TENSOR("a_.b__c-\xc3\xa9", "F16", "[1]",
                                                  "[10,12]") "," TENSOR("empty", "BOOL", "[0,3]",
                                                                        "[12,12]");
    static const uint16_t data[] = {0, 0x3f80, 0, 0xc000, 0x4040, 0x4400};
    return file_of(test_format("{%s}%*s", entries, (int)(7 - (strlen(entries) + 1) % 8), ""), data,
                   sizeof(data));
}

START_TEST(a_load_and_a_save_give_the_same_file)
{
    const char *in = model_file(), *out = temp_path("out.safetensors");
    assert_ran(GPUCLI("put", "net", in));
    const char *names =
        "net__fc1__weight, net__0__X2EX, net__a__X5F__b__X5F_c__X2D__XC3__XA9, net__empty";
    assert_type(names, "f32[2, 1]; bf16; f16[1]; bool[0, 3]");
    assert_eval(names, "[[1], [-2]]; 3; [4]; []");

    eval("net_loss = [0.5]");
    assert_ran(GPUCLI("get", "net", "-o", out));
    size_t in_bytes, out_bytes;
    const char *original = file_read(in, &in_bytes), *saved = file_read(out, &out_bytes);
    ck_assert_uint_eq(out_bytes, in_bytes);
    ck_assert_mem_eq(saved, original, in_bytes);
}
END_TEST

START_TEST(names_are_saved_together_and_load_without_a_prefix)
{
    const char *path = temp_path("two.safetensors");
    eval("w = transpose(array([[1, 2], [3, 4]], dtype=i8)); b = [0.5]");
    assert_ran(GPUCLI("get", "w", "b", "-o", path));
    eval("w = 0; b = 0");
    assert_contains(GPUCLI("put", "", path, "--json").out, "\"w\"");
    assert_eval("w, b", "[[1, 3], [2, 4]]; [0.5]");
    assert_refused(GPUCLI("eval", "-a", test_format("x=%s", path), "x"), 1, "holds 2 tensors");

    assert_ran(GPUCLI("eval", "b * 2", "-o", path));
    ck_assert_str_eq(GPUCLI("eval", "-a", test_format("x=%s", path), "x + 1").out, "2.0\n");
    assert_ran(GPUCLI("put", "", model_file()));
    assert_eval("__X30__X2EX", "3");
}
END_TEST

START_TEST(a_bad_file_changes_no_name)
{
    static const char *const rows[][2] = {
        {"[]", "not a JSON object"},
        {"{\"__metadata__\":{}}", "no tensors"},
        {"{\"b\":3}", "no dtype"},
        {"{" TENSOR("b", "F8_E4M3", "[1]", "[0,1]") "}", "no type for F8_E4M3"},
        {"{" TENSOR("b", "U8", "[-1]", "[0,1]") "}", "shape"},
        {"{" TENSOR("b", "U8", "[1,1,1,1,1,1,1,1,1]", "[0,1]") "}", "at most 8"},
        {"{" TENSOR("b", "U8", "[4294967296,4294967296]", "[0,0]") "}", "do not match"},
        {"{" TENSOR("a", "U8", "[]", "[0,1]") "," TENSOR("b", "F64", "[]", "[1,9]") "}",
         "cut short"},
        {"{" TENSOR("a", "U8", "[]", "[0,1]") "," TENSOR("a", "U8", "[]", "[1,2]") "}",
         "two tensors"},
        {"{" TENSOR("b", "U8", "[2]", "[1,3]") "," TENSOR("a", "U8", "[2]", "[0,2]") "}",
         "'a' and 'b' overlap"},
        {"{" TENSOR("a", "U8", "[]", "[0,1]") "," TENSOR("b", "U8", "[]", "[0,1]") "}", "overlap"},
        {"{" TENSOR("a", "U8", "[]", "[0,1]") "," TENSOR("for", "U8", "[]", "[1,2]") "}", "for"},
    };
    eval("a = 7");
    for (size_t i = 0; i < sizeof(rows) / sizeof(*rows); i++)
        assert_refused(GPUCLI("put", "", file_of(rows[i][0], "1234", 4)), 1, rows[i][1]);
    assert_refused(GPUCLI("put", "m", temp_file("x.safetensors", "short", 5)), 1, "cut short");
    assert_refused(GPUCLI("put", "a = 1; m", model_file()), 1, "not a name");
    assert_eval("a", "7");
}
END_TEST

START_TEST(what_the_format_cannot_hold_is_refused)
{
    const char *path = temp_path("none.safetensors");
    eval("gaps = [1, null]; words = [\"a\"]; x = [1]");
    assert_refused(GPUCLI("get", "x", "gaps", "-o", path), 1, "'gaps' has nulls");
    assert_refused(GPUCLI("get", "words", "-o", path), 1, "only numbers");
    assert_refused(GPUCLI("get", "x", "x", "-o", path), 1, "two tensors");
    assert_refused(GPUCLI("get", "x", "y", "-o", path), 1, "no array is named 'y'");
    assert_refused(GPUCLI("get", "x", "gaps"), 2, "one NAME");
    ck_assert_int_ne(access(path, F_OK), 0);
}
END_TEST

START_TEST(a_file_is_known_by_its_start)
{
    size_t size;
    const char *bytes = file_read(model_file(), &size);
    assert_ran(GPUCLI("put", "net", temp_file("model.bin", bytes, size)));
    assert_eval("net__fc1__weight", "[[1], [-2]]");
}
END_TEST

START_TEST(a_prefix_stands_for_its_names)
{
    eval("net__a = [1]; net__b = [2]; net_loss = [3]; network__a = [4]; __x = [5]");
    const char *listed = GPUCLI("ls", "net").out;
    assert_contains(listed, "\nnet__a,");
    assert_contains(listed, "\nnet__b,");
    ck_assert(!strstr(listed, "net_loss") && !strstr(listed, "network"));
    ck_assert_str_eq(GPUCLI("info", "net").out, listed);
    assert_ran(GPUCLI("save", "net", "net__a"));
    ck_assert_uint_eq(counter("bytes_saved"), 8 << 10);
    assert_refused(GPUCLI("ls", "ne"), 1, "'ne'");
    assert_refused(GPUCLI("rm", "net", "absent"), 1, "'absent'");
    ck_assert_int_eq(GPUCLI("rm", "").status, 1);
    ck_assert_uint_eq(counter("names"), 5);

    eval("net = 0; network = 0");
    assert_ran(GPUCLI("rm", "net", "network__"));
    assert_eval("net__a, network", "[1]; 0");
    assert_contains(GPUCLI("rm", "net", "--json").out, "\"net__b\"");
    ck_assert_uint_eq(counter("names"), 3);
    ck_assert_uint_eq(counter("bytes_saved"), 0);
}
END_TEST

START_TEST(saving_a_function_notes_the_weights_that_are_not_saved)
{
    eval("net__w = [2]; fn twice(x) { x * net__w }; fn net(x) { twice(x) }");
    struct outcome outcome = GPUCLI("save", "net");
    assert_ran(outcome);
    assert_contains(outcome.err, "'gpucli save twice net__w'\n");
    ck_assert_str_eq(GPUCLI("save", "twice", "net__w").err, "");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("safetensors");
    TCase *files = session_case(suite, "files");
    tcase_add_test(files, a_load_and_a_save_give_the_same_file);
    tcase_add_test(files, names_are_saved_together_and_load_without_a_prefix);
    tcase_add_test(files, a_bad_file_changes_no_name);
    tcase_add_test(files, what_the_format_cannot_hold_is_refused);
    tcase_add_test(files, a_file_is_known_by_its_start);
    tcase_add_test(files, a_prefix_stands_for_its_names);
    tcase_add_test(files, saving_a_function_notes_the_weights_that_are_not_saved);
    return suite;
}
