/* Folding by code is STEP_AGGREGATE. The planner puts all the folds of one set of codes into one
 * step, so each column is read once however many aggregates use it. */
#include "graph/functions/groups.h"

#include "graph/functions/move.h"
#include "graph/functions/order.h"
#include "ops/scalar.h"

static const struct key_codes *codes_of(const struct folder *folder)
{
    return &CONTAINER_OF(folder, const struct groups, folder)->codes;
}

/* What stands for a value that is left out. A false predicate is a zero that needs no scalar, so
 * the sums behind sum(x) and mean(x) are one node. */
static struct node *identity(struct graph *g, enum fold fold, enum type type,
                             struct node *predicate)
{
    if (fold == FOLD_SUM)
        return node_cast(g, predicate, type);
    if (fold == FOLD_PROD)
        return node_integer(g, type, 1);
    return node_scalar(g, type, fold == FOLD_MIN ? scalar_highest(type) : scalar_lowest(type));
}

static struct node *fold_codes(struct graph *g, const struct folder *folder, enum fold fold,
                               struct node *values, struct node *predicate)
{
    enum type type = values->type;
    if (predicate)
        values = node_select(g, predicate, values, identity(g, fold, type, predicate));
    if (type_size(type) < 4)
        values = node_cast(g, values, type_is_float(type) ? TYPE_F32 : TYPE_I32);
    const struct key_codes *codes = codes_of(folder);
    return node_cast(g, node_aggregate(g, fold, codes->rows, values, codes->count), type);
}

static struct node *spread_codes(struct graph *g, const struct folder *folder, struct node *results)
{
    return code_look_up(g, results, codes_of(folder)->rows);
}

static struct node *count_codes(struct graph *g, const struct folder *folder, struct node *live)
{
    return node_cast(g, key_codes_sizes(g, codes_of(folder), live), TYPE_I64);
}

struct groups groups_of_codes(struct graph *g, struct key_codes codes)
{
    struct folder folder = {.fold = fold_codes,
                            .spread = spread_codes,
                            .count = count_codes,
                            .shape = {1, {codes.count}},
                            .group_size = SIZE_VARIES,
                            .sums_in_f64 = true};
    return (struct groups){folder, codes, key_codes_first_rows(g, &codes)};
}

struct groups groups_begin(struct graph *g, const struct key_request *request)
{
    return groups_of_codes(g, key_codes_find(g, request));
}

bool groups_count(struct graph *g, struct groups *groups, struct node_list by_code)
{
    struct node *is_used = row_exists(g, groups->first_rows);
    struct node *facts[] = {node_reduce(g, FOLD_SUM, node_cast(g, is_used, TYPE_I64), NULL, 1),
                            node_slice(g, groups->first_rows, 0, groups->codes.count - 1, 1, 1)};
    facts[1] = row_exists(g, facts[1]);
    int n_facts = groups->codes.guessed ? 2 : 1;
    for (int i = 0; i < n_facts; i++)
        VECTOR_PUSH(g, by_code, facts[i]);
    graph_realize(g, by_code.items, by_code.count);

    union scalar read[2] = {0};
    graph_read(g, facts, n_facts, read);
    groups->used = node_compact(g, is_used, node_iota(g, &is_used->shape), read[0].i);
    return !read[1].i;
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

struct tensor groups_first(struct graph *g, const struct groups *groups, struct tensor by_row)
{
    struct node *rows = node_cast(g, node_gather(g, groups->first_rows, groups->used), TYPE_I64);
    return TENSOR_MOVE(g, by_row, node_gather, rows);
}

struct tensor groups_spread(struct graph *g, const struct groups *groups, struct tensor by_group)
{
    struct node *counted =
        node_scan(g, node_cast(g, row_exists(g, groups->first_rows), TYPE_I64), 0);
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
    const struct tensor pair[] = {tensor_of(groups->codes.rows), tensor_moved(x, x.data, NULL)};
    struct groups pairs =
        groups_find(g, (struct key_request){ARRAY_LEN(pair), {pair, takes_part(g, groups, x)}});
    struct key_codes owners = {groups->codes.count, groups_first(g, &pairs, pair[0]).data};
    return tensor_of(node_cast(g, key_codes_sizes(g, &owners, NULL), TYPE_I64));
}

/* The values in order within each code, with the rows that take no part last. */
static struct node *sort_by_code(struct graph *g, const struct groups *groups, struct tensor x)
{
    int64_t count = groups->codes.count;
    struct node *codes = node_select(g, takes_part(g, groups, x), groups->codes.rows,
                                     node_integer(g, TYPE_I64, count));
    enum type narrow = count <= UINT8_MAX ? TYPE_U8 : row_number_type(count);
    const struct tensor keys[] = {tensor_of(node_cast(g, codes, narrow)), tensor_of(x.data)};
    return node_gather(g, x.data, order_argsort(g, keys, NULL, ARRAY_LEN(keys)));
}

struct tensor groups_quantile(struct graph *g, const struct groups *groups, struct tensor x,
                              struct node *fraction, enum quantile_method method)
{
    struct node *counts = count_codes(g, &groups->folder, x.valid);
    struct node *starts = node_binary(g, OP_SUB, node_scan(g, counts, 0), counts);
    starts = node_binary_int(g, OP_MIN, starts, MAX(x.data->count - 1, 0));
    struct node *values =
        quantile_of_runs(g, sort_by_code(g, groups, x), starts, counts, fraction, method);
    struct tensor result = tensor_of(type_is_float(x.type) ? node_cast(g, values, x.type) : values);
    if (x.valid)
        result.valid = node_cast(g, counts, TYPE_BOOL);
    return result;
}
