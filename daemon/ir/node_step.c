/* Nodes in which an element of the result depends on many of the input. Each is a step, or part
 * of one. */
#include <assert.h>
#include <string.h>

#include "device/user_kernel.h"
#include "ir/narrow_atomics.h"
#include "ir/node_make.h"

struct node *node_reduce(struct graph *g, enum reduce_op op, struct node *input,
                         struct node *predicate, unsigned axes)
{
    struct node *inputs[] = {input, predicate ? node_broadcast(g, predicate, &input->shape) : NULL};
    struct node draft = {.kind = NODE_REDUCE,
                         .shape = input->shape,
                         .reduce = {op, axes & ((1U << input->shape.rank) - 1)},
                         .n_inputs = predicate ? 2 : 1,
                         .inputs = inputs};
    draft.type = op == REDUCE_ARGMIN || op == REDUCE_ARGMAX ? TYPE_I64 : input->type;
    for (int axis = 0; axis < draft.shape.rank; axis++)
        if (axes >> axis & 1)
            draft.shape.dims[axis] = 1;
    return node_make(g, &draft);
}

struct node *node_scan(struct graph *g, struct node *input, int axis)
{
    return node_make(g, &(struct node){.kind = NODE_SCAN,
                                       .type = input->type,
                                       .shape = input->shape,
                                       .reduce = {REDUCE_SUM, 1U << axis},
                                       .n_inputs = 1,
                                       .inputs = &input});
}

struct node *node_matmul(struct graph *g, struct node *a, struct node *b, enum precision precision)
{
    int rank = a->shape.rank;
    assert(rank >= 2 && b->shape.rank == rank && a->type == b->type);
    assert(a->shape.dims[rank - 1] == b->shape.dims[rank - 2]);
    struct node draft = {.kind = NODE_MATMUL,
                         .type = a->type,
                         .shape = a->shape,
                         .precision = precision,
                         .n_inputs = 2,
                         .inputs = (struct node *[]){a, b}};
    draft.shape.dims[rank - 1] = b->shape.dims[rank - 1];
    return node_make(g, &draft);
}

static const struct user_call *copy_user_call(struct graph *g, const struct user_call *call)
{
    struct user_call *copy = GRAPH_NEW(g, struct user_call, 1);
    int n_local = user_kernel_count(call->kernel, USER_PARAM_LOCAL);
    int64_t *local_bytes = GRAPH_NEW(g, int64_t, n_local);
    for (int i = 0; i < n_local; i++)
        local_bytes[i] = call->local_bytes[i];
    *copy = *call;
    copy->local_bytes = local_bytes;
    return copy;
}

static void add_all(struct graph *g, struct node_list *list, struct node *const *nodes, int count)
{
    for (int i = 0; i < count; i++)
        VECTOR_PUSH(g, *list, nodes[i]);
}

/* Copies the spec into the graph's memory, with its nodes in one list: the step's inputs. */
static struct step_spec *copy_spec(struct graph *g, const struct step_spec *spec,
                                   struct node_list *inputs)
{
    struct step_spec *copy = GRAPH_NEW(g, struct step_spec, 1);
    struct step_output *outputs = GRAPH_NEW(g, struct step_output, spec->n_outputs);
    add_all(g, inputs, spec->fused_inputs, spec->n_fused_inputs);
    add_all(g, inputs, spec->inputs, spec->n_inputs);
    add_all(g, inputs, spec->scalars, spec->n_scalars);
    for (int i = 0; i < spec->n_outputs; i++) {
        struct node *start = spec->outputs[i].start;
        outputs[i] =
            start ? (struct step_output){start->type, start->shape, start} : spec->outputs[i];
        if (start)
            VECTOR_PUSH(g, *inputs, start);
    }
    *copy = *spec;
    copy->outputs = outputs;
    if (inputs->count) {
        copy->fused_inputs = inputs->items;
        copy->inputs = copy->fused_inputs + spec->n_fused_inputs;
        copy->scalars = copy->inputs + spec->n_inputs;
    }
    if (spec->user)
        copy->user = copy_user_call(g, spec->user);
    return copy;
}

struct node **node_step(struct graph *g, const struct step_spec *spec)
{
    const struct step_traits *traits = &step_traits[spec->kind];
    assert(!traits->has_stores && (traits->axes == AXES_ROWS) == (spec->row_rank > 0));
    assert(traits->has_fixed_arguments ||
           spec->n_fused_inputs + spec->n_inputs + spec->n_outputs <= STEP_SPEC_MAX_ARRAYS);
    struct node_list inputs = {0};
    spec = copy_spec(g, spec, &inputs);
    struct node *step = node_make(g, &(struct node){.kind = NODE_STEP,
                                                    .step.spec = spec,
                                                    .n_inputs = inputs.count,
                                                    .inputs = inputs.items});
    if (step->step.outputs)
        return step->step.outputs;
    struct node **outputs = GRAPH_NEW(g, struct node *, spec->n_outputs);
    for (int i = 0; i < spec->n_outputs; i++)
        outputs[i] = node_make(g, &(struct node){.kind = NODE_OUTPUT,
                                                 .type = spec->outputs[i].type,
                                                 .shape = spec->outputs[i].shape,
                                                 .output = i,
                                                 .n_inputs = 1,
                                                 .inputs = &step});
    step->step.outputs = outputs;
    return outputs;
}

struct node *node_compact(struct graph *g, struct node *mask, struct node *value, int64_t count)
{
    struct step_output output = {.type = value->type, .shape = {1, {count}}};
    struct step_spec spec = {.kind = STEP_COMPACT,
                             .space = mask->shape,
                             .n_fused_inputs = 2,
                             .fused_inputs = (struct node *[]){mask, value},
                             .n_outputs = 1,
                             .outputs = &output};
    return node_step(g, &spec)[0];
}

/* An aggregate in place of a scatter, which would need 64-bit atomics. It has no gradient. */
static struct node *add_sums(struct graph *g, struct node *base, struct node *positions,
                             struct node *values)
{
    const struct shape flat = {1, {positions->count}};
    positions = node_pin(g, node_reshape(g, positions, &flat),
                         values->device ? values->device : base->device);
    struct node *sums =
        narrow_atomics_sum(g, positions, node_reshape(g, values, &flat), base->count);
    sums = node_reshape(g, sums, &base->shape);
    return node_select(g, node_binary_int(g, OP_EQ, sums, 0), base,
                       node_binary(g, OP_ADD, base, sums));
}

struct node *node_scatter(struct graph *g, enum reduce_op op, struct node *base,
                          struct node *positions, struct node *values)
{
    assert(positions->type == TYPE_I64 && values->type == base->type);
    struct shape space = shape_broadcast(g, &positions->shape, &values->shape);
    struct node *fused_inputs[] = {node_broadcast(g, positions, &space),
                                   node_broadcast(g, values, &space)};
    if (fused_inputs[0]->count == 0)
        return base;
    if (op == REDUCE_SUM && base->type == TYPE_F64 && base->count > 0 && !g->differentiates &&
        has_narrow_atomics(g, base, values))
        return add_sums(g, base, fused_inputs[0], fused_inputs[1]);
    struct step_spec spec = {.kind = STEP_SCATTER,
                             .params.scatter.op = op,
                             .space = space,
                             .n_fused_inputs = 2,
                             .fused_inputs = fused_inputs,
                             .n_outputs = 1,
                             .outputs = &(struct step_output){.start = base}};
    return node_step(g, &spec)[0];
}
