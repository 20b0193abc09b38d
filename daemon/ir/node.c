/* Making and sharing nodes, and the nodes that have no inputs. */
#include "ir/node.h"

#include <string.h>

#include "ir/caption.h"
#include "ir/node_make.h"
#include "ir/row_source.h"

static bool is_shared(const struct node *node)
{
    switch (node->kind) {
    case NODE_IOTA:
    case NODE_MAP:
    case NODE_VIEW:
    case NODE_GATHER:
    case NODE_REDUCE:
    case NODE_SCAN:
    case NODE_MATMUL:
    case NODE_TRANSFER:
        return true;
    case NODE_STEP:
        return !node_step_traits(node)->is_unrepeatable;
    default:
        return false;
    }
}

static bool specs_equal(const struct step_spec *a, const struct step_spec *b)
{
    if (a->kind != b->kind || a->n_fused_inputs != b->n_fused_inputs ||
        a->n_inputs != b->n_inputs || a->n_outputs != b->n_outputs || a->row_rank != b->row_rank ||
        !shape_equal(&a->space, &b->space))
        return false;
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-exp42-c,cert-flp37-c): no padding
    if (memcmp(&a->params, &b->params, sizeof(a->params)) != 0)
        return false;
    for (int i = 0; i < a->n_outputs; i++) {
        const struct step_output *x = &a->outputs[i], *y = &b->outputs[i];
        if (x->type != y->type || x->start != y->start || !shape_equal(&x->shape, &y->shape))
            return false;
    }
    return true;
}

static bool do_the_same(const struct node *a, const struct node *b)
{
    switch (a->kind) {
    case NODE_MAP:
        return a->op == b->op;
    case NODE_VIEW:
        return a->label == b->label && memcmp(&a->layout, &b->layout, sizeof(a->layout)) == 0;
    case NODE_REDUCE:
    case NODE_SCAN:
        return a->reduce.op == b->reduce.op && a->reduce.axes == b->reduce.axes;
    case NODE_MATMUL:
        return a->precision == b->precision;
    case NODE_STEP:
        return specs_equal(a->step.spec, b->step.spec);
    default:
        return true;
    }
}

static bool nodes_equal(const struct node *a, const struct node *b)
{
    if (a->kind != b->kind || a->type != b->type || a->n_inputs != b->n_inputs ||
        !shape_equal(&a->shape, &b->shape))
        return false;
    for (int i = 0; i < a->n_inputs; i++)
        if (a->inputs[i] != b->inputs[i])
            return false;
    return do_the_same(a, b);
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 32;
}

static uint64_t node_hash(const struct node *node)
{
    uint64_t hash = mix(node->kind, (uint64_t)shape_count(&node->shape));
    for (int i = 0; i < node->n_inputs; i++)
        hash = mix(hash, node->inputs[i]->id);
    return node->kind == NODE_VIEW ? mix(hash, (uint64_t)node->layout.offset) : hash;
}

static void add_to_bucket(struct scope *scope, struct node *node)
{
    struct node **bucket = &scope->shared[node->hash & (scope->n_buckets - 1)];
    node->next_shared = *bucket;
    *bucket = node;
}

static void make_room_to_share(struct graph *g)
{
    struct scope *scope = g->scope;
    if (scope->n_shared < scope->n_buckets)
        return;
    size_t n_buckets = MAX(16, 4 * scope->n_buckets);
    scope->shared = GRAPH_NEW(g, struct node *, n_buckets);
    scope->n_buckets = n_buckets;
    for (struct node *node = scope->nodes; node; node = node->older) {
        graph_spend(g, 1);
        if (is_shared(node))
            add_to_bucket(scope, node);
    }
}

static struct device *common_device(struct graph *g, const struct node *node)
{
    struct device *device = NULL;
    for (int i = 0; i < node->n_inputs; i++) {
        struct device *other = node->inputs[i]->device;
        if (device && other && other != device)
            graph_fail(
                g, E_DEVICE, "one operand is on %s and another on %s; copy one with to(x, \"%s\")",
                device_info(device)->name, device_info(other)->name, device_info(device)->name);
        device = device ? device : other;
    }
    return device;
}

static struct node *node_new(struct graph *g, const struct node *draft, struct device *device)
{
    size_t inputs_bytes = (size_t)draft->n_inputs * sizeof(struct node *);
    struct node *node = graph_alloc(g, 1, sizeof(*node) + inputs_bytes);
    *node = *draft;
    node->inputs = (struct node **)(node + 1);
    if (inputs_bytes)
        memcpy(node->inputs, draft->inputs, inputs_bytes);
    node->count = shape_count(&node->shape);
    node->id = g->next_id++;
    node->device = device;
    node->scope = g->scope;
    node->older = g->scope->nodes;
    g->scope->nodes = node;
    if (g->has_row_sources)
        node_inherit_row_source(g, node);
    if (g->dry)
        node_inherit_estimates(g, node);
    return node;
}

struct node *node_make(struct graph *g, const struct node *draft)
{
    struct error err = {0};
    if (shape_check(&draft->shape, &err) != OK)
        graph_fail_with(g, &err);
    struct device *device = draft->device ? draft->device : common_device(g, draft);
    if (!is_shared(draft))
        return node_new(g, draft, device);

    graph_spend(g, 1);
    make_room_to_share(g);
    struct scope *scope = g->scope;
    uint64_t hash = node_hash(draft);
    struct node *node = scope->shared[hash & (scope->n_buckets - 1)];
    for (; node; node = node->next_shared)
        if (node->hash == hash && node->device == device && nodes_equal(node, draft))
            return node;
    node = node_new(g, draft, device);
    node->hash = hash;
    add_to_bucket(scope, node);
    scope->n_shared++;
    return node;
}

void node_set_memory(struct node *node, struct buffer *buffer, const struct layout *layout)
{
    buffer_ref(buffer);
    buffer_unref(node->memory.buffer);
    node->memory = (struct view){buffer, *layout};
    node->scope->n_changes++;
}

void node_set_note(struct graph *g, const struct node *node, enum node_note_kind kind,
                   union node_word word)
{
    struct scope *current = g->scope;
    node->scope->n_changes++;
    g->scope = node->scope;
    *node_table_add(g, &node->scope->notes[kind], node->id) = word;
    g->scope = current;
}

struct node *node_memory(struct graph *g, enum type type, const struct shape *shape,
                         const struct view *view)
{
    struct node *node = node_make(
        g, &(struct node){
               .kind = NODE_MEMORY, .type = type, .shape = *shape, .device = view->buffer->device});
    node_set_memory(node, view->buffer, &view->layout);
    return node;
}

struct node *node_data(struct graph *g, enum type type, const struct shape *shape,
                       const void *elements)
{
    return node_make(
        g, &(struct node){.kind = NODE_DATA, .type = type, .shape = *shape, .data = elements});
}

union scalar scalar_narrow(enum type type, union scalar value)
{
    uint64_t element = 0;
    if (type == TYPE_BOOL)
        value.i = value.i != 0;
    scalar_store(type, &element, value);
    return scalar_load(type, &element);
}

struct node *node_free_scalar(struct graph *g, enum type type, struct free_operand number)
{
    number.value = scalar_narrow(type, number.value);
    return node_make(g, &(struct node){.kind = NODE_SCALAR, .type = type, .number = number});
}

struct node *node_scalar(struct graph *g, enum type type, union scalar value)
{
    return node_free_scalar(g, type, (struct free_operand){.value = value});
}

struct node *node_integer(struct graph *g, enum type type, int64_t value)
{
    union scalar integer = {.i = value};
    return node_scalar(g, type,
                       type_is_float(type) ? op_apply(OP_CAST, type, TYPE_I64, &integer) : integer);
}

struct node *node_real(struct graph *g, enum type type, double value)
{
    union scalar real = {.f = value};
    return node_scalar(g, type, type == TYPE_F64 ? real : op_apply(OP_CAST, type, TYPE_F64, &real));
}

struct node *node_iota(struct graph *g, const struct shape *shape)
{
    return node_make(g, &(struct node){.kind = NODE_IOTA, .type = TYPE_I64, .shape = *shape});
}

struct node *node_blank(struct graph *g, enum type type, const struct shape *shape)
{
    return node_make(g, &(struct node){.kind = NODE_BLANK, .type = type, .shape = *shape});
}
