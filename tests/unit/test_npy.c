/* NPY files, and what holds for writing any format. */
#include <glob.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format_rig.h"

static const char *npy_file(const char *type, const char *shape, const char *data, size_t size)
{
    char bytes[256] = "\x93NUMPY\x01\x00\x76";
    sprintf(bytes + 10, "%-117s\n",
            test_format("{'descr': %s, 'fortran_order': False, 'shape': %s, }", type, shape));
    memcpy(bytes + 128, data, size);
    return temp_file("made.npy", bytes, 128 + size);
}

static const char *const counting_files[] = {
    "generated/v2_f32.npy",
    "generated/v3_f32.npy",
    "ndarray-npy/example_f64_big_endian_fortran.npy",
    "ndarray-npy/example_f64_big_endian_standard.npy",
    "ndarray-npy/example_f64_little_endian_fortran.npy",
    "ndarray-npy/example_f64_little_endian_standard.npy",
};

START_TEST(every_version_and_order_reads_alike)
{
    const char *path = data_path(test_format("npy/%s", counting_files[_i]));
    if (!path)
        return;
    const gpuc_value *value = load(path, NULL);
    assert_contains(type_text(value), "[2, 3, 4]");
    for (int i = 0; i < 24; i++)
        ck_assert_double_eq(array_number(value->arrays, i), i);
}

START_TEST(files_of_other_writers_read_or_are_refused_by_name)
{
    if (!data_path("npy"))
        return;
    ck_assert_str_eq(value_text(load(data_path("npy/ndarray-npy/array.npy"), NULL)),
                     "[[0, 1, 2], [3, 4, 5]]");
    ck_assert_str_eq(value_text(load(data_path("npy/npyz/f-order.npy"), NULL)),
                     value_text(load(data_path("npy/npyz/c-order.npy"), NULL)));
    assert_contains(value_text(load(data_path("npy/ndarray-npy/example_bool_standard.npy"), NULL)),
                    "[[[true, false, true, false], [true, true, false, true]");
    assert_contains(load_failure(data_path("npy/npyz/structured.npy"), NULL), "structured");
    assert_contains(
        load_failure(data_path("npy/ndarray-npy/example_c64_big_endian_fortran.npy"), NULL),
        "complex");
}

START_TEST(a_written_file_is_what_numpy_writes)
{
    const char *path = data_path("npy/generated/v2_f32.npy");
    if (!path)
        return;
    size_t size;
    const char *ours = file_read(save("a.npy", load(path, NULL), NULL), &size);
    ck_assert_uint_eq(size, 128 + 24 * 4);
    ck_assert_mem_eq(ours, file_read(npy_file("'<f4'", "(2, 3, 4)", "", 0), NULL), 128);
    ck_assert_mem_eq(ours + 128, file_read(path, NULL) + 128, size - 128);
}

#define BYTES(literal) literal, sizeof(literal) - 1

static const struct {
    const char *type, *shape, *data;
    size_t size;
    const char *expected_type, *expected;
} samples[] = {
    {"'>f2'", "(2,)", BYTES("\x3C\0\xC0\0"), "f16[2]", "[1, -2]"},
    {"'>i2'", "()", BYTES("\xFF\xFE"), "i16", "-2"},
    {"'|u1'", "(1L, 2L)", BYTES("\1\2"), "u8[1, 2]", "[[1, 2]]"},
    {"'>u8'", "(0, 3)", BYTES(""), "u64[0, 3]", "[]"},
    {"'<M8[D]'", "(2,)", BYTES("\7\0\0\0\0\0\0\0\0\0\0\0\0\0\0\x80"), "date[2]", "[7, null]"},
    {"'>M8[us]'", "(1,)", BYTES("\0\0\0\0\0\0\1\0"), "timestamp[1]", "[256]"},
    {"'<U2'", "(3,)", BYTES("\xE9\0\0\0\0\xF6\1\0\0\0\0\0\0\0\0\0x\0\0\0\0\0\0\0"), "str[3]",
     "[\"\u00E9\U0001F600\", \"\", \"x\"]"},
    {"'>U1'", "(1,)", BYTES("\0\0\0y"), "str[1]", "[\"y\"]"},
};

START_TEST(each_type_reads_and_survives_writing)
{
    const gpuc_value *value = load(
        npy_file(samples[_i].type, samples[_i].shape, samples[_i].data, samples[_i].size), NULL);
    for (int i = 0; i < 2; i++, value = load(save("again.npy", value, NULL), NULL)) {
        ck_assert_str_eq(type_text(value), samples[_i].expected_type);
        ck_assert_str_eq(value_text(value), samples[_i].expected);
    }
}

static const char *const refusals[][3] = {
    {"'|O'", "(1,)", "astype(str)"},
    {"'<M8[ns]'", "(1,)", "datetime64[us]"},
    {"'<f16'", "(1,)", "astype('float64')"},
    {"'<f4'", "(1, 1, 1, 1, 1, 1, 1, 1, 1)", "more than 8 axes"},
    {"'<f4'", "(2, 2, 5, 5581, 8681, 49477, 384773)", "too large"},
    {"'<f4'", "(-1,)", "damaged"},
    {"'<f4'", "(100,)", "needs 400 bytes but 16 follow"},
};

START_TEST(refusals_name_the_cause)
{
    const char *path = npy_file(refusals[_i][0], refusals[_i][1], BYTES("0123456789abcdef"));
    assert_contains(load_failure(path, NULL), refusals[_i][2]);
}

START_TEST(a_file_cut_anywhere_is_refused)
{
    size_t size;
    const char *bytes = file_read(npy_file("'<i2'", "(2,)", BYTES("abcd")), &size);
    while (size-- > 7)
        assert_contains(load_failure(temp_file("cut.npy", bytes, size), NULL), "truncated");
    assert_contains(load_failure(temp_file("cut.npy", "", 0), NULL), "cut.npy: it is empty");
}

START_TEST(a_signature_outranks_the_extension)
{
    const char *bytes = file_read(npy_file("'|u1'", "(1,)", BYTES("\5")), NULL);
    ck_assert_str_eq(value_text(load(temp_file("wrong.png", bytes, 129), NULL)), "[5]");
    assert_contains(load_failure(temp_file("book.csv", "PK\3\4", 4), NULL), "zip archive");
    assert_contains(load_failure(temp_file("mesh.OBJ", "v 0 0 0\n", 8), NULL), "gpucli put");
    assert_contains(load_failure(temp_file("rows.json", "[{\"a\": 1}]", 10), NULL), "JSON");
}

START_TEST(a_failed_write_names_the_fix_and_keeps_the_old_file)
{
    const uint16_t data[] = {1, 2};
    gpuc_array array = {.type = GPUC_BF16, .rank = 1, .shape = {2}, .data = data};
    const char *path = temp_file("old.npy", "old", 3);
    assert_contains(save_failure("old.npy", value_of(array)), "cast(x, f32)");
    array.type = GPUC_U16;
    array.validity = (const uint8_t *)"\1";
    assert_contains(save_failure("old.npy", value_of(array)), "fill_null");
    assert_contains(save_failure("new.xyz", value_of(array)), "--format takes csv, tsv, npy");
    ck_assert_str_eq(file_read(path, NULL), "old");
    glob_t strays;
    ck_assert_int_eq(glob(temp_path(".gpucli*"), 0, NULL, &strays), GLOB_NOMATCH);
}

START_TEST(writing_keeps_a_link_and_its_files_mode)
{
    const char *path = temp_file("real.csv", "old", 3);
    ck_assert_int_eq(chmod(path, 0640), 0);
    ck_assert_int_eq(symlink(path, temp_path("link.csv")), 0);
    save("link.csv", value_of((gpuc_array){.type = GPUC_U8, .data = "\7"}), NULL);
    ck_assert_str_eq(file_read(path, NULL), "7\n");
    struct stat info;
    ck_assert_int_eq(stat(path, &info), 0);
    ck_assert_int_eq(info.st_mode & 0777, 0640);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("npy");
    TCase *tcase = rig_case(suite, "npy");
    tcase_add_loop_test(tcase, every_version_and_order_reads_alike, 0, ARRAY_LEN(counting_files));
    tcase_add_test(tcase, files_of_other_writers_read_or_are_refused_by_name);
    tcase_add_test(tcase, a_written_file_is_what_numpy_writes);
    tcase_add_loop_test(tcase, each_type_reads_and_survives_writing, 0, ARRAY_LEN(samples));
    tcase_add_loop_test(tcase, refusals_name_the_cause, 0, ARRAY_LEN(refusals));
    tcase_add_test(tcase, a_file_cut_anywhere_is_refused);
    tcase_add_test(tcase, a_signature_outranks_the_extension);
    tcase_add_test(tcase, a_failed_write_names_the_fix_and_keeps_the_old_file);
    tcase_add_test(tcase, writing_keeps_a_link_and_its_files_mode);
    return suite;
}
