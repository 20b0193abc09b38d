/* OBJ and MTL files through gpucli's put and render. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "session.h"

#define CORNERS "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\n"
#define SQUARE CORNERS "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n"
#define HEAD_ON "--azimuth", "0", "--elevation", "0"

static const char *text_file(const char *name, const char *text)
{
    return temp_file(name, text, strlen(text));
}

static struct outcome succeeded(struct outcome outcome)
{
    ck_assert_msg(outcome.status == 0, "exited with %d: %.2000s", outcome.status, outcome.err);
    return outcome;
}

static void put_obj(const char *text)
{
    succeeded(GPUCLI("put", "m", text_file("mesh.obj", text)));
}

static void load_picture(const char *name, const char *file)
{
    succeeded(GPUCLI("put", name, temp_path(file)));
}

static const char *make_texture(const char *name, const char *pixels)
{
    succeeded(GPUCLI("eval", test_format("array(%s, dtype=u8)", pixels), "-o", temp_path(name)));
    return temp_path(name);
}

START_TEST(put_stores_vertices_and_triangles)
{
    put_obj(SQUARE);
    assert_type("m_vertices", "{position: f32[4, 3], normal: f32[4, 3], uv: f32[4, 2]}");
    assert_eval("m_triangles; m_vertices.normal[0]",
                "{indices: [[0, 1, 2], [0, 2, 3]]}; [0, 0, 1]");
    assert_fails("m_materials", GPUC_E_NOT_FOUND, "m_materials");
    assert_contains(
        succeeded(GPUCLI_INPUT(SQUARE, "put", "s", "-", "--format", "obj", "--json")).out,
        "\"s_triangles\"");
}
END_TEST

START_TEST(the_reader_takes_what_exporters_write)
{
    put_obj(
        "\xEF\xBB\xBF# caf\xE9\r\no thing\r\nv 0 0 0 1\r\nv\t2 0 0 # right\rv 0 \\\r\n 3e0 0\r\n"
        "vn 0 1 0\r\nvt 0.5\r\ns off\r\nl 1 2\r\n\r\nf -3//1 -2/-1/-1 -1");
    assert_eval("m_vertices", "{position: [[0, 0, 0], [2, 0, 0], [0, 3, 0]], normal: [[0, 1, 0], "
                              "[0, 1, 0], [0, 0, 1]], uv: [[0, 0], [0.5, 0], [0, 0]]}");
    put_obj("v 0 0 0 1 0 0.2\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    assert_eval("m_vertices.color[:2]", "[[255, 0, 51], [255, 255, 255]]");
}
END_TEST

/* An L that covers three quarters of the picture, listed from each of its corners in turn. */
START_TEST(a_concave_polygon_keeps_its_shape)
{
    const char *face = "f";
    for (int i = 0; i < 6; i++)
        face = test_format("%s %d", face, (_i + i) % 6 + 1);
    put_obj(test_format("v -1 -1 0\nv 1 -1 0\nv 1 0 0\nv 0 0 0\nv 0 1 0\nv -1 1 0\n%s\n", face));
    assert_eval("sum(render(m_vertices, m_triangles, 8, 8)[:, :, 3] > 0)", "48");
}
END_TEST

START_TEST(missing_normals_are_smooth_but_for_creases)
{
    const char *roof = "v 0 0 0\nv 0 1 0\nv -1 0 %g\nv 1 0 %g\nf 1 2 3\nf 1 4 2\n";
    put_obj(test_format(roof, -0.2, -0.2));
    assert_eval("len(m_vertices.normal); m_vertices.normal[0]", "4; [0, 0, 1]");
    put_obj(test_format(roof, -3.0, -3.0));
    assert_eval("len(m_vertices.normal)", "6");
}
END_TEST

START_TEST(materials_come_from_mtl_files)
{
    make_texture("my wood.png", "[[[10, 20, 30]]]");
    text_file("my lib.mtl", "newmtl glass\r\nKd 1 0 0\r\nKs 0.5\r\nNs 9\r\nd 0.5\r\n"
                            "newmtl wood\r\nillum 0\r\nmap_Kd .\\my wood.png\r\n"
                            "newmtl lost\nmap_Kd -s 1 1 1 lost.png\n");
    struct outcome outcome = succeeded(
        GPUCLI("put", "m",
               text_file("mesh.obj", "mtllib my lib.mtl\nmtllib gone.mtl\n" CORNERS "vt 0 0\n"
                                     "usemtl wood\nf 1/1 2/1 3/1\nusemtl glass\nf 1 3 4\n")));
    assert_contains(outcome.err, "gone.mtl: it is missing");
    assert_contains(outcome.err, "/lost.png: it is missing");
    assert_eval("m_materials.shading[1]; m_materials.shininess[1]", "\"blinn_phong\"; 9");
    assert_eval("render(m_vertices, m_triangles, 2, 1, materials=m_materials, textures=m_texture0)",
                "[[[255, 0, 0, 128], [10, 20, 30, 255]]]");
}
END_TEST

static const char *notes_on_obj(const char *text)
{
    return succeeded(GPUCLI("put", "m", text_file("mesh.obj", text))).err;
}

START_TEST(colours_may_run_to_255)
{
    const char *mesh = "v 0 0 0 %s\nv 1 0 0 1 0 1\nv 0 1 0\nf 1 2 3\n";
    ck_assert_str_eq(notes_on_obj(test_format(mesh, "200 100 50")), "");
    assert_eval("m_vertices.color", "[[200, 100, 50], [1, 0, 1], [255, 255, 255]]");
    ck_assert_str_eq(notes_on_obj(test_format(mesh, "1.000001 0 0.2")), "");
    assert_eval("m_vertices.color[:2]", "[[255, 0, 51], [255, 0, 255]]");
    assert_contains(notes_on_obj(test_format(mesh, "1.5 0 0")),
                    "to 1.5, and are read as from 0 to 1\n");
    assert_contains(notes_on_obj(test_format(mesh, "65535 0 0")), "read as from 0 to 255");
}
END_TEST

START_TEST(normals_that_are_named_but_not_given_are_computed)
{
    const char *notes = notes_on_obj(CORNERS "f 1/1/1 2/2/2 3//3\n");
    assert_contains(notes, "line 5 names normals");
    assert_contains(notes, "line 5 names texture coordinates");
    assert_eval("m_vertices.normal", "[[0, 0, 1], [0, 0, 1], [0, 0, 1]]");
    put_obj(CORNERS "vn 0 0 0\nvn nan nan nan\nvn 1 0 0\nf 1//1 2//2 3//3\n");
    assert_eval("m_vertices.normal", "[[0, 0, 1], [0, 0, 1], [1, 0, 0]]");
}
END_TEST

START_TEST(a_mesh_far_from_the_origin_keeps_its_shape)
{
    const char *near = text_file("near.obj", "v 0 0 0\nv 0.25 0 0\nv 0 0.125 0\nf 1 2 3\n");
    const char *text =
        "v 500000 5400000 10\nv 500000.25 5400000 10\nv 500000 5400000.125 10\nf 1 2 3\n";
    assert_contains(notes_on_obj(text), "--origin 500000,5400000,10 ");
    const char *far = temp_path("mesh.obj");
    ck_assert_str_eq(GPUCLI("put", "m", far, "--origin", "500000,5400000,10").err, "");
    assert_eval("m_vertices.position", "[[0, 0, 0], [0.25, 0, 0], [0, 0.125, 0]]");
    succeeded(
        GPUCLI("render", near, "--size", "16x16", "--eye", "0,0,1", "-o", temp_path("n.png")));
    succeeded(GPUCLI("render", far, "--size", "16x16", "--eye", "500000,5400000,11", "-o",
                     temp_path("f.png")));
    load_picture("near", "n.png");
    load_picture("far", "f.png");
    assert_eval("max(far); all(far == near)", "255; true");
}
END_TEST

START_TEST(an_odd_material_line_or_texture_costs_a_note)
{
    make_texture("good.png", "[[[10, 20, 30]]]");
    text_file("cut.png", "\x89PNG\r\n");
    text_file("table.csv", "a\n1\n");
    temp_file("binary.mtl", "\0\1", 2);
    text_file("m.mtl", "newmtl a\nKd 1 0 0\nKd 0 spectral\nNs\nd nan\nmap_Kd cut.png\n"
                       "newmtl b\nmap_Kd table.csv\nnewmtl c\nmap_Kd good.png\n"
                       "newmtl d\nmap_Kd cut.png\nnewmtl e\nmap_Kd good.png\n");
    const char *notes = notes_on_obj("mtllib binary.mtl m.mtl\nusemtl a\n" SQUARE);
    assert_contains(notes, "binary.mtl: it is not text");
    assert_contains(notes, "m.mtl: line 3 is left out: 'spectral' is not a number");
    assert_contains(notes, "line 4 is left out");
    assert_contains(notes, "line 5 is left out");
    assert_contains(notes, "cut.png: PNG: ");
    assert_contains(notes, "table.csv: a texture must be");
    assert_eval("m_materials.color[1]; m_materials.texture; m_texture0",
                "[1, 0, 0, 1]; [-1, -1, -1, 0, -1, 0]; [[[10, 20, 30]]]");
    struct outcome asked = GPUCLI("render", temp_path("mesh.obj"), "--texture",
                                  temp_path("cut.png"), "-o", temp_path("out.png"));
    ck_assert_int_eq(asked.status, 1);
}
END_TEST

static const struct {
    const char *text, *message;
} bad_files[] = {
    {CORNERS "f 1 2 5\n", "line 5: there is no vertex 5"},
    {CORNERS "f 1 2 0\n", "there is no vertex 0"},
    {CORNERS "f 1 2 -5\n", "there is no vertex -5"},
    {CORNERS "f 1 2 99999999999999999999\n", "there is no vertex"},
    {CORNERS "vt 0 0\nf 1/1 2/1 3/2\n", "there is no texture coordinate 2"},
    {CORNERS "vn 0 0 1\nf 1//1 2//1 3//2\n", "there is no normal 2"},
    {CORNERS "f 1 2\n", "a face needs three corners"},
    {CORNERS "f 1 2 3x\n", "'3x' is not a corner"},
    {"v 1 2\n", "line 1: v needs 3 numbers"},
    {"v 1,5 2 3\n", "'1,5' is not a number"},
    {CORNERS, "it has no faces"},
    {"", "it has no faces"},
};

START_TEST(a_bad_file_is_refused_and_changes_nothing)
{
    put_obj(SQUARE);
    struct outcome outcome = GPUCLI("put", "m", text_file("bad.obj", bad_files[_i].text));
    ck_assert_int_eq(outcome.status, 1);
    assert_contains(outcome.err, bad_files[_i].message);
    assert_eval("len(m_triangles.indices)", "2");
}
END_TEST

START_TEST(render_frames_a_model_of_any_size_and_place)
{
    static const double sizes[] = {1, 1e-6, 1e9};
    double size = sizes[_i], far = 50 * size;
    const char *mesh = test_format("v %g 0 0\nv %g 0 0\nv %g %g 0\nv %g %g 0\nf 1 2 3 4\n", far,
                                   far + size, far + size, size, far, size);
    succeeded(GPUCLI("render", text_file("mesh.obj", mesh), "--size", _i ? "30x60" : "60x30", "-o",
                     temp_path("out.png")));
    load_picture("p", "out.png");
    assert_type("p", _i ? "u8[60, 30, 4]" : "u8[30, 60, 4]");
    ck_assert_double_gt(eval_number("sum(p[:, :, 0] > 150)"), 250);
    assert_eval("max(p[0]) + max(p[-1]) + max(p[:, 0]) + max(p[:, -1])", "0");
    ck_assert_uint_eq(counter("names"), 1);
}
END_TEST

START_TEST(flags_set_the_texture_the_light_and_the_camera)
{
    const char *mesh = text_file("mesh.obj", SQUARE), *out = temp_path("out.png");
    const char *texture = make_texture("t.png", "[[[255, 0, 0]]]");
    succeeded(GPUCLI("render", mesh, "-o", out, "--size", "9x9", HEAD_ON, "--texture", texture,
                     "--light", "1.7320508,0,1", "--ambient", "0.5", "--background", "#102030"));
    load_picture("p", "out.png");
    assert_eval("p[4, 4]; p[0, 0]", "[225, 0, 0, 255]; [16, 32, 48, 255]");
    succeeded(GPUCLI("render", mesh, "-o", out, "--size", "9x9", "--eye", "0,0,-4", "--cull"));
    load_picture("p", "out.png");
    assert_eval("max(p)", "0");
    succeeded(GPUCLI("render", mesh, "-o", out, "--size", "9x9", "--elevation", "90"));
}
END_TEST

START_TEST(a_turntable_uploads_its_mesh_once)
{
    const char *texture = make_texture("t.png", "2 * arange(100) + zeros([100, 1])");
    succeeded(GPUCLI("render", text_file("mesh.obj", SQUARE), "--size", "16x16", HEAD_ON,
                     "--texture", texture, "--frames", "4", "-o", temp_path("f%03d.png")));
    ck_assert_uint_lt(counter("bytes_uploaded"), (uint64_t)2 * 100 * 100);
    ck_assert_int_ne(access(temp_path("f004.png"), F_OK), 0);
    load_picture("front", "f000.png");
    load_picture("side", "f001.png");
    load_picture("back", "f002.png");
    assert_eval("front[8, 5, 0] < front[8, 10, 0]; back[8, 5, 0] > back[8, 10, 0]; max(side)",
                "true; true; 0");
}
END_TEST

static const char *const bad_flags[][3] = {
    {"--size", "10", "WIDTHxHEIGHT"},    {"--size", "0x10", "WIDTHxHEIGHT"},
    {"--size", "9x9x9", "WIDTHxHEIGHT"}, {"--frames", "0", "whole number"},
    {"--frames", "2", "f%03d.png"},      {"--eye", "1,2", "X,Y,Z"},
    {"--fov", "nan", "a number from"},   {"--background", "red", "RRGGBB"},
};

START_TEST(bad_flags_are_usage_errors)
{
    struct outcome outcome = GPUCLI("render", text_file("mesh.obj", SQUARE), "-o",
                                    temp_path("%s.png"), bad_flags[_i][0], bad_flags[_i][1]);
    ck_assert_int_eq(outcome.status, 2);
    assert_contains(outcome.err, bad_flags[_i][2]);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("gpucli_render");
    TCase *meshes = session_case(suite, "meshes");
    tcase_add_test(meshes, put_stores_vertices_and_triangles);
    tcase_add_test(meshes, the_reader_takes_what_exporters_write);
    tcase_add_loop_test(meshes, a_concave_polygon_keeps_its_shape, 0, 6);
    tcase_add_test(meshes, missing_normals_are_smooth_but_for_creases);
    tcase_add_test(meshes, materials_come_from_mtl_files);
    tcase_add_test(meshes, colours_may_run_to_255);
    tcase_add_test(meshes, normals_that_are_named_but_not_given_are_computed);
    tcase_add_test(meshes, a_mesh_far_from_the_origin_keeps_its_shape);
    tcase_add_test(meshes, an_odd_material_line_or_texture_costs_a_note);
    tcase_add_loop_test(meshes, a_bad_file_is_refused_and_changes_nothing, 0,
                        sizeof(bad_files) / sizeof(*bad_files));
    tcase_add_loop_test(meshes, render_frames_a_model_of_any_size_and_place, 0, 3);
    tcase_add_test(meshes, flags_set_the_texture_the_light_and_the_camera);
    tcase_add_test(meshes, a_turntable_uploads_its_mesh_once);
    tcase_add_loop_test(meshes, bad_flags_are_usage_errors, 0,
                        sizeof(bad_flags) / sizeof(*bad_flags));
    return suite;
}
