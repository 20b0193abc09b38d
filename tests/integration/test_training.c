/* What a training loop costs: steps, plans, transfers and memory. */
#include <string.h>

#include "session.h"

static void start_model(void)
{
    eval("xs = randn([64, 6], seed=1); ys = argmax(xs[:, :3], axis=1)\n"
         "w1, b1, w2, b2 = randn([6, 5], seed=2), zeros([5]), randn([5, 3], seed=3), zeros([3])\n"
         "fn loss(x, y) { cross_entropy(relu(x @ w1 + b1) @ w2 + b2, y) }");
}

/* Gives how much the counter grew. */
static uint64_t train(int n_steps, const char *name)
{
    uint64_t before = counter(name);
    eval(test_format(
        "for i in range(%d) {\n"
        "  let at = i %% 16 * 4\n"
        "  last = loss(xs[at:at + 4], ys[at:at + 4])\n"
        "  let g1, g2, g3, g4 = grad(last, w1, b1, w2, b2)\n"
        "  w1, b1, w2, b2 = w1 - 0.1 * g1, b1 - 0.1 * g2, w2 - 0.1 * g3, b2 - 0.1 * g4\n"
        "}",
        n_steps));
    return counter(name) - before;
}

START_TEST(a_step_is_five_products_and_four_reductions)
{
    start_model();
    ck_assert_uint_eq(train(20, "kernel_launches"), 20 * 9);
    ck_assert_uint_eq(train(50, "plans_made"), 0);
    ck_assert_uint_eq(train(50, "bytes_downloaded"), 0);
}
END_TEST

START_TEST(memory_does_not_grow_over_10000_steps)
{
    start_model();
    train(100, "bytes_peak");
    uint64_t resident_bytes = counter("bytes_resident"), peak_bytes = counter("bytes_peak");
    /* How far the loop runs ahead of the device depends on timing, but is bounded. */
    ck_assert_uint_le(train(10000, "bytes_peak"), peak_bytes);
    ck_assert_uint_eq(counter("bytes_resident"), resident_bytes);
    ck_assert_double_lt(eval_number("loss(xs, ys)"), 0.05);
}
END_TEST

START_TEST(a_placed_function_has_a_gradient_on_each_device)
{
    eval("@device(\"mock1\") fn far(x: f64[?], w: f64[]) { sum(x * w * w) }; w = array(3.0)");
    assert_eval("let a, b = chunk([1.0, 2.0, 4.0], 2)\n"
                "grad(sum(a * w) + to(far(to(b, \"mock1\"), to(w, \"mock1\")), \"mock0\"), w)",
                "27");
    assert_fails("grad(far([1.0], w), w)", GPUC_E_DEVICE, "'w' is on mock0");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("training");
    TCase *training = session_case(suite, "training");
    tcase_add_test(training, a_step_is_five_products_and_four_reductions);
    tcase_add_test(training, memory_does_not_grow_over_10000_steps);
    tcase_add_test(training, a_placed_function_has_a_gradient_on_each_device);
    return suite;
}
