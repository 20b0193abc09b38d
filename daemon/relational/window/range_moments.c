/* Summaries are joined by the rule of Chan, Golub and LeVeque. A mean is kept as one of the set's
 * own values, its *anchor*, and a distance from that, so a large common offset costs no digits. */
#include "relational/window/range_moments.h"

/* A summary is a count, then an anchor and a distance for each variable, then the products. */
struct moments_summarizer {
    struct summarizer summarizer;
    int n_variables, n_products;
};

static int anchor_part(int variable)
{
    return 1 + 2 * variable;
}

static int product_part(const struct moments_summarizer *m, int product)
{
    return anchor_part(m->n_variables) + product;
}

/* Product 0, 1 or 2 of `values`, with `weight` between its factors: x by y, x by x, or y by y. */
static struct node *weighted_product(struct graph *g, const struct moments_summarizer *m,
                                     int product, struct node *const *values, struct node *weight)
{
    struct node *x = values[0], *y = values[m->n_variables > 1];
    return node_binary(g, OP_MUL, node_binary(g, OP_MUL, product == 2 ? y : x, weight),
                       product == 1 ? x : y);
}

static struct summary join_moments(struct graph *g, const struct summarizer *summarizer,
                                   struct summary a, struct summary b)
{
    const struct moments_summarizer *m =
        CONTAINER_OF(summarizer, const struct moments_summarizer, summarizer);
    struct summary joined = {{node_binary(g, OP_ADD, a.parts[0], b.parts[0])}};
    struct node *share =
        node_binary(g, OP_DIV, b.parts[0], node_binary_int(g, OP_MAX, joined.parts[0], 1));
    struct node *has_rows = node_cast(g, a.parts[0], TYPE_BOOL), *gaps[2] = {0};
    for (int i = 0; i < m->n_variables; i++) {
        int anchor = anchor_part(i), distance = anchor + 1;
        joined.parts[anchor] = node_select(g, has_rows, a.parts[anchor], b.parts[anchor]);
        gaps[i] =
            node_binary(g, OP_ADD, node_binary(g, OP_SUB, b.parts[anchor], joined.parts[anchor]),
                        node_binary(g, OP_SUB, b.parts[distance], a.parts[distance]));
        joined.parts[distance] =
            node_binary(g, OP_ADD, a.parts[distance], node_binary(g, OP_MUL, gaps[i], share));
    }
    struct node *weight = node_binary(g, OP_MUL, a.parts[0], share);
    for (int i = 0; i < m->n_products; i++) {
        int part = product_part(m, i);
        joined.parts[part] =
            node_binary(g, OP_ADD, node_binary(g, OP_ADD, a.parts[part], b.parts[part]),
                        weighted_product(g, m, i, gaps, weight));
    }
    return joined;
}

struct comoments range_moments(struct graph *g, struct row_ranges ranges, struct tensor x,
                               struct tensor y, bool needs_squares)
{
    struct node *values[] = {tensor_data(x), tensor_data(y)};
    int n_variables = values[0] == values[1] ? 1 : 2;
    struct moments_summarizer m = {{.join = join_moments}, n_variables, needs_squares ? 3 : 1};
    m.summarizer.n_parts = product_part(&m, m.n_products);
    struct node *zero = node_integer(g, TYPE_F64, 0), *live = node_both(g, x.valid, y.valid);
    struct summary rows = {0};
    for (int i = 0; i < m.summarizer.n_parts; i++) {
        m.summarizer.empty.parts[i] = zero;
        rows.parts[i] = node_broadcast(g, zero, tensor_shape(x));
    }
    rows.parts[0] = live ? node_cast(g, live, TYPE_F64)
                         : node_broadcast(g, node_integer(g, TYPE_F64, 1), tensor_shape(x));
    for (int i = 0; i < n_variables; i++)
        rows.parts[anchor_part(i)] = values[i] =
            live ? node_select(g, live, values[i], zero) : values[i];
    /* A lone value's products are 0, or NaN if it is not finite. */
    for (int i = 0; i < m.n_products; i++)
        rows.parts[product_part(&m, i)] = weighted_product(g, &m, i, values, zero);

    struct summary total = row_ranges_summarize(g, ranges, &m.summarizer, rows);
    struct node *const *products = &total.parts[product_part(&m, 0)];
    return (struct comoments){total.parts[0], products[0], needs_squares ? products[1] : NULL,
                              needs_squares ? products[2] : NULL};
}
