#include "planner/stage.h"

#include <string.h>

#include "device/window.h"
#include "ir/array_write.h"

struct node *node_unwrap(struct node *node, const struct device *device)
{
    while (!node_is_on(node, device) && node->count > 0 && node_is_reshape(node)) {
        struct node *input = node->inputs[0];
        if (node_is_on(input, device) &&
            !layout_is_contiguous(&input->memory.layout, &input->shape))
            break;
        node = input;
    }
    return node;
}

bool node_is_step(const struct node *node)
{
    switch (node->kind) {
    case NODE_REDUCE:
    case NODE_SCAN:
    case NODE_MATMUL:
    case NODE_CONVOLVE:
    case NODE_PLACE:
    case NODE_STEP:
    case NODE_OUTPUT:
        return true;
    default:
        return false;
    }
}

static bool needs_inputs(const struct node *node, int input, const void *device)
{
    (void)input;
    return node->count > 0 && node->n_inputs > 0 && !node_is_on(node, device);
}

bool stage_is_leaf(const struct stage *stage, const struct node *node)
{
    return !needs_inputs(node, 0, stage->device);
}

/* `n_unused` of the buffer's references are those of nodes that nothing will use. */
static bool is_writable(const struct node *node, uint64_t dying_from, int n_unused)
{
    if (node->kind == NODE_EXTEND)
        return true;
    return node->id >= dying_from && node->memory.buffer->refs == 1 + n_unused &&
           layout_is_contiguous(&node->memory.layout, &node->shape);
}

/* A value from before a loop that an iteration uses is computed once, unless it is trivial. */
static void keep_loop_invariants(struct graph *g, const struct stage *stage, struct node *node,
                                 uint64_t dying_from, struct node_list *roots)
{
    for (int i = 0; i < node->n_inputs; i++) {
        struct node *input = node->inputs[i];
        while (input->kind == NODE_VIEW && !stage_is_leaf(stage, input))
            input = input->inputs[0];
        bool costs = input->kind == NODE_DATA || (input->n_inputs > 0 && input->kind != NODE_STEP);
        if (input->id < dying_from && costs && !node_is_on(input, stage->device))
            VECTOR_PUSH(g, *roots, input);
    }
}

static void add_survivors(struct graph *g, const struct stage *stage, uint64_t dying_from,
                          struct node_list *roots)
{
    for (int i = 0; i < stage->nodes.count; i++) {
        struct node *node = stage->nodes.items[i];
        if (stage_is_leaf(stage, node))
            continue;
        if (node->id >= dying_from)
            keep_loop_invariants(g, stage, node, dying_from, roots);
        else if (node->kind == NODE_STEP)
            for (int k = 0; k < node->step.spec->n_outputs; k++)
                VECTOR_PUSH(g, *roots, node->step.outputs[k]);
        else if (node_is_step(node) && node->kind != NODE_PLACE)
            VECTOR_PUSH(g, *roots, node);
    }
}

/* An append may write past what others see of a buffer, but its result still shares their part. So
 * if a step changes that result, the append is made in a copy. */
static void protect_appended(const struct stage *stage, const struct node *changed)
{
    bool appends = false;
    for (; !stage_is_leaf(stage, changed); changed = changed->inputs[0]) {
        if (!changed->fills_blank && !node_is_reshape(changed))
            return;
        appends |= changed->fills_blank;
    }
    if (appends && changed->kind == NODE_EXTEND)
        stage->flags[stage_index(stage, changed)] &= (uint8_t)~STAGE_WRITABLE;
}

static void protect_bases(const struct stage *stage, const struct node *node)
{
    if (node->kind == NODE_PLACE && !node->fills_blank)
        protect_appended(stage, node->inputs[0]);
    for (int i = 0; node->kind == NODE_STEP && i < node->step.spec->n_outputs; i++)
        if (node->step.spec->outputs[i].start)
            protect_appended(stage, node->step.spec->outputs[i].start);
}

/* Views that were read in earlier stages need not keep `write` from changing its base in place. */
static void discount_spent_views(struct graph *g, const struct stage *stage, struct node *write,
                                 struct node_list roots, uint64_t dying_from)
{
    if ((write->kind != NODE_PLACE && write->kind != NODE_OUTPUT) ||
        !copy_is_worth_avoiding(write, 0))
        return;
    struct write_chain chain;
    write_chain_find(&chain, write);
    const struct node *base = chain.base;
    if (chain.count != 1 || !node_is_on(base, stage->device))
        return;
    for (int i = 0; i < roots.count; i++)
        if (roots.items[i] == base)
            return;
    int n_unused = scope_count_holders(g, base->memory.buffer, dying_from, &stage->nodes);
    if (is_writable(base, dying_from, n_unused))
        stage->flags[stage_index(stage, base)] |= STAGE_WRITABLE;
}

static struct stage walk_stage(struct graph *g, struct device *device, struct node_list roots)
{
    return (struct stage){device, node_walk(g, roots.items, roots.count, needs_inputs, device)};
}

struct reach reach_of(int64_t offset, const int64_t *strides, const int64_t *dims, int rank)
{
    struct reach reach = {offset, offset + 1};
    for (int axis = 0; axis < rank; axis++) {
        if (dims[axis] == 0)
            return (struct reach){0};
        *(strides[axis] < 0 ? &reach.start : &reach.end) += (dims[axis] - 1) * strides[axis];
    }
    return reach;
}

struct reach node_reach(const struct node *node)
{
    return reach_of(0, node->memory.layout.strides, node->shape.dims, node->shape.rank);
}

static void find_sharers(struct graph *g, struct stage *stage)
{
    struct node_table firsts = {0}; /* by a buffer's id: 1 + the place of its first node */
    stage->sharers = GRAPH_NEW(g, int, stage->nodes.count);
    for (int i = 0; i < stage->nodes.count; i++) {
        stage->sharers[i] = NO_SHARER;
        if (!(stage->flags[i] & STAGE_RESIDENT))
            continue;
        union node_word *first =
            node_table_add(g, &firsts, stage->nodes.items[i]->memory.buffer->id);
        if (!first->index) {
            first->index = i + 1;
            continue;
        }
        stage->sharers[i] = stage->sharers[first->index - 1] = first->index - 1;
        g->is_recorded = false; /* the plan depends on the buffer's size, which no guard holds */
    }
}

static void measure_room(struct graph *g, struct stage *stage)
{
    double total_bytes = 0;
    for (int i = 0; i < stage->nodes.count; i++) {
        const struct node *node = stage->nodes.items[i];
        if (node->kind != NODE_STEP)
            total_bytes += (double)reach_bytes(stage->flags[i] & STAGE_RESIDENT
                                                   ? node_reach(node)
                                                   : (struct reach){0, node->count},
                                               node->type);
    }
    uint64_t room_bytes = device_step_room_bytes(stage->device);
    if (total_bytes > (double)room_bytes) {
        stage->room_bytes = room_bytes;
        find_sharers(g, stage);
    }
}

struct stage stage_collect(struct graph *g, struct device *device, struct node_list roots,
                           uint64_t dying_from)
{
    struct stage stage = walk_stage(g, device, roots);
    int n_asked = roots.count;
    if (dying_from > 0)
        add_survivors(g, &stage, dying_from, &roots);
    if (roots.count > n_asked)
        stage = walk_stage(g, device, roots);

    stage.flags = GRAPH_NEW(g, uint8_t, stage.nodes.count);
    for (int i = 0; i < roots.count; i++)
        stage.flags[stage_index(&stage, roots.items[i])] = STAGE_ROOT;
    for (int i = 0; i < stage.nodes.count; i++) {
        if (!stage_is_leaf(&stage, stage.nodes.items[i])) { /* its bases come before it */
            discount_spent_views(g, &stage, stage.nodes.items[i], roots, dying_from);
            protect_bases(&stage, stage.nodes.items[i]);
        }
        if (!node_is_on(stage.nodes.items[i], device))
            continue;
        bool writable = !stage.flags[i] && is_writable(stage.nodes.items[i], dying_from, 0);
        stage.flags[i] = STAGE_RESIDENT | (writable ? STAGE_WRITABLE : 0);
    }
    measure_room(g, &stage);
    return stage;
}

static void key_add(struct graph *g, struct stage_key *key, int64_t word)
{
    VECTOR_PUSH(g, *key, word);
}

static void key_add_all(struct graph *g, struct stage_key *key, const int64_t *words, int count)
{
    key_add(g, key, count);
    for (int i = 0; i < count; i++)
        key_add(g, key, words[i]);
}

static void key_add_user_call(struct graph *g, struct stage_key *key, const struct user_call *call)
{
    key_add(g, key, (int64_t)(intptr_t)call->kernel);
    key_add_all(g, key, call->grid, call->grid_rank);
    key_add_all(g, key, call->group, call->grid_rank);
    key_add_all(g, key, call->local_bytes, user_kernel_count(call->kernel, USER_PARAM_LOCAL));
}

static void key_add_spec(struct graph *g, struct stage_key *key, const struct step_spec *spec)
{
    int64_t counts[] = {spec->kind, spec->n_fused_inputs, spec->n_inputs, spec->n_outputs,
                        spec->row_rank};
    key_add_all(g, key, counts, ARRAY_LEN(counts));
    int64_t params[sizeof(spec->params) / sizeof(int64_t)];
    memcpy(params, &spec->params, sizeof(params));
    key_add_all(g, key, params, ARRAY_LEN(params));
    key_add_all(g, key, spec->space.dims, spec->space.rank);
    for (int i = 0; i < spec->n_outputs; i++) {
        const struct step_output *output = &spec->outputs[i];
        key_add(g, key, 2 * (int64_t)output->type + (output->start != NULL));
        key_add(g, key, shape_count(&output->shape));
    }
    if (spec->user)
        key_add_user_call(g, key, spec->user);
}

static void key_add_windows(struct graph *g, struct stage_key *key, const struct windows *windows)
{
    int64_t words[sizeof(*windows) / sizeof(int64_t)];
    memcpy(words, windows, sizeof(words));
    key_add_all(g, key, words, ARRAY_LEN(words));
}

static void key_add_operation(struct graph *g, struct stage_key *key, const struct node *node)
{
    switch (node->kind) {
    case NODE_MAP:
        key_add(g, key, node->op);
        break;
    case NODE_VIEW:
        key_add(g, key, node->layout.offset);
        key_add_all(g, key, node->layout.strides, node->shape.rank);
        break;
    case NODE_PLACE:
        key_add_all(g, key, node->layout.strides, node->inputs[1]->shape.rank);
        break;
    case NODE_REDUCE:
    case NODE_SCAN:
        key_add(g, key, (int64_t)node->reduce.op << MAX_RANK | node->reduce.axes);
        break;
    case NODE_MATMUL:
        key_add(g, key, node->precision);
        break;
    case NODE_CONVOLVE:
        key_add(g, key, node->convolve.precision);
        key_add_windows(g, key, node->convolve.windows);
        break;
    case NODE_STEP:
        key_add_spec(g, key, node->step.spec);
        break;
    case NODE_OUTPUT:
        key_add(g, key, node->output);
        break;
    default:
        break;
    }
}

static void key_add_room(struct graph *g, struct stage_key *key, const struct stage *stage)
{
    key_add(g, key, -(int64_t)stage->room_bytes);
    for (int i = 0; i < stage->nodes.count; i++) {
        key_add(g, key, stage->sharers[i]);
        if (stage->sharers[i] == i)
            key_add(g, key, (int64_t)stage->nodes.items[i]->memory.buffer->capacity_bytes);
    }
}

struct stage_key stage_key(struct graph *g, const struct stage *stage)
{
    enum {
        USUAL_WORDS_PER_NODE = 8
    };
    struct stage_key key = {.capacity = USUAL_WORDS_PER_NODE * stage->nodes.count};
    key.items = GRAPH_NEW(g, int64_t, key.capacity);
    for (int i = 0; i < stage->nodes.count; i++) {
        const struct node *node = stage->nodes.items[i];
        graph_spend(g, 1);
        bool resident = stage->flags[i] & STAGE_RESIDENT;
        enum node_kind kind = resident ? NODE_MEMORY : node->kind;
        key_add(g, &key, kind << 16 | node->type << 8 | stage->flags[i]);
        key_add_all(g, &key, node->shape.dims, node->shape.rank);
        if (resident) {
            key_add(g, &key, node->memory.layout.offset == 0);
            key_add_all(g, &key, node->memory.layout.strides, node->shape.rank);
        } else if (!stage_is_leaf(stage, node)) {
            key_add_operation(g, &key, node);
            key_add(g, &key, node->n_inputs);
            for (int k = 0; k < node->n_inputs; k++)
                key_add(g, &key, stage_index(stage, node->inputs[k]));
        }
    }
    if (stage->room_bytes)
        key_add_room(g, &key, stage);
    return key;
}
