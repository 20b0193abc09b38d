/* Between sRGB bytes and linear colour, as element-wise nodes. Alpha is linear in both. */
#include "builtins/render/render.h"

static struct node *with_real(struct graph *g, enum op op, struct node *a, double b)
{
    return node_binary(g, op, a, node_real(g, TYPE_F32, b));
}

/* `converted`, but `plain` in the alpha channel if there is one. */
static struct node *except_alpha(struct graph *g, struct node *converted, struct node *plain)
{
    int last = plain->shape.rank - 1;
    int64_t channels = plain->shape.dims[last];
    if (channels % 2 != 0)
        return converted;
    struct node *channel = node_coordinate(g, &plain->shape, last);
    return node_select(g, node_binary_int(g, OP_EQ, channel, channels - 1), plain, converted);
}

struct node *color_to_linear(struct graph *g, struct node *color)
{
    struct node *x = node_cast(g, color, TYPE_F32);
    if (color->type != TYPE_U8)
        return x;
    x = with_real(g, OP_DIV, x, UINT8_MAX);
    struct node *curve =
        with_real(g, OP_POW, with_real(g, OP_DIV, with_real(g, OP_ADD, x, 0.055), 1.055), 2.4);
    struct node *toe = with_real(g, OP_DIV, x, 12.92);
    return except_alpha(g, node_select(g, with_real(g, OP_LE, x, 0.04045), toe, curve), x);
}

struct node *color_from_linear(struct graph *g, struct node *color)
{
    struct node *power = with_real(g, OP_POW, color, 1 / 2.4);
    struct node *curve = with_real(g, OP_SUB, with_real(g, OP_MUL, power, 1.055), 0.055);
    struct node *toe = with_real(g, OP_MUL, color, 12.92);
    struct node *x =
        except_alpha(g, node_select(g, with_real(g, OP_LE, color, 0.0031308), toe, curve), color);
    return node_cast(g, node_unary(g, OP_ROUND, with_real(g, OP_MUL, x, UINT8_MAX)), TYPE_U8);
}
