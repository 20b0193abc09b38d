/* A dtype of two planes goes through everything that moves rows, which knows nothing of it. */

#include "relational/join/join.h"
#include "support.h"
#include "tensor/filter.h"
#include "tensor/move.h"
#include "traced.h"

static const struct dtype wide_decimal = {TYPE_DECIMAL, 38, 2};

/* Its low plane holds `low`, and its high plane the negatives. */
static struct tensor wide_column(struct graph *g, struct tensor low)
{
    struct node *planes[] = {node_cast(g, tensor_data(low), TYPE_U64),
                             node_unary(g, OP_NEG, tensor_data(low))};
    return (struct tensor){wide_decimal, {planes[0], planes[1]}, low.valid};
}

static void assert_wide(struct graph *g, struct tensor x, const char *expected)
{
    ck_assert(dtype_equal(x.dtype, wide_decimal));
    struct node *planes[] = {x.planes[0], node_unary(g, OP_NEG, x.planes[1])};
    for (int i = 0; i < 2; i++) {
        ck_assert_int_eq(x.planes[i]->type, dtype_plane_type(wide_decimal, i));
        struct tensor plane = {dtype_of(planes[i]->type), {planes[i]}, x.valid, .keep = x.keep};
        ck_assert_str_eq(show_column(g, plane), expected);
    }
}

static void move_rows(struct graph *g, void *context)
{
    (void)context;
    struct tensor x = wide_column(g, COLUMN(g, 1, NULL_VALUE, 3, 4));
    struct tensor y = wide_column(g, COLUMN(g, 5, 6, 7, 8));
    struct node *wanted = node_cast(g, tensor_data(COLUMN(g, 0, 1, 1, 0)), TYPE_BOOL);
    assert_wide(g, tensor_settle(g, tensor_filter(g, x, tensor_of(wanted))), "null 3");
    assert_wide(g, tensor_take_rows(g, x, tensor_data(COLUMN(g, 3, 1, 0))), "4 null 1");
    assert_wide(g, TENSOR_MOVE(g, x, node_slice, 0, 3, 2, -1), "4 3");
    assert_wide(g, tensor_concatenate(g, (struct tensor[]){y, x}, 2, 0), "5 6 7 8 1 null 3 4");
    assert_wide(g, tensor_select(g, wanted, x, y), "5 null 3 8");

    static const char *const names[] = {"k", "v"};
    const struct tensor left[] = {COLUMN(g, 30, 99, 10)}, right[] = {COLUMN(g, 10, 20, 30, 40), y};
    const struct join join = {
        JOIN_LEFT, {1, names, left}, {2, names, right}, {1, names, left}, {1, names, right}};
    assert_wide(g, join_tables(g, &join, "_r").columns[1], "7 null 5");
}

START_TEST(both_planes_and_the_nulls_move_alike)
{
    with_graph(move_rows, NULL);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("planes");
    TCase *tests = tcase_create("planes");
    tcase_add_test(tests, both_planes_and_the_nulls_move_alike);
    suite_add_tcase(suite, tests);
    return suite;
}
