/* grad: reverse-mode differentiation as a rewrite of the graph. It goes from the loss back to the
 * variables, through the nodes that depend on them, and what it builds is ordinary nodes that fuse
 * with the rest. Where the chain cannot be followed it fails; it never drops a term. */
#include "tensor/gradient/grad.h"

#include "ir/walk.h"
#include "tensor/axes.h"
#include "tensor/gradient/rules.h"
#include "tensor/gradient/variable.h"
#include "tensor/literal.h"

struct gradient_target {
    struct tensor tensor;
    struct node *gradient; /* so far; NULL for zero */
};

struct gradient_sweep {
    struct graph *g;
    VECTOR(struct gradient_target) targets;
    uint64_t first_id; /* no older node can depend on a target */
    struct node_walk nodes;
    bool *active; /* for each of `nodes`: whether it depends on a target */
    struct node **gradients;
};

/* How to take a gradient with respect to something that is not a float array. */
static const char *target_advice(struct graph *g, struct object object)
{
    if (object_is_number(object) || object_is_plain_list(g, object))
        return "; write 'let w = array(x, dtype=f32)' and compute the loss from w";
    if (object_is_sequence(object))
        return "; give each as an argument, as in grad(loss, a, b)";
    if (object.kind == OBJECT_TENSOR && type_is_plain(object.tensor.dtype.id))
        return "; write 'let w = cast(x, f32)' and compute the loss from w";
    return "";
}

static void add_target(struct gradient_sweep *s, struct object object)
{
    struct graph *g = s->g;
    if (object.kind != OBJECT_TENSOR || !type_is_float(object.tensor.dtype.id))
        graph_fail(g, E_TYPE, "grad is taken with respect to float arrays, not %s%s",
                   object_describe(g, object), target_advice(g, object));
    if (!node_variable(tensor_data(object.tensor)) || object.tensor.keep)
        graph_fail(g, E_INVALID,
                   "grad is taken with respect to a variable, not an expression; "
                   "write 'let w = ...' and compute the loss from w");
    s->first_id = MIN(s->first_id, tensor_data(object.tensor)->id);
    VECTOR_PUSH(g, s->targets, ((struct gradient_target){object.tensor}));
}

static bool is_target(const struct gradient_sweep *s, int64_t variable)
{
    graph_spend(s->g, variable ? (size_t)s->targets.count : 1);
    for (int i = 0; variable && i < s->targets.count; i++)
        if (node_variable(tensor_data(s->targets.items[i].tensor)) == variable)
            return true;
    return false;
}

static bool history_has_target(const struct gradient_sweep *s, const struct node *node)
{
    const struct variable_history *history = node_history(node);
    for (int i = 0; history && i < history->count; i++)
        if (is_target(s, history->items[i]))
            return true;
    return false;
}

static bool may_lead_to_target(const struct node *node, int input, const void *context)
{
    const struct gradient_sweep *s = context;
    const struct node *next = node->inputs[input];
    /* A carried node may be older than a target that was carried with it, and depend on it. */
    return (next->id >= s->first_id || node_history(next)) && node_varies_with(node, input);
}

static bool is_active(const struct gradient_sweep *s, const struct node *node, int input)
{
    return may_lead_to_target(node, input, s) &&
           s->active[walk_index(&s->nodes, node->inputs[input])];
}

static void find_active(struct gradient_sweep *s, struct node *const *roots, int count)
{
    s->nodes = node_walk(s->g, roots, count, may_lead_to_target, s);
    s->active = GRAPH_NEW(s->g, bool, s->nodes.count);
    for (int i = 0; i < s->nodes.count; i++) {
        const struct node *node = s->nodes.items[i];
        s->active[i] = is_target(s, node_variable(node)) || history_has_target(s, node);
        for (int k = 0; k < node->n_inputs; k++)
            s->active[i] |= is_active(s, node, k);
    }
}

/* A value that was read back has become a plain number, whose uses the graph does not show. */
static void refuse_read_values(struct gradient_sweep *s, const struct node *loss)
{
    struct node_list read = {0};
    for (struct node *node = s->g->scope->nodes; node && node->id >= s->first_id;
         node = node->older)
        if (node_note(node, NOTE_READ_VALUE) && type_is_float(node->type) && node->id < loss->id)
            VECTOR_PUSH(s->g, read, node);
    for (int i = 0; i < s->targets.count; i++)
        if (node_was_read(tensor_data(s->targets.items[i].tensor)))
            VECTOR_PUSH(s->g, read, tensor_data(s->targets.items[i].tensor));
    find_active(s, read.items, read.count);
    for (int i = 0; i < read.count; i++)
        if (s->active[walk_index(&s->nodes, read.items[i])])
            graph_fail(s->g, E_UNSUPPORTED,
                       "there is no gradient through an argument that must be a plain number, such "
                       "as a bound of linspace or arange; pass it stop_gradient(x)");
}

/* As the user knows it. */
static const char *step_name(struct graph *g, const struct step_spec *spec)
{
    const struct step_traits *traits = &step_traits[spec->kind];
    if (spec->user)
        return graph_printf(g, "the kernel '%s'", spec->user->kernel->name);
    return traits->known_as ? traits->known_as : traits->name;
}

static const char *operation_name(struct graph *g, const struct node *node)
{
    if (node->kind == NODE_REDUCE)
        return reduce_op_name(node->reduce.op);
    if (node->kind == NODE_STEP)
        return step_name(g, node->step.spec);
    if (node->kind == NODE_MAP && node->op == OP_CAST)
        return graph_printf(g, "a cast to %s", type_name(node->type));
    return node->kind == NODE_MAP ? op_name(node->op) : "an operation on integers";
}

/* An input, other than a float, through which the node depends on a target; or NULL. */
static const struct node *integer_source(const struct gradient_sweep *s, const struct node *node)
{
    for (int k = 0; k < node->n_inputs; k++)
        if (is_active(s, node, k) && !type_is_float(node->inputs[k]->type))
            return node->inputs[k];
    return NULL;
}

/* `node` is a step without a rule, or an integer: then the blame goes to what made it from floats,
 * or to such a step on the way there. */
static noreturn void refuse_operation(const struct gradient_sweep *s, const struct node *node)
{
    while ((node->kind != NODE_STEP || step_has_rule(node->step.spec)) && integer_source(s, node))
        node = integer_source(s, node);
    graph_fail(s->g, E_UNSUPPORTED,
               "%s has no gradient; stop_gradient(x) makes its result a constant",
               operation_name(s->g, node));
}

static struct node *sum_of(struct graph *g, struct node *total, struct node *term)
{
    if (!total)
        return term;
    /* Only an array without a device of its own can have been used on several. */
    if (total->device && term->device && total->device != term->device)
        term = node_transfer(g, term, total->device);
    return node_binary(g, OP_ADD, total, term);
}

static void pass_to(struct gradient_sweep *s, const struct node *input, struct node *term)
{
    struct graph *g = s->g;
    if (!term)
        return;
    if (term->shape.rank > input->shape.rank)
        term = node_reshape(g, node_sum_floats(g, term, all_axes(term->shape.rank)), &input->shape);
    term = node_broadcast(g, term, &input->shape);
    struct node **gradient = &s->gradients[walk_index(&s->nodes, input)];
    *gradient = sum_of(g, *gradient, term);
}

static void pass_back(struct gradient_sweep *s, struct node *node, struct node *gradient)
{
    const struct node *maker = node->kind == NODE_OUTPUT ? node->inputs[0] : node;
    if (maker != node && !step_has_rule(maker->step.spec) && is_active(s, node, 0))
        refuse_operation(s, maker);
    for (int k = 0; k < maker->n_inputs; k++) {
        const struct node *input = maker->inputs[k];
        if (!is_active(s, maker, k) || input->count == 0)
            continue;
        if (!type_is_float(input->type))
            refuse_operation(s, input);
        if (maker != node)
            pass_to(s, input, step_rule(s->g, node, k, gradient));
        else
            pass_to(s, input,
                    (node->kind == NODE_MAP ? map_rule : array_rule)(s->g, node, k, gradient));
    }
}

static void visit(struct gradient_sweep *s, struct node *node, struct node *gradient)
{
    if (history_has_target(s, node))
        graph_fail(s->g, E_UNSUPPORTED,
                   "the loss depends on this variable through earlier turns of a loop that calls "
                   "grad or has more than %d turns, and those are not kept; stop_gradient(x) makes "
                   "what they computed a constant",
                   MAX_UNROLLED_ITERATIONS);
    graph_spend(s->g, (size_t)s->targets.count);
    for (int i = 0; i < s->targets.count; i++) {
        struct gradient_target *target = &s->targets.items[i];
        if (node_variable(tensor_data(target->tensor)) == node_variable(node))
            target->gradient = sum_of(s->g, target->gradient, gradient);
    }
    pass_back(s, node, gradient);
}

static void sweep_back(struct gradient_sweep *s, struct node *loss)
{
    find_active(s, &loss, 1);
    s->gradients = GRAPH_NEW(s->g, struct node *, s->nodes.count);
    s->gradients[walk_index(&s->nodes, loss)] =
        node_broadcast(s->g, node_integer(s->g, loss->type, 1), &loss->shape);
    for (int i = s->nodes.count - 1; i >= 0; i--)
        if (s->active[i] && s->gradients[i])
            visit(s, s->nodes.items[i], s->gradients[i]);
}

static struct node *loss_of(const struct gradient_sweep *s, struct object object)
{
    struct graph *g = s->g;
    struct tensor loss = object_to_array(g, object, "grad's loss");
    if (tensor_size(loss) != 1)
        graph_fail(g, E_SHAPE, "grad's loss must be one number, not %s; take its sum or mean",
                   object_describe(g, object_tensor(loss)));
    if (!type_is_float(loss.dtype.id)) {
        struct gradient_sweep search = *s;
        find_active(&search, &loss.planes[0], 1);
        if (type_is_integer(loss.dtype.id) &&
            search.active[walk_index(&search.nodes, tensor_data(loss))])
            refuse_operation(&search, tensor_data(loss));
        graph_fail(g, E_TYPE, "grad's loss must be a float, not %s", dtype_name(loss.dtype).text);
    }
    if (node_variable(tensor_data(loss)) < 0 && !is_target(s, node_variable(tensor_data(loss))))
        graph_fail(
            g, E_INVALID,
            "grad follows only what this request computes, and this loss was stored earlier");
    return tensor_data(loss);
}

static struct object gradient_of(struct graph *g, const struct gradient_target *target)
{
    struct tensor result = target->tensor;
    struct node *gradient =
        target->gradient ? target->gradient : node_zeros_like(g, tensor_data(result));
    result.planes[0] = node_pin(g, gradient, tensor_device(result));
    return object_tensor(result);
}

struct list gradients_of(struct graph *g, struct object given_loss, struct list variables)
{
    struct gradient_sweep s = {g, .first_id = UINT64_MAX};
    for (int i = 0; i < variables.count; i++)
        add_target(&s, variables.items[i]);
    struct node *loss = loss_of(&s, given_loss);
    refuse_read_values(&s, loss);
    sweep_back(&s, loss);

    struct object *results = GRAPH_NEW(g, struct object, s.targets.count);
    for (int i = 0; i < s.targets.count; i++)
        results[i] = gradient_of(g, &s.targets.items[i]);
    return (struct list){s.targets.count, results};
}
