/* Files of other formats are refused as what they are, and odd text is not taken for them. */
#include <zlib.h>

#include "format_rig.h"

#define BYTES(literal) literal, sizeof(literal) - 1

static const struct {
    const char *name, *bytes;
    size_t size;
    const char *what;
} others[] = {
    {"pic.tif", BYTES("II*\0\x08\0\0\0\x09\0"), "a TIFF image"},
    {"pic.csv", BYTES("MM\0*\0\0\0\x08"), "a TIFF image"},
    {"pic.jpg", BYTES("RIFF\x24\0\0\0WEBPVP8 "), "a WebP image"},
    {"pic", BYTES("BM\x46\0\0\0\0\0"), "a BMP image"},
    {"pic", BYTES("P6\n2 1\n255\n\2\3\4\5\6\x10"), "a PPM image"},
    {"model", BYTES("GGUF\3\0\0\0"), "a GGUF model"},
    {"model.pkl", BYTES("\x80\4\x95\5\0\0\0"), "a Python pickle"},
    {"model.h5", BYTES("\x89HDF\r\n\x1A\n\0\0\0\0"), "an HDF5 file"},
    {"model.onnx", BYTES("\x08\x07\x12\x07pytorch"), "an ONNX model"},
    {"model.pt", BYTES("PK\3\4\0\0"), "PyTorch"},
    {"t.rds", BYTES("X\n\0\0\0\3\0\4"), "R data"},
    {"t.csv.zst", BYTES("\x28\xB5\x2F\xFD$"), "zstd"},
    {"t.csv", BYTES("\xFF\xFE\0\0a\0\0\0\n\0\0\0"), "--encoding UTF-32"},
    {"paper", BYTES("%PDF-1.4\n1 0 obj\n"), "a PDF"},
    {"part.stl", BYTES("solid part\nendsolid\n"), "convert it to OBJ"},
    {"floats.bin", BYTES("\0\0\x80\x3F\0\0\0\x40"), "a binary file"},
    {"shorts.bin", BYTES("\1\0\2\0\3\0\4\0"), "a binary file"},
    {"noise.csv", BYTES("k\n\x8F\2\xE1\x13q\x81\5\x17"), "a binary file"},
};

START_TEST(another_format_is_named)
{
    const char *path = temp_file(others[_i].name, others[_i].bytes, others[_i].size);
    assert_contains(load_failure(path, NULL), others[_i].what);
}

START_TEST(a_gzipped_binary_file_is_not_taken_for_csv)
{
    gzFile file = gzopen(temp_path("a.npy.gz"), "wb");
    ck_assert_int_gt(gzwrite(file, BYTES("\x93NUMPY\1\0v\0{")), 0);
    ck_assert_int_eq(gzclose(file), Z_OK);
    assert_contains(load_failure(temp_path("a.npy.gz"), NULL), "gzipped binary");
}

static const struct {
    const char *bytes;
    size_t size;
    const char *type;
    struct format_options options;
} texts[] = {
    {BYTES("BMI,age\n21.5,30\n"), "{BMI: f64[1], age: i64[1]}"},
    {BYTES("P6,ORC\n1,2\n"), "{P6: i64[1], ORC: i64[1]}"},
    {BYTES("a,b\n1,x\0\0\0\0\0\0\n2,y\2z\n"), "{a: i64[2], b: str[2]}"},
    {BYTES("a\2b\n1\0022\n"), "{a: i64[1], b: i64[1]}", {.delimiter = "\2"}},
    {BYTES("\xFF\xFE\0\0a\0\0\0\n\0\0\0007\0\0\0"), "{a: i64[1]}", {.encoding = "UTF-32"}},
};

START_TEST(odd_text_still_loads)
{
    const char *path = temp_file("t", texts[_i].bytes, texts[_i].size);
    ck_assert_str_eq(type_text(load(path, &texts[_i].options)), texts[_i].type);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("foreign");
    TCase *tcase = rig_case(suite, "foreign");
    tcase_add_loop_test(tcase, another_format_is_named, 0, ARRAY_LEN(others));
    tcase_add_test(tcase, a_gzipped_binary_file_is_not_taken_for_csv);
    tcase_add_loop_test(tcase, odd_text_still_loads, 0, ARRAY_LEN(texts));
    return suite;
}
