/* Random arrays. Each element is a function of the seed and its own position, so the values are
 * the same on every device, fused or not. */
#include <math.h>

#include "builtins/families.h"
#include "tensor/cast.h"
#include "tensor/convert.h"
#include "tensor/literal.h"

/* The operands of OP_RANDOM_BITS and OP_RANDOM_NORMAL. */
struct random_stream {
    struct node *position, *seed;
};

static struct node *seed_of(struct graph *g, struct object seed)
{
    if (!object_is_given(seed))
        return node_free_scalar(g, TYPE_U64, graph_next_seed(g));
    if (seed.kind != OBJECT_INTEGER)
        seed = object_integer(object_to_wide(g, seed, "the seed"));
    return node_cast(g, tensor_data(object_to_tensor(g, seed, "the seed")), TYPE_U64);
}

/* `args` are the shape and the seed. */
static struct random_stream stream_of(struct graph *g, const struct object *args)
{
    struct shape shape = {0};
    if (args[0].kind != OBJECT_ABSENT)
        shape = object_to_shape(g, args[0], "the shape");
    struct node *seed = seed_of(g, args[1]);
    return (struct random_stream){node_cast(g, node_iota(g, &shape), TYPE_U64), seed};
}

static struct node *draw(struct graph *g, struct random_stream stream, enum op op, enum type type)
{
    return node_map(g, op, type, (struct node *[]){stream.position, stream.seed});
}

static struct object drawn(struct graph *g, struct node *values, enum type type)
{
    return object_tensor(tensor_of(node_pin(g, node_cast(g, values, type), g->device)));
}

static enum type float_type(struct graph *g, const struct builtin_call *call)
{
    enum type type = object_to_dtype(g, call->args[2], dtype_of(TYPE_F32), "dtype").id;
    if (!type_is_float(type))
        graph_fail(g, E_TYPE, "%s makes floats, not %s", call->builtin->name, type_name(type));
    return type;
}

/* Takes only as many bits as the type has digits, so nothing rounds up to 1. */
static struct object trace_rand(struct graph *g, const struct builtin_call *call)
{
    enum type type = float_type(g, call);
    enum type word = type == TYPE_F64 ? TYPE_U64 : TYPE_U32;
    struct node *bits = draw(g, stream_of(g, call->args), OP_RANDOM_BITS, word);
    struct node *top = node_binary_int(g, OP_SHR, bits, type_digits(word) - type_digits(type));
    struct node *unit = node_real(g, type, ldexp(1, -type_digits(type)));
    return drawn(g, node_binary(g, OP_MUL, node_cast(g, top, type), unit), type);
}

static struct object trace_randn(struct graph *g, const struct builtin_call *call)
{
    enum type type = float_type(g, call);
    struct random_stream stream = stream_of(g, call->args);
    return drawn(g, draw(g, stream, OP_RANDOM_NORMAL, type == TYPE_F64 ? type : TYPE_F32), type);
}

/* Scales a random fraction by `span`. The fraction has 32 bits more than the span at the least,
 * which bounds the bias by 2^-32. */
static struct node *draw_below(struct graph *g, struct random_stream stream, wide_int span)
{
    if (span > UINT64_MAX)
        return draw(g, stream, OP_RANDOM_BITS, TYPE_U64);
    struct node *scale = node_scalar(g, TYPE_U64, (union scalar){.u = (uint64_t)span});
    if (span <= UINT32_MAX)
        return node_binary(g, OP_MUL_HIGH, draw(g, stream, OP_RANDOM_BITS, TYPE_U64), scale);
    stream.position = node_binary_int(g, OP_MUL, stream.position, 2);
    struct node *high = draw(g, stream, OP_RANDOM_BITS, TYPE_U64);
    stream.position = node_binary_int(g, OP_ADD, stream.position, 1);
    struct node *low = draw(g, stream, OP_RANDOM_BITS, TYPE_U64);
    struct node *part = node_binary(g, OP_MUL, high, scale);
    struct node *sum = node_binary(g, OP_ADD, part, node_binary(g, OP_MUL_HIGH, low, scale));
    struct node *carry = node_cast(g, node_binary(g, OP_LT, sum, part), TYPE_U64);
    return node_binary(g, OP_ADD, node_binary(g, OP_MUL_HIGH, high, scale), carry);
}

static struct object trace_randint(struct graph *g, const struct builtin_call *call)
{
    bool has_both = call->args[1].kind != OBJECT_ABSENT && call->args[1].kind != OBJECT_NULL;
    wide_int low = has_both ? object_to_wide(g, call->args[0], "randint's low") : 0;
    wide_int high = object_to_wide(g, call->args[has_both], "randint's high");
    enum type type = object_to_dtype(g, call->args[4], dtype_of(TYPE_I64), "randint's dtype").id;
    if (type != TYPE_BOOL && !type_is_integer(type))
        graph_fail(g, E_TYPE, "randint makes integers, not %s", type_name(type));
    if (low >= high)
        graph_fail(g, E_VALUE, "randint's low must be less than its high");
    if (!type_holds_integer(type, low) || !type_holds_integer(type, high - 1))
        graph_fail(g, E_VALUE, "randint's bounds are out of range for %s", type_name(type));
    struct node *offsets = draw_below(g, stream_of(g, call->args + 2), high - low);
    return drawn(g, node_binary_int(g, OP_ADD, offsets, (int64_t)low), type);
}

const struct builtin random_builtins[] = {
    {"rand", "shape=, seed=, dtype=", trace_rand, .converts_numbers = true},
    {"randn", "shape=, seed=, dtype=", trace_randn, .converts_numbers = true},
    {"randint", "low, high=, shape=, seed=, dtype=", trace_randint, .converts_numbers = true},
    {0},
};
