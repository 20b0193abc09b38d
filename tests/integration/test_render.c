/* Shading, against values worked out by hand. Linear 0.25, 0.5 and 0.75 are 137, 188 and 225 in
 * sRGB. */
#include <string.h>

#include "answers.h"

/* A square that fills the picture, with `more` arguments for render. */
static const char *square(int width, int height, const char *more)
{
    return test_format("render(square, quad, %d, %d, %s)", width, height, more);
}

static const char *reds(const char *image)
{
    return eval(test_format("reshape(%s[:, :, 0], [-1])", image));
}

static void define_square(void)
{
    assert_ok(eval_status(
        "square = table(position=[[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]], "
        "uv=[[0.0, 0], [1, 0], [1, 1], [0, 1]])\n"
        "quad = [[0, 1, 2], [0, 2, 3]]\n"
        "fn gray(rows) { array(rows, dtype=u8) }\n"
        /* One triangle over the whole picture for each depth, with a material of its own. */
        "fn layers(z, materials) {\n"
        "    let corners = zeros([len(z), 1, 1]) + [[-1, -1, 0], [3, -1, 0], [-1, 3, 0]]\n"
        "    render(reshape(corners + reshape(z, [-1, 1, 1]) * [0, 0, 1], [-1, 3]),\n"
        "           table(indices=reshape(arange(3 * len(z)), [-1, 3]), material=arange(len(z))),\n"
        "           1, 1, materials=materials)[0, 0]\n"
        "}"));
}

START_TEST(the_background_shows_where_nothing_is_drawn)
{
    const char *text = "render(square, quad[:%d], 2, 1, model=translate([1, 0, 0]), %s)[0]";
    assert_eval(test_format(text, 2, "cull=\"back\""), "[[0, 0, 0, 0], [255, 255, 255, 255]]");
    assert_eval(test_format(text, 2, "cull=\"front\", background=[1, 0.5, 0]"),
                "[[255, 188, 0, 255], [255, 188, 0, 255]]");
    assert_eval(test_format(text, 0, "background=gray([1, 100, 200, 40])"),
                "[[1, 100, 200, 40], [1, 100, 200, 40]]");
    assert_type(square(3, 2, "supersample=2"), "u8[2, 3, 4]");
}
END_TEST

START_TEST(every_srgb_level_survives_a_texture)
{
    assert_ok(eval_status("img = cast(reshape(arange(768) * 7 % 256, [16, 16, 3]), u8)"));
    const char *const filters[] = {"nearest", "bilinear", "trilinear"};
    const char *image = square(16, 16, test_format("textures=img, filter=\"%s\"", filters[_i]));
    assert_eval(test_format("all(%s[:, :, :3] == img)", image), "true");
}
END_TEST

/* The right side is three times as far away, so the middle of the screen is a quarter of the way.
 */
START_TEST(attributes_are_corrected_for_perspective)
{
    assert_ok(
        eval_status("square.position = [[-1, -1, -1], [3, -3, -3], [3, 3, -3], [-1, 1, -1]]"));
    const char *camera = "projection=perspective(90, 1, 0.5, 9)";
    ck_assert_str_eq(reds(square(1, 1,
                                 test_format("%s, textures=gray([[1, 2, 3, 4, 5, 6]]), "
                                             "filter=\"nearest\"",
                                             camera))),
                     "[2]");
    assert_ok(eval_status("square.color = square.uv[:, :1] * [1, 1, 1]"));
    ck_assert_str_eq(reds(square(1, 1, camera)), "[137]");
}
END_TEST

START_TEST(textures_filter_in_linear_colour)
{
    ck_assert_str_eq(reds(square(4, 1, "textures=gray([[0, 255]]), wrap=\"clamp\"")),
                     "[0, 137, 225, 255]");
    ck_assert_str_eq(reds(square(4, 1, "textures=gray([[0, 255]])")), "[137, 137, 225, 225]");
}
END_TEST

START_TEST(textures_wrap)
{
    assert_ok(eval_status("square.uv = square.uv * 3 - 1"));
    const char *more = "textures=gray([[1, 2]]), filter=\"nearest\", wrap=\"%s\"";
    ck_assert_str_eq(reds(square(6, 1, test_format(more, "repeat"))), "[1, 2, 1, 2, 1, 2]");
    ck_assert_str_eq(reds(square(6, 1, test_format(more, "clamp"))), "[1, 1, 1, 2, 2, 2]");
    ck_assert_str_eq(reds(square(6, 1, test_format(more, "mirror"))), "[2, 1, 1, 2, 2, 1]");
}
END_TEST

START_TEST(mipmaps_average_areas_in_linear_colour)
{
    assert_answers(
        {"mipmaps(gray([[0, 255, 255, 255]]))[:, 0, :, 0]", "u8[2, 4]",
         "[[0, 255, 255, 255], [188, 255, 225, 0]]"},
        {"mipmaps(gray([[255], [0], [0], [0], [0]]))[1, :, 0, 0]", "u8[5]", "[170, 0, 124, 0, 0]"},
        {"mipmaps(gray([[[0, 0], [255, 200]]]))[1, 0, 0]", "u8[2]", "[188, 100]"},
        {"mipmaps(gray([[7]]))", "u8[2, 1, 1, 1]", "[[[[7]]], [[[0]]]]"});
}
END_TEST

/* In this chain only level 1, which is 4 by 4, is white. */
START_TEST(trilinear_filtering_mixes_the_two_nearest_levels)
{
    assert_ok(eval_status("chain = cast(255 * reshape(arange(128) // 16 == 4, [2, 8, 8, 1]), u8)"));
    const char *text = "max(render(square, quad, %d, 8, textures=chain%s)[:, :, 0])";
    assert_eval(test_format(text, 8, ""), "0");
    assert_eval(test_format(text, 4, ""), "255");
    assert_eval(test_format(text, 4, ", filter=\"bilinear\""), "0");
    assert_eval(test_format(text, 2, ""), "0");
    assert_eval(test_format(text, 6, ""), "172"); /* log2(8 / 6) = 0.415 */
}
END_TEST

START_TEST(each_material_has_its_own_texture)
{
    const char *textures = "gray([[100]])";
    for (int i = 1; i < 20; i++)
        textures = test_format("%s, gray([[%d]])", textures, 100 + i);
    const char *text = "render(square, table(indices=quad, material=[1, 0]), 2, 1, textures=[%s], "
                       "materials=table(texture=%s))";
    ck_assert_str_eq(reds(test_format(text, textures, "[3, 19]")), "[103, 119]");
    ck_assert_str_eq(reds(test_format(text, textures, "[null, 15]")), "[255, 115]");
}
END_TEST

static const struct {
    const char *lights, *materials, *red;
} lit_cases[] = {
    {"kind=[\"ambient\"], intensity=[0.25]", "name=[\"plain\"]", "[137]"},
    {"kind=array([\"ambient\"])[:0]", "name=[\"plain\"]", "[0]"},
    {"kind=[\"ambient\", \"ambient\"], intensity=[0.25, 0.25]", "name=[\"plain\"]", "[188]"},
    {"kind=[\"ambient\"], color=[[0.5, 0, 0]]", "color=[[0.5, 1, 1]]", "[137]"},
    {"kind=[\"ambient\"], intensity=[0]", "shading=[\"unlit\"], color=gray([[77, 0, 0]])", "[77]"},
    {"kind=[\"directional\"], direction=[[sqrt(3), 0, -1]]", "name=[\"plain\"]", "[188]"},
    {"kind=[\"directional\"], direction=[[0, 0, 1]]", "name=[\"plain\"]", "[0]"},
    {"kind=[\"point\"], position=[[0, 0, 2]], attenuation=[[0, 0, 1]]", "name=[\"plain\"]",
     "[137]"},
    {"kind=[\"spot\"], position=[[0, 0, 2]]", "name=[\"plain\"]", "[255]"},
    {"kind=[\"spot\"], position=[[3, 0, 2]]", "name=[\"plain\"]", "[0]"},
    {"kind=[\"spot\"], position=[[0, 0, 2]], direction=[[sqrt(3), 0, -1]], outer_angle=[90]",
     "name=[\"plain\"]", "[188]"},
    /* The halfway vector is 30 degrees from the normal. */
    {"kind=[\"directional\"], direction=[[sqrt(3), 0, -1]]",
     "shading=[\"blinn_phong\"], color=[[0, 0, 0]], specular=[[1, 1, 1]], shininess=[2]", "[225]"},
};

START_TEST(lights_and_materials_follow_their_formulas)
{
    const char *more = test_format("lights=table(%s), materials=table(%s)", lit_cases[_i].lights,
                                   lit_cases[_i].materials);
    ck_assert_str_eq(reds(square(1, 1, more)), lit_cases[_i].red);
    assert_ok(eval_status("quad = quad[:, ::-1]"));
    ck_assert_str_eq(reds(square(1, 1, more)), lit_cases[_i].red);
}
END_TEST

START_TEST(normals_follow_the_model_and_face_the_eye)
{
    const char *more = "lights=table(kind=[\"directional\"]), model=%s";
    ck_assert_str_eq(reds(square(1, 1, test_format(more, "rotate(60, [0, 1, 0])"))), "[188]");
    ck_assert_str_eq(reds(square(1, 1, test_format(more, "rotate(240, [0, 1, 0])"))), "[188]");
    /* Stretching x by 2 turns this normal to (sqrt(3), 0, 1). */
    assert_ok(eval_status("square.normal = zeros([4, 1]) + [2 * sqrt(3), 0, 1]"));
    ck_assert_str_eq(reds(square(1, 1, test_format(more, "eye(4) * [2, 1, 1, 1]"))), "[188]");
}
END_TEST

START_TEST(the_alpha_test_shows_what_lies_behind)
{
    const char *text = "layers(array([-0.5, 0, 0.5]), table(color=[[1, 0, 0, %g], [0, 1, 0, 0.2], "
                       "[0, 0, 1, 0]], alpha_mode=[\"mask\", \"mask\", \"opaque\"]))";
    assert_eval(test_format(text, 0.49), "[0, 0, 255, 255]");
    assert_eval(test_format(text, 0.5), "[255, 0, 0, 255]");
    ck_assert_str_eq(reds(square(2, 1,
                                 "textures=gray([[[9, 0], [9, 255]]]), "
                                 "materials=table(alpha_mode=[\"mask\"])")),
                     "[0, 9]");
}
END_TEST

START_TEST(blending_goes_in_draw_order_over_what_is_opaque)
{
    const char *text = "layers(array([%s]), table(color=[[1, 0, 0, 0.5], [0, 1, 0, 0.5], "
                       "[0, 0, 1, 1]], alpha_mode=[\"blend\", \"blend\", \"opaque\"]))";
    assert_eval(test_format(text, "0, -0.5, 0.5"), "[137, 188, 137, 255]");
    assert_eval(test_format(text, "-0.5, 0, 0.5"), "[137, 188, 137, 255]");
    assert_eval(test_format(text, "0, 0.7, 0.5"), "[188, 0, 188, 255]");
    assert_eval(test_format(text, "0, 0, 2.0"), "[156, 213, 0, 191]");
}
END_TEST

/* 1 - 0.999 ** 1386 = 0.75 */
START_TEST(blending_counts_every_layer)
{
    assert_eval("layers(zeros([1386]), table(color=zeros([1386, 1]) + [1, 1, 1, 0.001], "
                "alpha_mode=array([\"blend\"])[zeros([1386], dtype=i32)]))",
                "[255, 255, 255, 191]");
}
END_TEST

START_TEST(supersampling_averages_in_linear_colour)
{
    const char *quarter = "supersample=2, model=translate([1, 1, 0])";
    assert_eval(square(1, 1, quarter), "[[[255, 255, 255, 64]]]");
    assert_eval(square(1, 1, test_format("%s, background=[0, 0, 0]", quarter)),
                "[[[137, 137, 137, 255]]]");
}
END_TEST

START_TEST(a_new_frame_moves_no_mesh_and_rebuilds_nothing)
{
    assert_ok(
        eval_status("square = table(position=cast(square.position, f32), "
                    "uv=cast(square.uv, f32)); chain = mipmaps(zeros([64, 64, 3], dtype=u8))"));
    const char *frame = "f = render(square, quad, 8, 8, textures=chain, "
                        "model=rotate(%d, [0, 1, 0]) @ translate([0, 0, 0.1]))";
    assert_ok(eval_status(test_format(frame, 1)));
    uint64_t uploaded = counter("bytes_uploaded"), downloaded = counter("bytes_downloaded");
    uint64_t launches = counter("kernel_launches");
    assert_ok(eval_status(test_format(frame, 2)));
    ck_assert_uint_le(counter("bytes_uploaded") - uploaded, 128);
    ck_assert_uint_eq(counter("bytes_downloaded"), downloaded);
    ck_assert_uint_le(counter("kernel_launches") - launches, 3); /* indices, materials, drawing */
}
END_TEST

START_TEST(the_kinds_of_lights_cost_no_launch_of_their_own)
{
    assert_ok(
        eval_status("square = table(position=cast(square.position, f32)); "
                    "lights = table(kind=[\"directional\", \"spot\"], intensity=[0.2, 0.8])"));
    uint64_t launches = counter("kernel_launches");
    assert_ok(eval_status("f = render(square, quad, 8, 8, lights=lights)"));
    /* indices, materials, lights, drawing */
    ck_assert_uint_le(counter("kernel_launches") - launches, 4);
}
END_TEST

START_TEST(bad_scenes_are_refused)
{
    assert_refusals(
        {"render(table(x=[1]), quad, 1, 1)", GPUC_E_NOT_FOUND, "no column \"position\""},
        {"render(square.position, quad, 1, 1, textures=gray([[1]]))", GPUC_E_INVALID, "\"uv\""},
        {"render(square, table(indices=quad, material=[0, 1]), 1, 1, materials=table(name=[1]))",
         GPUC_E_RANGE, "the material of render's triangles"},
        {square(1, 1, "textures=[[0.5]]"), GPUC_E_SHAPE, "a texture must be [height, width]"},
        {square(1, 1, "textures=zeros([2, 2])"), GPUC_E_TYPE, "u8 or u16"},
        {square(1, 1, "textures=zeros([0, 2], dtype=u8)"), GPUC_E_SHAPE, "sides of 1 to"},
        {square(1, 1, "textures=gray([[1]]), wrap=[\"clamp\", \"clamp\"]"), GPUC_E_SHAPE,
         "2 items"},
        {square(1, 1, "textures=gray([[1]]), filter=\"cubic\""), GPUC_E_INVALID, "\"trilinear\""},
        {square(1, 1, "materials=table(texture=[0])"), GPUC_E_RANGE, "the texture of"},
        {square(1, 1, "materials=table(colour=[1])"), GPUC_E_INVALID, "column \"colour\""},
        {square(1, 1, "materials=table(shading=[\"flat\"])"), GPUC_E_VALUE, "\"blinn_phong\""},
        {square(1, 1, "materials=table(color=[1])"), GPUC_E_SHAPE, "[n, 3] or [n, 4]"},
        {square(1, 1, "materials=table(name=zeros([0]))"), GPUC_E_SHAPE, "at least one row"},
        {square(1, 1, "lights=table(intensity=[1])"), GPUC_E_NOT_FOUND, "\"kind\""},
        {square(1, 1, "lights=[1]"), GPUC_E_TYPE, "must be a table"},
        {square(1, 1, "view=eye(3)"), GPUC_E_SHAPE, "4 by 4"},
        {square(1, 1, "background=[1, 1]"), GPUC_E_SHAPE, "3 or 4 numbers"},
        {square(1, 1, "supersample=9"), GPUC_E_SHAPE, "from 1 to 8"},
        {square(9000, 1, "supersample=2"), GPUC_E_SHAPE, "from 1 to 8192"});
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("render");
    TCase *shading = session_case(suite, "shading");
    tcase_add_checked_fixture(shading, define_square, NULL);
    tcase_add_test(shading, the_background_shows_where_nothing_is_drawn);
    tcase_add_loop_test(shading, every_srgb_level_survives_a_texture, 0, 3);
    tcase_add_test(shading, attributes_are_corrected_for_perspective);
    tcase_add_test(shading, textures_filter_in_linear_colour);
    tcase_add_test(shading, textures_wrap);
    tcase_add_test(shading, mipmaps_average_areas_in_linear_colour);
    tcase_add_test(shading, trilinear_filtering_mixes_the_two_nearest_levels);
    tcase_add_test(shading, each_material_has_its_own_texture);
    tcase_add_loop_test(shading, lights_and_materials_follow_their_formulas, 0,
                        sizeof(lit_cases) / sizeof(*lit_cases));
    tcase_add_test(shading, normals_follow_the_model_and_face_the_eye);
    tcase_add_test(shading, the_alpha_test_shows_what_lies_behind);
    tcase_add_test(shading, blending_goes_in_draw_order_over_what_is_opaque);
    tcase_add_test(shading, blending_counts_every_layer);
    tcase_add_test(shading, supersampling_averages_in_linear_colour);
    tcase_add_test(shading, a_new_frame_moves_no_mesh_and_rebuilds_nothing);
    tcase_add_test(shading, the_kinds_of_lights_cost_no_launch_of_their_own);
    tcase_add_test(shading, bad_scenes_are_refused);
    return suite;
}
