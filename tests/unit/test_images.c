/* PNG against PngSuite's reference pixels, and JPEG against pictures made here. */
#include <endian.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

#include <jpeglib.h>
#include <zlib.h>

#include "format_rig.h"

enum {
    BLOCK = 16 /* pixels: JPEG keeps a flat square of this side nearly exact */
};

static void check_against_rgba(const char *name, const gpuc_array *image, const char *reference)
{
    int64_t channels = image->shape[2];
    char *at = strchr(reference, '[');
    for (int64_t i = 0; i < image->shape[0] * image->shape[1] * 4; i++) {
        int64_t channel = i % 4 == 3 ? channels - 1 : channels < 3 ? 0 : i % 4;
        double sample = array_number(image, i / 4 * channels + channel);
        if (i % 4 == 3 && channels % 2 == 1)
            sample = image->type == GPUC_U16 ? UINT16_MAX : UINT8_MAX;
        double expected = strtod(at + 1, &at);
        if (sample != expected)
            ck_abort_msg("%s: sample %d is %g, not %g", name, (int)i, sample, expected);
    }
    ck_assert_msg(*at != ',', "%s has too few pixels", name);
}

START_TEST(pngsuite_reads_exactly_and_survives_writing)
{
    if (!data_path("pngsuite"))
        return;
    glob_t files;
    ck_assert_int_eq(glob(test_format("%s/*.png", data_path("pngsuite/png")), 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *name = strrchr(files.gl_pathv[i], '/') + 1;
        const char *reference = gunzip(data_path(test_format("pngsuite/rgba/%.8s.json.gz", name)));
        const gpuc_value *image = load(files.gl_pathv[i], NULL);
        check_against_rgba(name, image->arrays, reference);
        check_against_rgba(name, load(save("copy.png", image, NULL), NULL)->arrays, reference);
    }
    globfree(&files);
}

/* Gray squares of 40, 80, 120 above 160, 200, 240. */
static const gpuc_value *six_squares(void)
{
    static uint8_t pixels[2 * BLOCK][3 * BLOCK];
    for (int y = 0; y < 2 * BLOCK; y++)
        for (int x = 0; x < 3 * BLOCK; x++)
            pixels[y][x] = (uint8_t)(40 * (1 + y / BLOCK * 3 + x / BLOCK));
    return value_of((gpuc_array){
        .type = GPUC_U8, .rank = 2, .shape = {2L * BLOCK, 3L * BLOCK}, .data = pixels});
}

static const char *square_numbers(const gpuc_array *image)
{
    const char *text = "";
    for (int64_t y = 0; y < image->shape[0]; y += BLOCK, text = test_format("%s/", text))
        for (int64_t x = 0; x < image->shape[1]; x += BLOCK)
            text = test_format("%s%.0f", text, array_number(image, y * image->shape[1] + x) / 40);
    return text;
}

START_TEST(a_photo_is_turned_upright)
{
    static const char *const upright[] = {"123/456/",  "123/456/",  "321/654/",
                                          "654/321/",  "456/123/",  "14/25/36/",
                                          "41/52/63/", "63/52/41/", "36/25/14/"};
    char big[] = "\xFF\xD8\xFF\xE1\0\x1E"
                 "Exif\0\0MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0?\0\0";
    char little[] = "\xFF\xD8\xFF\xE1\0\x1E"
                    "Exif\0\0II*\0\x08\0\0\0\1\0\x12\1\3\0\1\0\0\0?\0\0\0";
    char *start = _i % 2 ? big : little;
    *(char *)memchr(start, '?', sizeof(big)) = (char)_i;
    size_t size;
    const char *plain = file_read(save("plain.jpg", six_squares(), NULL), &size);
    struct byte_buffer photo = {0};
    ck_assert(buffer_append(&photo, start, sizeof(big) - 1));
    ck_assert(buffer_append(&photo, plain + 2, size - 2));
    const gpuc_value *image = load(temp_file("photo.JPG", test_keep(photo.data), photo.size), NULL);
    ck_assert_str_eq(square_numbers(image->arrays), upright[_i]);
}

static void add_chunk(struct byte_buffer *png, const char *type_and_data, size_t size)
{
    uint32_t length = htobe32((uint32_t)size - 4);
    uint32_t checksum = htobe32((uint32_t)crc32_z(0, (const Bytef *)type_and_data, size));
    ck_assert(buffer_append(png, &length, 4) && buffer_append(png, type_and_data, size) &&
              buffer_append(png, &checksum, 4));
}

enum {
    PNG_SIGNATURE_BYTES = 8,
    PNG_HEAD_BYTES = PNG_SIGNATURE_BYTES + 25,
    PNG_END_BYTES = 12
};

START_TEST(a_png_is_turned_upright_wherever_its_exif_data_is)
{
    static const char exif[] = "eXIfMM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0\6\0\0\0\0\0\0";
    const uint16_t pixels[] = {1, 2, 3, 400, 500, 600};
    gpuc_array array = {.type = GPUC_U16, .rank = 2, .shape = {2, 3}, .data = pixels};
    size_t size;
    const char *plain = file_read(save("plain.png", value_of(array), NULL), &size);
    size_t place = _i ? size - PNG_END_BYTES : PNG_HEAD_BYTES;
    struct byte_buffer png = {0};
    ck_assert(buffer_append(&png, plain, place));
    add_chunk(&png, exif, sizeof(exif) - 1);
    ck_assert(buffer_append(&png, plain + place, size - place));
    ck_assert_str_eq(value_text(load(temp_file("photo.png", test_keep(png.data), png.size), NULL)),
                     "[[[400], [1]], [[500], [2]], [[600], [3]]]");
}

START_TEST(a_png_may_have_a_side_of_over_a_million)
{
    static uint8_t pixels[1000001];
    pixels[sizeof(pixels) - 1] = 7;
    gpuc_array array = {.type = GPUC_U8, .rank = 2, .shape = {1, sizeof(pixels)}, .data = pixels};
    const gpuc_value *image = load(save("wide.png", value_of(array), NULL), NULL);
    ck_assert_str_eq(type_text(image), "u8[1, 1000001, 1]");
    ck_assert_mem_eq(image->arrays->data, pixels, sizeof(pixels));
}

START_TEST(a_png_too_short_for_its_size_is_refused_at_once)
{
    static const char head[] = "IHDR\x7F\xFF\xFF\xFF\0\0\0\1\x10\6\0\0\0";
    size_t size;
    const char *plain = file_read(save("plain.png", six_squares(), NULL), &size);
    struct byte_buffer png = {0};
    ck_assert(buffer_append(&png, plain, PNG_SIGNATURE_BYTES));
    add_chunk(&png, head, sizeof(head) - 1);
    ck_assert(buffer_append(&png, plain + PNG_HEAD_BYTES, size - PNG_HEAD_BYTES));
    assert_contains(load_failure(temp_file("huge.png", test_keep(png.data), png.size), NULL),
                    "too short for its width and height");
}

static void check_orange(const gpuc_value *image)
{
    ck_assert_str_eq(type_text(image), "u8[1, 1, 3]");
    ck_assert_double_eq_tol(array_number(image->arrays, 0), 200, 3);
    ck_assert_double_eq_tol(array_number(image->arrays, 1), 100, 3);
    ck_assert_double_eq_tol(array_number(image->arrays, 2), 0, 3);
}

START_TEST(cmyk_becomes_rgb)
{
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct codec = {.err = jpeg_std_error(&errors)};
    unsigned char *bytes = NULL;
    unsigned long size = 0;
    jpeg_create_compress(&codec);
    jpeg_mem_dest(&codec, &bytes, &size);
    codec.image_width = codec.image_height = 1;
    codec.input_components = 4;
    codec.in_color_space = JCS_CMYK;
    jpeg_set_defaults(&codec);
    jpeg_set_colorspace(&codec, _i ? JCS_YCCK : JCS_CMYK);
    jpeg_set_quality(&codec, 100, TRUE);
    jpeg_start_compress(&codec, TRUE);
    jpeg_write_scanlines(&codec, &(JSAMPROW){(JSAMPLE[]){255, 128, 0, 200}}, 1);
    jpeg_finish_compress(&codec);
    jpeg_destroy_compress(&codec);
    check_orange(load(temp_file("print.jpg", test_keep(bytes), size), NULL));
}

START_TEST(jpeg_keeps_colour_and_drops_alpha)
{
    const uint8_t pixel[] = {200, 100, 0, 9};
    gpuc_array array = {.type = GPUC_U8, .rank = 3, .shape = {1, 1, 4}, .data = pixel};
    check_orange(load(save("dot.jpeg", value_of(array), NULL), NULL));
}

START_TEST(a_cut_image_is_refused)
{
    const char *name = _i ? "cut.png" : "cut.jpg";
    size_t size;
    const char *bytes = file_read(save(name, six_squares(), NULL), &size);
    for (size -= 3; size > 8; size -= 8)
        assert_contains(load_failure(temp_file(name, bytes, size), NULL), _i ? "PNG: " : "JPEG: ");
}

START_TEST(what_is_no_image_is_refused_with_the_fix)
{
    const float data[5] = {0};
    gpuc_array array = {.type = GPUC_F32, .rank = 2, .shape = {1, 1}, .data = data};
    assert_contains(save_failure("a.png", value_of(array)), "cast(x, u8");
    array = (gpuc_array){.type = GPUC_U8, .rank = 3, .shape = {1, 1, 5}, .data = data};
    assert_contains(save_failure("a.jpg", value_of(array)), "not [1, 1, 5]");
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("images");
    TCase *tcase = rig_case(suite, "images");
    tcase_add_test(tcase, pngsuite_reads_exactly_and_survives_writing);
    tcase_add_loop_test(tcase, a_photo_is_turned_upright, 0, 9);
    tcase_add_loop_test(tcase, a_png_is_turned_upright_wherever_its_exif_data_is, 0, 2);
    tcase_add_test(tcase, a_png_may_have_a_side_of_over_a_million);
    tcase_add_test(tcase, a_png_too_short_for_its_size_is_refused_at_once);
    tcase_add_loop_test(tcase, cmyk_becomes_rgb, 0, 2);
    tcase_add_test(tcase, jpeg_keeps_colour_and_drops_alpha);
    tcase_add_loop_test(tcase, a_cut_image_is_refused, 0, 2);
    tcase_add_test(tcase, what_is_no_image_is_refused_with_the_fix);
    return suite;
}
