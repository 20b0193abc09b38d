/* A reduction by code is STEP_AGGREGATE. The planner puts all those of one set of codes into one
 * step, so each column is read once however many aggregates use it. */
#include "relational/group_codes.h"

#include "ir/dry_run.h"
#include "ir/walk.h"
#include "ops/scalar.h"

static const struct key_codes *codes_of(const struct grouping *grouping)
{
    return &CONTAINER_OF(grouping, const struct group_codes, grouping)->codes;
}

/* What stands for a value that is left out. A false predicate is a zero that needs no scalar, so
 * the sums behind sum(x) and mean(x) are one node. */
static struct node *identity(struct graph *g, enum reduce_op op, enum type type,
                             struct node *predicate)
{
    if (op == REDUCE_SUM)
        return node_cast(g, predicate, type);
    if (op == REDUCE_PROD)
        return node_integer(g, type, 1);
    return node_scalar(g, type, op == REDUCE_MIN ? scalar_highest(type) : scalar_lowest(type));
}

static struct node *reduce_codes(struct graph *g, const struct grouping *grouping,
                                 enum reduce_op op, struct node *values, struct node *predicate)
{
    enum type type = values->type;
    if (predicate)
        values = node_select(g, predicate, values, identity(g, op, type, predicate));
    if (type_size(type) < 4)
        values = node_cast(g, values, type_is_float(type) ? TYPE_F32 : TYPE_I32);
    return node_cast(g, key_codes_reduce(g, codes_of(grouping), op, values), type);
}

static struct node *spread_codes(struct graph *g, const struct grouping *grouping,
                                 struct node *results)
{
    return code_look_up(g, results, codes_of(grouping)->rows);
}

static struct node *count_codes(struct graph *g, const struct grouping *grouping, struct node *live)
{
    return node_cast(g, key_codes_sizes(g, codes_of(grouping), live), TYPE_I64);
}

struct group_codes group_codes_of(struct key_codes codes)
{
    struct grouping grouping = {.reduce = reduce_codes,
                                .spread = spread_codes,
                                .count = count_codes,
                                .shape = {1, {codes.count}},
                                .group_size = SIZE_VARIES,
                                .sums_in_f64 = true};
    return (struct group_codes){grouping, codes};
}

static bool is_before_outputs(const struct node *node, int input, const void *context)
{
    (void)input;
    (void)context;
    return node->kind != NODE_OUTPUT && !node->memory.buffer;
}

/* The reductions of the groups' rows that `by_code` are made from. The work that follows those is
 * left out, so that it can fuse with the gather of the codes that are in use. */
static struct node_list reductions_behind(struct graph *g, const struct key_codes *codes,
                                          struct node_list by_code)
{
    struct node_walk all = node_walk(g, by_code.items, by_code.count, is_before_outputs, NULL);
    struct node_list reductions = {0};
    for (int i = 0; i < all.count; i++) {
        const struct node *step =
            all.items[i]->kind == NODE_OUTPUT ? all.items[i]->inputs[0] : NULL;
        if (step && step->step.spec->kind == STEP_AGGREGATE &&
            (step->inputs[0] == codes->rows || step->inputs[0] == codes->sorted.codes))
            VECTOR_PUSH(g, reductions, all.items[i]);
    }
    return reductions;
}

/* A reduction that shows which codes have rows. An f64 sum is -0.0 only for those that have none,
 * so where there is one the rows need not be counted. */
static struct node *find_occupancy(struct graph *g, const struct key_codes *codes,
                                   struct node_list reductions)
{
    for (int i = 0; i < reductions.count; i++) {
        struct node *reduction = reductions.items[i];
        if (reduction->type == TYPE_F64 &&
            reduction->inputs[0]->step.spec->params.aggregate.ops[0] == REDUCE_SUM)
            return reduction;
    }
    return key_codes_sizes(g, codes, NULL);
}

static struct node *has_rows(struct graph *g, struct node *occupancy)
{
    if (occupancy->type != TYPE_F64)
        return node_cast(g, occupancy, TYPE_BOOL);
    return node_binary_int(g, OP_NE, node_map(g, OP_BITCAST, TYPE_I64, &occupancy), INT64_MIN);
}

/* How many codes are in use. It is negative if the guess failed, so one read tells both. */
static struct node *count_used(struct graph *g, const struct group_codes *groups)
{
    int64_t count = groups->codes.count;
    struct node *marks = node_cast(g, groups->is_used, TYPE_I64);
    if (groups->codes.guessed) {
        struct node *is_last = node_binary_int(g, OP_EQ, node_iota(g, &marks->shape), count - 1);
        marks = node_select(g, is_last, node_binary_int(g, OP_MUL, marks, -count), marks);
    }
    return node_reduce(g, REDUCE_SUM, marks, NULL, 1);
}

static int64_t estimate_used(const struct key_codes *codes)
{
    return MIN(codes->count - codes->guessed, estimate_part(codes->rows->count));
}

/* The codes 0 to count - 1. Adding 0 makes a node that no arange shares, since group_rows marks it.
 */
static struct node *first_codes(struct graph *g, const struct key_codes *codes, int64_t count)
{
    struct node *numbers = node_binary_int(g, OP_ADD, node_iota(g, &(struct shape){1, {count}}), 0);
    return node_pin(g, numbers, codes->rows->device);
}

bool group_codes_count(struct graph *g, struct group_codes *groups, struct node_list by_code)
{
    struct node_list wanted = reductions_behind(g, &groups->codes, by_code);
    struct node *occupancy = find_occupancy(g, &groups->codes, wanted);
    groups->is_used = has_rows(g, occupancy);
    union scalar n_used = {.i = groups->codes.count};
    struct node *count = groups->codes.sorted.rows ? NULL : count_used(g, groups);
    if (count) {
        VECTOR_PUSH(g, wanted, occupancy);
        VECTOR_PUSH(g, wanted, count);
    }
    graph_realize(g, wanted.items, wanted.count);
    if (count)
        n_used.i = graph_read_size(g, count, estimate_used(&groups->codes));
    if (n_used.i < 0)
        return false;
    if (n_used.i == groups->codes.count - groups->codes.guessed)
        groups->used = first_codes(g, &groups->codes, n_used.i);
    else
        groups->used = node_compact(g, groups->is_used, node_iota(g, &occupancy->shape), n_used.i);
    return true;
}

struct group_codes group_codes_find(struct graph *g, struct key_request request)
{
    for (request.may_guess = true;; request.may_guess = false) {
        struct group_codes groups = group_codes_of(key_codes_find(g, &request));
        if (group_codes_count(g, &groups, (struct node_list){0}))
            return groups;
    }
}

void group_codes_keys(struct graph *g, const struct group_codes *groups, struct tensor *keys)
{
    key_decoder_apply(g, groups->codes.decoder, groups->used, keys);
}
