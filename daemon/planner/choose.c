/* Choosing the stored nodes. Fusing is the default; a node gets memory only if it must, or if
 * computing it again wherever it is used would cost more than a trip through memory. */
#include "planner/planner.h"

/* Costs are in additions (op_cost). A GPU does a few dozen in the time of one load. */
enum {
    WORTH_STORING = 100,
    WORTH_STORING_ARRAYS = 6,
    WORTH_BROADCASTING = 64,
    CHEAP_OPERAND = 4,
    /* An expression is cut in two beyond these, well inside a draft's limits. */
    MAX_ARRAYS = 32,
    MAX_SIZE = 160,
    HUGE_COST = 1 << 20,
    MANY_USERS = -1,
};

/* The expression that a node would be fused as. */
struct expression_summary {
    int cost, size;
    int earliest;      /* the index of its first node, which bounds `size` when parts repeat */
    uint64_t arrays;   /* a bit for each array that it loads; past 64 arrays, bits are reused */
    bool follows_step; /* it loads an array that a step of this stage makes */
    /* 1 + the index of the stored node or view that uses it; 0 for none yet; or MANY_USERS. */
    int user;
};

struct node_chooser {
    struct planner *p;
    struct expression_summary *summaries;
    int n_arrays;
};

static struct expression_summary *summary_of(const struct node_chooser *c, const struct node *node)
{
    return &c->summaries[stage_index(c->p->stage, node)];
}

static int count_arrays(const struct expression_summary *summary)
{
    return __builtin_popcountll(summary->arrays);
}

struct node *beneath_views(const struct planner *p, struct node *node)
{
    while (node->kind == NODE_VIEW && is_fused(p, node))
        node = node->inputs[0];
    return node;
}

static void store_node(struct node_chooser *c, const struct node *node)
{
    plan_of(c->p, node)->is_stored = !stage_is_leaf(c->p->stage, node);
    *summary_of(c, node) = (struct expression_summary){
        .size = 1,
        .earliest = stage_index(c->p->stage, node),
        .arrays = (uint64_t)1 << (c->n_arrays++ % 64),
        .follows_step = node_is_step(node) && plan_of(c->p, node)->is_stored,
    };
}

/* `input` is about to be evaluated many times for each element. After a step, storing it is free:
 * it becomes that step's epilogue. */
static void consider_repeated(struct node_chooser *c, struct node *input)
{
    struct node *node = beneath_views(c->p, input);
    const struct expression_summary *summary = summary_of(c, node);
    if (!is_fused(c->p, node) || (node->count == 1 && !summary->arrays))
        return;
    if (summary->cost > (summary->follows_step ? 0 : WORTH_BROADCASTING))
        store_node(c, node);
}

/* The first node under any fused views that change nothing, such as pins and labels. */
static struct node *beneath_identities(const struct planner *p, struct node *node)
{
    while (is_fused(p, node) && node_is_reshape(node) &&
           shape_equal(&node->shape, &node->inputs[0]->shape))
        node = node->inputs[0];
    return node;
}

/* A matmul reads each operand once for each tile, so only a cast or scaling of one array fuses. */
static void consider_operand(struct node_chooser *c, struct node *operand)
{
    operand = beneath_identities(c->p, operand);
    if (operand->kind == NODE_VIEW && is_fused(c->p, operand)) {
        operand = beneath_identities(c->p, operand->inputs[0]);
        /* Views are merged wherever strides can express both, so this one needs division. */
        if (operand->kind == NODE_VIEW && is_fused(c->p, operand))
            store_node(c, operand);
    }
    const struct expression_summary *summary = summary_of(c, operand);
    if (is_fused(c->p, operand) &&
        (summary->cost > CHEAP_OPERAND || count_arrays(summary) != 1 || summary->follows_step))
        store_node(c, operand);
}

/* For a step that prefers a stored key: stores the key if it can be an earlier step's epilogue. */
static void consider_key(struct node_chooser *c, struct node *key)
{
    if (summary_of(c, key)->follows_step)
        consider_repeated(c, key);
}

static void consider_whole_input(struct node_chooser *c, struct node *input)
{
    while (is_fused(c->p, input) && node_is_reshape(input))
        input = input->inputs[0];
    if (is_fused(c->p, input))
        store_node(c, input);
}

/* Whether that input is an operand of a matrix product. */
static bool multiplies(const struct node *node, int input)
{
    return node->kind == NODE_MATMUL ||
           (node->kind == NODE_STEP && node_step_traits(node)->axes == AXES_MATRIX &&
            input < node->step.spec->n_fused_inputs);
}

static void consider_inputs(struct node_chooser *c, struct node *node)
{
    for (int i = 0; i < node->n_inputs; i++) {
        struct node *input = node->inputs[i];
        plan_of(c->p, input)->uses++;
        if (multiplies(node, i))
            consider_operand(c, input);
        else if (node->kind == NODE_STEP && i == 0 && node_step_traits(node)->prefers_stored_key)
            consider_key(c, input);
        else if (node->kind == NODE_STEP && node_step_traits(node)->prefers_stored_inputs)
            consider_whole_input(c, input);
        else if (!node_is_step(node) && node->count > input->count)
            consider_repeated(c, input);
    }
}

static void summarize(struct node_chooser *c, const struct node *node)
{
    struct expression_summary sum = {.size = 1, .earliest = stage_index(c->p->stage, node)};
    if (node->kind == NODE_MAP)
        sum.cost = op_cost(node->op);
    else if (node->kind == NODE_GATHER || node->kind == NODE_CHECK)
        sum.cost = CHEAP_OPERAND + 1;
    for (int i = 0; i < node->n_inputs && node->count > 0; i++) {
        const struct expression_summary *part = summary_of(c, node->inputs[i]);
        sum.cost = MIN(sum.cost + part->cost, HUGE_COST);
        sum.size += part->size;
        sum.earliest = MIN(sum.earliest, part->earliest);
        sum.arrays |= part->arrays;
        sum.follows_step |= part->follows_step && node->count <= node->inputs[i]->count;
    }
    sum.size = MIN(sum.size, stage_index(c->p->stage, node) - sum.earliest + 1);
    *summary_of(c, node) = sum;
}

static void choose_forwards(struct node_chooser *c, struct node *node)
{
    bool leaf = stage_is_leaf(c->p->stage, node);
    if (!leaf)
        consider_inputs(c, node);
    if (planner_has(c->p, node, STAGE_ROOT | STAGE_RESIDENT) || node_is_step(node) ||
        node->kind == NODE_DATA || plan_of(c->p, node)->is_stored) {
        store_node(c, node);
        return;
    }
    summarize(c, node);
    const struct expression_summary *summary = summary_of(c, node);
    if (node->kind != NODE_VIEW && (summary->size > MAX_SIZE || count_arrays(summary) > MAX_ARRAYS))
        store_node(c, node);
}

/* Stores an expensive node that several stored nodes use, or that is used through several views. */
static void choose_backwards(struct node_chooser *c, const struct node *node)
{
    struct expression_summary *summary = summary_of(c, node);
    bool shared = summary->user == MANY_USERS;
    if (shared && node->kind != NODE_VIEW &&
        (summary->cost > WORTH_STORING || count_arrays(summary) > WORTH_STORING_ARRAYS))
        plan_of(c->p, node)->is_stored = true;
    bool stands_alone = plan_of(c->p, node)->is_stored || (node->kind == NODE_VIEW && !shared);
    int user = stands_alone ? stage_index(c->p->stage, node) + 1 : summary->user;
    for (int i = 0; i < node->n_inputs; i++) {
        struct expression_summary *input = summary_of(c, node->inputs[i]);
        input->user = input->user == 0 || input->user == user ? user : MANY_USERS;
    }
}

/* A convolution's weights and input are stored. That is settled first, so that the unfolded input
 * is a short expression, and stays fused. */
static void store_convolved(struct planner *p, const struct node *node)
{
    for (int i = 1; i < node->n_inputs; i++) {
        const struct node *input = beneath_views(p, node->inputs[i]);
        plan_of(p, input)->is_stored = !stage_is_leaf(p->stage, input);
    }
}

void choose_stored_nodes(struct planner *p)
{
    const struct stage *stage = p->stage;
    struct node_chooser c = {p, GRAPH_NEW(p->g, struct expression_summary, stage->nodes.count)};
    for (int i = 0; i < stage->nodes.count; i++)
        if (stage->nodes.items[i]->kind == NODE_CONVOLVE &&
            !stage_is_leaf(stage, stage->nodes.items[i]))
            store_convolved(p, stage->nodes.items[i]);
    for (int i = 0; i < stage->nodes.count; i++) {
        graph_share_time(p->g);
        choose_forwards(&c, stage->nodes.items[i]);
    }
    for (int i = stage->nodes.count - 1; i >= 0; i--) {
        graph_spend(p->g, 1);
        if (!stage_is_leaf(stage, stage->nodes.items[i]))
            choose_backwards(&c, stage->nodes.items[i]);
    }
}
