/* The examples in docs/examples, run as `./run demo` runs them, give the values that they state. */
#include <libgen.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "session.h"

static void enter_temporary_folder(void)
{
    ck_assert_int_eq(chdir(temp_path("")), 0);
    setenv("PATH",
           test_format("%s:%s:%s:%s", dirname(test_format("%s", gpucd_path)),
                       dirname(test_format("%s", gpucli_path)), EXAMPLES_BUILD, getenv("PATH")),
           1);
}

/* `input` may be NULL. */
static const char *example_output(const char *name, const char *input)
{
    const char *script = source_path(test_format("docs/examples/%s.sh", name));
    struct outcome outcome =
        program_run(ARGS(source_path("docs/examples/with-daemon"), script, input), NULL);
    ck_assert_msg(outcome.status == 0, "%s exited with %d: %.3000s", name, outcome.status,
                  outcome.err);
    return outcome.out;
}

static double number_after(const char *text, const char *marker)
{
    assert_contains(text, marker);
    return strtod(strstr(text, marker) + strlen(marker), NULL);
}

/* Reads a file that an example wrote into the session's daemon. */
static void put_file(const char *name, const char *path)
{
    ck_assert_int_eq(GPUCLI("put", name, path).status, 0);
}

START_TEST(resident_uploads_once_and_downloads_only_answers)
{
    const char *out = example_output("resident", NULL);
    ck_assert_double_eq_tol(number_after(out, "eval 'mean(sqrt(x*x + y*y))'\n"), 0.7652, 0.001);
    ck_assert_double_eq_tol(number_after(out, "'4 * mean(hits)'\n"), M_PI, 0.005);
    ck_assert_double_eq_tol(number_after(out, "Uploaded "), 2 * 4000000 * sizeof(float), 1000);
    ck_assert_double_le(number_after(out, "; downloaded "), 16);
}
END_TEST

START_TEST(vectors_add_from_the_shell_and_from_c)
{
    const char *out = example_output("vector-add", NULL);
    assert_contains(out, "'a + b'\n11\n22\n33\n44\n");
    assert_contains(out, "1 + 10 = 11\n2 + 20 = 22\n3 + 30 = 33\n4 + 40 = 44\n");
}
END_TEST

START_TEST(white_is_252_by_hand)
{
    const char *out = example_output("grayscale", NULL);
    assert_contains(out, "'max(grayscale(white))'\n255\n");
    assert_contains(out, "'max(gray_by_hand(white))'\n252\n");
    put_file("gray", "gray.png");
    assert_type("gray[:, :, 0]", "u8[320, 480]");
}
END_TEST

START_TEST(grayscale_takes_the_users_photo)
{
    const char *pixels = "array([[[255, 0, 0], [0, 255, 0], [0, 0, 255]]], dtype=u8)";
    ck_assert_int_eq(GPUCLI("eval", pixels, "-o", "my photo.png").status, 0);
    example_output("grayscale", "my photo.png");
    put_file("built_in", "gray.png");
    put_file("by_hand", "gray-by-hand.png");
    assert_eval("reshape(built_in, [3]); reshape(by_hand, [3])", "[54, 182, 18]; [53, 181, 17]");
}
END_TEST

START_TEST(mandelbrot_counts_sum_to_44729)
{
    const char *out = example_output("mandelbrot", NULL);
    assert_contains(out, "'sum(counts)'\n44729\n");
    assert_contains(out, "@@@@@@@@@@");
    put_file("picture", "mandelbrot.png");
    assert_type("picture[:, :, 0]", "u8[1000, 1200]");
}
END_TEST

START_TEST(matmul_matches_in_every_cell)
{
    const char *out = example_output("matmul", NULL);
    ck_assert_double_eq(number_after(out, "'product[:3, :3]'\n"), 2052);
    ck_assert_double_eq(number_after(strstr(out, "2052"), ","), 2051);
    assert_contains(out, "pu0\nside: 1024\nevery cell matched: true\n");
}
END_TEST

START_TEST(the_knot_is_the_picture_in_the_manual)
{
    assert_contains(example_output("knot", NULL), "25602\n");
    put_file("drawn", "knot.png");
    put_file("shown", source_path("docs/knot.png"));
    ck_assert_double_lt(eval_number("mean(abs(cast(drawn, i32)[:, :, :3] - shown))"), 0.1);
}
END_TEST

START_TEST(a_product_of_normals_has_the_variance_of_its_side)
{
    const char *out = example_output("randn-product", NULL);
    ck_assert_double_eq_tol(number_after(out, "'var(product)'\n"), 2048, 10);
}
END_TEST

START_TEST(search_finds_old_and_appended_rows_from_c)
{
    const char *out = example_output("search", NULL);
    assert_contains(out, "2020\nrow 4321: 1.000\n");
    assert_contains(out, "2020\nrow 100000: 1.000\n");
}
END_TEST

enum {
    EPOCHS = 30
};

/* Checks one run of digits.gpc in the example's output, and gives its losses. */
static const double *checked_training(const char *out)
{
    double *losses = test_keep(calloc(EPOCHS, sizeof(double)));
    char *line = strchr(strstr(out, "digits.gpc"), '\n');
    for (int epoch = 0; epoch < EPOCHS; epoch++)
        losses[epoch] = strtod(line, &line);
    ck_assert_double_eq(number_after(line, "Downloaded "), EPOCHS * sizeof(float));
    ck_assert_double_ge(number_after(line, "eval accuracy\n"), 0.91);
    return losses;
}

START_TEST(digits_are_learned_alike_on_one_device_and_two)
{
    const char *path = data_path("digits/digits.csv.gz");
    if (!path)
        return;
    setenv("POCL_DEVICES", "pthread pthread", 1);
    const char *out = example_output("digits", path);
    assert_contains(out, "On two devices");
    const double *one = checked_training(out), *two = checked_training(strstr(out, "On two"));
    for (int epoch = 0; epoch < EPOCHS; epoch++)
        ck_assert_double_eq_tol(two[epoch], one[epoch], 0.02 * one[epoch]);
    put_file("saved", "digits.safetensors");
    assert_type("saved__w2", "f32[64, 10]");
}
END_TEST

START_TEST(trips_answers_from_the_users_file)
{
    const char *path = data_path("csv-real/taxis.csv");
    if (path)
        assert_contains(example_output("trips", path), "\ncash,1812,0.0\ncredit card,4577,0.2");
}
END_TEST

START_TEST(trips_makes_a_table_where_cards_tip_a_fifth)
{
    const char *row = strstr(example_output("trips", NULL), "\ncredit card,");
    ck_assert_double_eq_tol(number_after(row, ","), 140000, 1000);
    ck_assert_double_eq_tol(number_after(strchr(row, ',') + 1, ","), 0.2, 0.001);
}
END_TEST

START_TEST(tpch_prints_each_querys_rows)
{
    setenv("TPCH_ORDERS", "2000", 1);
    const char *out = example_output("tpch", NULL);
    assert_contains(out, "avg_disc,count_order\nA,F,");
    assert_contains(out, "orderkey,orderdate,shippriority,revenue\n");
    ck_assert_double_gt(number_after(out, "eval 'forecast_revenue()'\n"), 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("examples");
    TCase *examples = session_case(suite, "examples");
    tcase_add_checked_fixture(examples, enter_temporary_folder, NULL);
    tcase_add_test(examples, resident_uploads_once_and_downloads_only_answers);
    tcase_add_test(examples, vectors_add_from_the_shell_and_from_c);
    tcase_add_test(examples, white_is_252_by_hand);
    tcase_add_test(examples, grayscale_takes_the_users_photo);
    tcase_add_test(examples, mandelbrot_counts_sum_to_44729);
    tcase_add_test(examples, matmul_matches_in_every_cell);
    tcase_add_test(examples, the_knot_is_the_picture_in_the_manual);
    TCase *tensors = session_case(suite, "tensors");
    tcase_set_timeout(tensors, 300);
    tcase_add_checked_fixture(tensors, enter_temporary_folder, NULL);
    tcase_add_test(tensors, a_product_of_normals_has_the_variance_of_its_side);
    tcase_add_test(tensors, search_finds_old_and_appended_rows_from_c);
    tcase_add_test(tensors, digits_are_learned_alike_on_one_device_and_two);
    TCase *tables = session_case(suite, "tables");
    tcase_set_timeout(tables, 300);
    tcase_add_checked_fixture(tables, enter_temporary_folder, NULL);
    tcase_add_test(tables, trips_answers_from_the_users_file);
    tcase_add_test(tables, trips_makes_a_table_where_cards_tip_a_fifth);
    tcase_add_test(tables, tpch_prints_each_querys_rows);
    return suite;
}
