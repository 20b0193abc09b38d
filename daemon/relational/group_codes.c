/* Folding by code is STEP_AGGREGATE. The planner puts all the folds of one set of codes into one
 * step, so each column is read once however many aggregates use it. */
#include "relational/group_codes.h"

#include "ir/walk.h"
#include "ops/scalar.h"
#include "relational/order.h"
#include "tensor/move.h"

static const struct key_codes *codes_of(const struct grouping *grouping)
{
    return &CONTAINER_OF(grouping, const struct groups, grouping)->codes;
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

static struct node *fold_codes(struct graph *g, const struct grouping *grouping, enum reduce_op op,
                               struct node *values, struct node *predicate)
{
    enum type type = values->type;
    if (predicate)
        values = node_select(g, predicate, values, identity(g, op, type, predicate));
    if (type_size(type) < 4)
        values = node_cast(g, values, type_is_float(type) ? TYPE_F32 : TYPE_I32);
    return node_cast(g, key_codes_fold(g, codes_of(grouping), op, values), type);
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

struct groups groups_of_codes(struct key_codes codes)
{
    struct grouping grouping = {.fold = fold_codes,
                                .spread = spread_codes,
                                .count = count_codes,
                                .shape = {1, {codes.count}},
                                .group_size = SIZE_VARIES,
                                .sums_in_f64 = true};
    return (struct groups){grouping, codes};
}

struct groups groups_begin(struct graph *g, const struct key_request *request)
{
    return groups_of_codes(key_codes_find(g, request));
}

static bool is_before_outputs(const struct node *node, int input, const void *context)
{
    (void)input;
    (void)context;
    return node->kind != NODE_OUTPUT && !node->memory.buffer;
}

/* The folds of the groups' rows that `by_code` are made from. What follows those is left to fuse
 * with picking the groups. */
static struct node_list folds_behind(struct graph *g, const struct key_codes *codes,
                                     struct node_list by_code)
{
    struct node_walk all = node_walk(g, by_code.items, by_code.count, is_before_outputs, NULL);
    struct node_list folds = {0};
    for (int i = 0; i < all.count; i++) {
        const struct node *step =
            all.items[i]->kind == NODE_OUTPUT ? all.items[i]->inputs[0] : NULL;
        if (step && step->step.spec->kind == STEP_AGGREGATE &&
            (step->inputs[0] == codes->rows || step->inputs[0] == codes->sorted.codes))
            VECTOR_PUSH(g, folds, all.items[i]);
    }
    return folds;
}

/* A fold that shows which codes have rows. An f64 sum is -0.0 only for those that have none, so
 * where there is one the rows need not be counted. */
static struct node *find_witness(struct graph *g, const struct key_codes *codes,
                                 struct node_list folds)
{
    for (int i = 0; i < folds.count; i++) {
        struct node *fold = folds.items[i];
        if (fold->type == TYPE_F64 &&
            fold->inputs[0]->step.spec->params.aggregate.ops[0] == REDUCE_SUM)
            return fold;
    }
    return key_codes_sizes(g, codes, NULL);
}

static struct node *has_rows(struct graph *g, struct node *witness)
{
    if (witness->type != TYPE_F64)
        return node_cast(g, witness, TYPE_BOOL);
    return node_binary_int(g, OP_NE, node_map(g, OP_BITCAST, TYPE_I64, &witness), INT64_MIN);
}

/* How many codes are in use, in one number to read: it is negative if the guess failed. */
static struct node *tally_codes(struct graph *g, const struct groups *groups)
{
    int64_t count = groups->codes.count;
    struct node *marks = node_cast(g, groups->is_used, TYPE_I64);
    if (groups->codes.guessed) {
        struct node *is_last = node_binary_int(g, OP_EQ, node_iota(g, &marks->shape), count - 1);
        marks = node_select(g, is_last, node_binary_int(g, OP_MUL, marks, -count), marks);
    }
    return node_reduce(g, REDUCE_SUM, marks, NULL, 1);
}

/* A node of its own, which no arange shares, since a caller may make it a row source. */
static struct node *first_codes(struct graph *g, const struct key_codes *codes, int64_t count)
{
    struct node *numbers = node_binary_int(g, OP_ADD, node_iota(g, &(struct shape){1, {count}}), 0);
    return node_pin(g, numbers, codes->rows->device);
}

bool groups_count(struct graph *g, struct groups *groups, struct node_list by_code)
{
    struct node_list wanted = folds_behind(g, &groups->codes, by_code);
    struct node *witness = find_witness(g, &groups->codes, wanted);
    groups->is_used = has_rows(g, witness);
    union scalar n_used = {.i = groups->codes.count};
    struct node *tally = groups->codes.sorted.rows ? NULL : tally_codes(g, groups);
    if (tally) {
        VECTOR_PUSH(g, wanted, witness);
        VECTOR_PUSH(g, wanted, tally);
    }
    graph_realize(g, wanted.items, wanted.count);
    if (tally)
        graph_read(g, &tally, 1, &n_used);
    if (n_used.i < 0)
        return false;
    if (n_used.i == groups->codes.count - groups->codes.guessed)
        groups->used = first_codes(g, &groups->codes, n_used.i);
    else
        groups->used = node_compact(g, groups->is_used, node_iota(g, &witness->shape), n_used.i);
    return true;
}

struct groups groups_find(struct graph *g, struct key_request request)
{
    for (request.may_guess = true;; request.may_guess = false) {
        struct groups groups = groups_begin(g, &request);
        if (groups_count(g, &groups, (struct node_list){0}))
            return groups;
    }
}

struct tensor groups_pick(struct graph *g, const struct groups *groups, struct tensor by_code)
{
    return TENSOR_MOVE(g, by_code, node_gather, groups->used);
}

void groups_keys(struct graph *g, const struct groups *groups, struct tensor *keys)
{
    origin_decode(g, groups->codes.origin, groups->used, keys);
}

struct tensor groups_spread(struct graph *g, const struct groups *groups, struct tensor by_group)
{
    struct node *counted = node_scan(g, node_cast(g, groups->is_used, TYPE_I64), 0);
    struct node *group_of_row = code_look_up(g, counted, groups->codes.rows);
    return TENSOR_MOVE(g, by_group, code_look_up, node_binary_int(g, OP_SUB, group_of_row, 1));
}

/* Whether a row is in a group and has a value. */
static struct node *takes_part(struct graph *g, const struct groups *groups, struct tensor x)
{
    return node_both(g, node_binary_int(g, OP_NE, groups->codes.rows, -1), x.valid);
}

struct tensor groups_count_distinct(struct graph *g, const struct groups *groups, struct tensor x)
{
    struct tensor pair[] = {tensor_of(groups->codes.rows), tensor_with_valid(x, NULL)};
    struct groups pairs =
        groups_find(g, (struct key_request){ARRAY_LEN(pair), {pair, takes_part(g, groups, x)}});
    groups_keys(g, &pairs, pair);
    struct key_codes owners = {groups->codes.count, tensor_data(pair[0])};
    return tensor_of(node_cast(g, key_codes_sizes(g, &owners, NULL), TYPE_I64));
}

/* The values in order within each code, with the rows that take no part last. */
static struct node *sort_by_code(struct graph *g, const struct groups *groups, struct tensor x)
{
    int64_t count = groups->codes.count;
    struct node *codes = node_select(g, takes_part(g, groups, x), groups->codes.rows,
                                     node_integer(g, TYPE_I64, count));
    enum type narrow = count <= UINT8_MAX ? TYPE_U8 : row_number_type(count);
    const struct tensor keys[] = {tensor_of(node_cast(g, codes, narrow)),
                                  tensor_of(tensor_data(x))};
    return node_gather(g, tensor_data(x), order_argsort(g, keys, NULL, ARRAY_LEN(keys)));
}

struct tensor groups_quantile(struct graph *g, const struct groups *groups, struct tensor x,
                              struct node *fraction, enum quantile_method method)
{
    struct node *counts = count_codes(g, &groups->grouping, x.valid);
    struct node *starts = node_binary(g, OP_SUB, node_scan(g, counts, 0), counts);
    starts = node_binary_int(g, OP_MIN, starts, MAX(tensor_size(x) - 1, 0));
    struct node *values =
        quantile_of_runs(g, sort_by_code(g, groups, x), starts, counts, fraction, method);
    struct tensor result =
        tensor_of(type_is_float(x.dtype.id) ? node_cast(g, values, x.dtype.id) : values);
    if (x.valid)
        result.valid = node_cast(g, counts, TYPE_BOOL);
    return result;
}
