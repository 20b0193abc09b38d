/* The rules of coverage and depth, and the matrices, against values worked out apart from gpuc. */
#include <string.h>

#include "answers.h"

#define ONE "[[0, 1, 2]]"
#define QUAD "[[0, 1, 2], [0, 2, 3]]"
#define NOTHING "[[-1, -1], [-1, -1]]"
#define ALL_FIRST "[[0, 0], [0, 0]]"

static void define_helpers(void)
{
    assert_ok(eval_status(
        "fn ids(c, t, width, height) { let i, d = rasterize(c, t, width, height); i }\n"
        "fn depth(c, t, width, height) { let i, d = rasterize(c, t, width, height); d }\n"
        /* Corners given in pixels from the top left of a 4 by 4 picture. */
        "fn at(p) { concatenate([array(p) * [0.5, -0.5] + [-1, 1], "
        "zeros([len(array(p)), 2]) + [0, 1]], axis=1) }\n"
        "fn screen(z) { [[-1, -1, z, 1], [3, -1, z, 1], [-1, 3, z, 1]] * array(1.0) }"));
}

START_TEST(row_0_is_the_top_and_the_rest_is_empty)
{
    assert_answers({"rasterize([[-1, 1, 0, 1], [0.5, 1, 0, 1], [-1, -0.5, 0, 1]], " ONE ", 3, 2)",
                    "i32[2, 3]; f32[2, 3]",
                    "[[0, -1, -1], [-1, -1, -1]]; [[0.5, 1, 1], [1, 1, 1]]"});
}
END_TEST

START_TEST(top_and_left_edges_own_the_centres_on_them)
{
    const char *square = "at([[0.5, 0.5], [2.5, 0.5], [2.5, 2.5], [0.5, 2.5]])";
    const char *expected = "[[0, 0, -1, -1], [1, 0, -1, -1], [-1, -1, -1, -1], [-1, -1, -1, -1]]";
    assert_eval(test_format("ids(%s, " QUAD ", 4, 4)", square), expected);
    assert_eval(test_format("ids(%s, [[2, 1, 0], [3, 2, 0]], 4, 4)", square), expected);
}
END_TEST

START_TEST(vertices_snap_to_a_sixteenth)
{
    const char *text = "sum(ids(at([[%g, 0], [4, 0], [4, 4], [%g, 4]]), " QUAD ", 4, 4) >= 0)";
    assert_eval(test_format(text, 0.53, 0.53), "16");
    assert_eval(test_format(text, 0.54, 0.54), "12");
}
END_TEST

START_TEST(the_nearest_wins_and_the_later_on_a_tie)
{
    const char *text = "rasterize(concatenate([screen(%g), screen(%g)]), "
                       "[[0, 1, 2], [3, 4, 5]], 1, 1)";
    assert_eval(test_format(text, -0.5, 0.5), "[[0]]; [[0.25]]");
    assert_eval(test_format(text, 0.5, -0.5), "[[1]]; [[0.25]]");
    assert_eval(test_format(text, 0.5, 0.5), "[[1]]; [[0.75]]");
    assert_eval(test_format(text, 1.0, 1.0), "[[1]]; [[1]]");
}
END_TEST

START_TEST(depth_is_linear_on_the_screen_and_clipped_at_both_ends)
{
    const char *slope = "[[-2, -2, -4, 2], [1, -1, 2, 1], [1, 1, 2, 1], [-2, 2, -4, 2]]";
    assert_eval(test_format("depth(%s, " QUAD ", 8, 1)", slope),
                "[[1, 1, 0.125, 0.375, 0.625, 0.875, 1, 1]]");
    assert_eval(test_format("sum(ids(%s, " QUAD ", 8, 1) >= 0)", slope), "4");
}
END_TEST

START_TEST(nothing_is_culled_unless_asked)
{
    const char *text = "let i, d = rasterize(screen(0), [%s], 1, 1, cull=\"%s\"); i[0, 0]";
    assert_eval(test_format(text, "[0, 2, 1]", "none"), "0");
    assert_eval(test_format(text, "[0, 1, 2]", "back"), "0");
    assert_eval(test_format(text, "[0, 2, 1]", "back"), "-1");
    assert_eval(test_format(text, "[0, 1, 2]", "front"), "-1");
}
END_TEST

static const struct {
    const char *corners, *expected;
} odd_triangles[] = {
    {"[-1, -1, 0, 1], [0, 0, 0, 1], [1, 1, 0, 1]", NOTHING},
    {"[0.5, 0.5, 0, 1], [0.5, 0.5, 0, 1], [0.5, 0.5, 0, 1]", NOTHING},
    {"[-9, -9, 0, 1], [9, -9, 0, 1], [nan, 9, 0, 1]", NOTHING},
    {"[-9, -9, 0, 1], [9, -9, 0, 1], [0, inf, 0, 1]", NOTHING},
    {"[-9, -9, nan, 1], [9, -9, 0, 1], [0, 9, 0, 1]", NOTHING},
    {"[2, -9, 0, 1], [9, -9, 0, 1], [2, 9, 0, 1]", NOTHING},
    {"[9, 9, 0, -1], [-9, 9, 0, -1], [0, -9, 0, -1]", NOTHING},
    {"[0, 0, 0, 0], [9, -9, 0, 1], [0, 9, 0, 1]", NOTHING},
    {"[-1e6, -1e6, 0, 1], [1e6, -1e6, 0, 1], [0, 1e6, 0, 1]", ALL_FIRST},
    {"[-1e30, -1e30, 0, 1], [1e30, -1e30, 0, 1], [0, 1e30, 0, 1]", ALL_FIRST},
    {"[-3e38, -3e38, 0, 1], [3e38, -3e38, 0, 1], [0, 3e38, 0, 1]", ALL_FIRST},
    {"[-3e38, -3e38, 0, 1e38], [3e38, -3e38, 0, 1e38], [0, 3e38, 0, 1e38]", ALL_FIRST},
    {"[-9e-30, -9e-30, 0, 1e-30], [9e-30, -9e-30, 0, 1e-30], [0, 9e-30, 0, 1e-30]", ALL_FIRST},
    /* A floor that passes under the camera fills the lower half. */
    {"[-99, -1, 8, 10], [99, -1, 8, 10], [0, -1, -12, -10]", "[[-1, -1], [0, 0]]"},
};

START_TEST(odd_triangles_do_the_right_thing)
{
    assert_eval(test_format("ids([%s], " ONE ", 2, 2)", odd_triangles[_i].corners),
                odd_triangles[_i].expected);
}
END_TEST

START_TEST(no_triangles_leave_the_picture_empty)
{
    assert_eval("ids(screen(0), zeros([0, 3], dtype=i32), 2, 2)", NOTHING);
    assert_eval("ids(zeros([0, 4]), zeros([0, 3], dtype=i32), 2, 2)", NOTHING);
}
END_TEST

/* A jittered grid over more than the screen, each of whose triangles is drawn by itself. Its
 * corners lie on pixel centres, at random, or so far apart that the guard band cuts them. */
START_TEST(shared_edges_leave_no_gap_and_no_overlap)
{
    static const char *const places[] = {"(round(p * 16) + 0.5) / 16", "p", "p * abs(p) ** 17"};
    assert_ok(eval_status(test_format(
        "let cell = arange(49)\n"
        "let p = (stack([cell %% 7, cell // 7], axis=1) - 3 + 0.4 * rand([49, 2], seed=%d)) / 2\n"
        "let w = 0.5 + rand([49, 1], seed=9)\n"
        "c = concatenate([(%s) * w, 0 * w, w], axis=1)\n"
        "let k = arange(36) // 6 + arange(36)\n"
        "t = concatenate([stack([k, k + 1, k + 7], axis=1), stack([k + 8, k + 1, k + 7], "
        "axis=1)])\n"
        "hits = zeros([32, 32], dtype=i32)\n"
        "for i in range(72) { hits = hits + (ids(c, t[i:i + 1], 32, 32) >= 0) }",
        _i, places[_i])));
    assert_eval("min(hits); max(hits)", "1; 1");
}
END_TEST

START_TEST(bad_meshes_are_refused)
{
    assert_refusals(
        {"ids(screen(0), [[0, 1, 2], [0, 3, 1]], 2, 2)", GPUC_E_RANGE, "at position [1, 1]"},
        {"ids(screen(0), [[0, 1, -1]], 2, 2)", GPUC_E_RANGE, "below 3 and at least 0"},
        {"ids(screen(0), [[0, 1, 4294967298]], 2, 2)", GPUC_E_RANGE, "out of range"},
        {"ids(zeros([0, 4]), " ONE ", 2, 2)", GPUC_E_RANGE, "out of range"},
        {"ids(screen(0), [[0, 1, null]], 2, 2)", GPUC_E_VALUE, "null"},
        {"ids(screen(0), [[0.0, 1, 2]], 2, 2)", GPUC_E_TYPE, "must be integers"},
        {"ids(screen(0), [0, 1, 2], 2, 2)", GPUC_E_SHAPE, "[n, 3]"},
        {"ids(zeros([3, 3]), " ONE ", 2, 2)", GPUC_E_SHAPE, "[n, 4]"},
        {"ids(1, " ONE ", 2, 2)", GPUC_E_SHAPE, "must be a table or have rows"},
        {"ids(screen(0), " ONE ", 0, 2)", GPUC_E_SHAPE, "width must be from 1 to 16384"},
        {"ids(screen(0), " ONE ", 2, 16385)", GPUC_E_SHAPE, "height must be from 1 to 16384"},
        {"rasterize(screen(0), " ONE ", 2, 2, cull=\"both\")", GPUC_E_INVALID, "\"back\""});
}
END_TEST

START_TEST(matrices_are_opengls)
{
    assert_answers(
        {"translate([1, 2, 3])", "f32[4, 4]",
         "[[1, 0, 0, 1], [0, 1, 0, 2], [0, 0, 1, 3], [0, 0, 0, 1]]"},
        {"rotate(90, [0, 0, 5]) @ array([1, 2, 3, 1], dtype=f32)", "f32[4]", "[-2, 1, 3, 1]"},
        {"round(rotate(120, [1, 1, 1]) @ [1, 2, 3, 1])", "f64[4]", "[3, 1, 2, 1]"},
        {"look_at([5, 1, 0], arange(3) % 2) @ [2, 3, -4, 1]", "f64[4]", "[4, 2, -3, 1]"},
        {"perspective(90, 2, 1, 3)", "f32[4, 4]",
         "[[0.5, 0, 0, 0], [0, 1, 0, 0], [0, 0, -2, -3], [0, 0, -1, 0]]"},
        {"perspective(90, 1, 1, inf)[2]", "f32[4]", "[0, 0, -1, -2]"});
    assert_refusals({"look_at([1, 1, 1], [1, 1, 1])", GPUC_E_VALUE, "the same point"},
                    {"look_at([0, 5, 0], [0, 0, 0])", GPUC_E_VALUE, "along the line of sight"},
                    {"perspective(180, 1, 1, 2)", GPUC_E_VALUE, "between 0 and 180"},
                    {"perspective(60, 1, 0, 2)", GPUC_E_VALUE, "0 < near < far"},
                    {"rotate(1, [0, 0, 0])", GPUC_E_VALUE, "axis is zero"},
                    {"rotate(nan, [0, 0, 1])", GPUC_E_VALUE, "finite"},
                    {"translate([1, 2])", GPUC_E_SHAPE, "three numbers"});
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("rasterize");
    TCase *rules = session_case(suite, "rules");
    tcase_add_checked_fixture(rules, define_helpers, NULL);
    tcase_add_test(rules, row_0_is_the_top_and_the_rest_is_empty);
    tcase_add_test(rules, top_and_left_edges_own_the_centres_on_them);
    tcase_add_test(rules, vertices_snap_to_a_sixteenth);
    tcase_add_test(rules, the_nearest_wins_and_the_later_on_a_tie);
    tcase_add_test(rules, depth_is_linear_on_the_screen_and_clipped_at_both_ends);
    tcase_add_test(rules, nothing_is_culled_unless_asked);
    tcase_add_loop_test(rules, odd_triangles_do_the_right_thing, 0,
                        sizeof(odd_triangles) / sizeof(*odd_triangles));
    tcase_add_test(rules, no_triangles_leave_the_picture_empty);
    tcase_add_loop_test(rules, shared_edges_leave_no_gap_and_no_overlap, 0, 3);
    tcase_add_test(rules, bad_meshes_are_refused);
    tcase_add_test(rules, matrices_are_opengls);
    return suite;
}
