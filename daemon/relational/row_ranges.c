/* A range is cut into aligned blocks. Its two ends are at most two blocks of each size up to 32
 * rows, from a pyramid. What lies between is whole blocks of 64, and comes as one suffix and one
 * prefix from a disjoint sparse table. So it takes at most 14 joins, and building both structures
 * takes a few for each row. Integer sums are exact, and are differences of a running sum instead.
 */
#include "relational/row_ranges.h"

#include "ops/scalar.h"

enum {
    PYRAMID_LEVELS = 6,
    MAX_TABLE_LEVELS = 64,
    F64_FRACTION_BITS = 52,
    F64_EXPONENT_BIAS = 1023,
};

struct range_reducer {
    struct graph *g;
    const struct summarizer *summarizer;
    struct device *device;
    struct node_list stored; /* the levels, each of which is read from memory by the next */
};

/* For each level and each block: the summary from the start of its aligned run of 2^level blocks to
 * itself, and from itself to the run's end. */
struct sparse_table {
    int n_levels;
    int64_t n_blocks;
    struct summary prefixes, suffixes;
};

static struct summary join(const struct range_reducer *r, struct summary a, struct summary b)
{
    return r->summarizer->join(r->g, r->summarizer, a, b);
}

/* `from` at `places` where `wanted` holds, and the empty summary elsewhere. */
static struct summary fetch(const struct range_reducer *r, struct summary from, struct node *places,
                            struct node *wanted)
{
    struct graph *g = r->g;
    places = node_binary(g, OP_MUL, places, node_cast(g, wanted, TYPE_I64));
    for (int i = 0; i < r->summarizer->n_parts; i++)
        from.parts[i] = node_select(g, wanted, node_gather(g, from.parts[i], places),
                                    r->summarizer->empty.parts[i]);
    return from;
}

static struct summary store(struct range_reducer *r, struct summary level)
{
    for (int i = 0; i < r->summarizer->n_parts; i++) {
        level.parts[i] = node_pin(r->g, level.parts[i], r->device);
        VECTOR_PUSH(r->g, r->stored, level.parts[i]);
    }
    return level;
}

static struct summary join_neighbours(struct range_reducer *r, struct summary level,
                                      int64_t n_pairs)
{
    struct summary halves[2] = {0};
    for (int half = 0; half < 2; half++)
        for (int i = 0; i < r->summarizer->n_parts; i++)
            halves[half].parts[i] = node_slice(r->g, level.parts[i], 0, half, n_pairs, 2);
    return store(r, join(r, halves[0], halves[1]));
}

static struct summary stack_levels(struct range_reducer *r, const struct summary *levels, int count)
{
    struct summary all = {0};
    for (int i = 0; i < r->summarizer->n_parts; i++) {
        struct node *parts[MAX_TABLE_LEVELS];
        for (int level = 0; level < count; level++)
            parts[level] = levels[level].parts[i];
        all.parts[i] = node_concatenate(r->g, parts, count, 0);
    }
    return all;
}

static struct sparse_table build_table(struct range_reducer *r, struct summary blocks,
                                       int64_t longest)
{
    struct graph *g = r->g;
    struct sparse_table table = {bit_length(longest - 1) + 1, blocks.parts[0]->count};
    struct summary *prefixes = GRAPH_NEW(g, struct summary, table.n_levels);
    struct summary *suffixes = GRAPH_NEW(g, struct summary, table.n_levels);
    struct node *block = node_iota(g, &blocks.parts[0]->shape);
    prefixes[0] = suffixes[0] = blocks;
    for (int level = 1; level < table.n_levels; level++) {
        int64_t half = INT64_C(1) << (level - 1);
        struct node *start = node_binary_int(g, OP_AND, block, -half);
        struct node *is_second = node_cast(g, node_binary_int(g, OP_AND, block, half), TYPE_BOOL);
        struct node *next = node_binary_int(g, OP_ADD, start, half);
        struct node *has_next = node_both(g, node_unary(g, OP_NOT, is_second),
                                          node_binary_int(g, OP_LT, next, table.n_blocks));
        struct summary prefix = prefixes[level - 1], suffix = suffixes[level - 1];
        prefixes[level] = store(
            r, join(r, fetch(r, prefix, node_binary_int(g, OP_SUB, start, 1), is_second), prefix));
        suffixes[level] = store(r, join(r, suffix, fetch(r, suffix, next, has_next)));
    }
    table.prefixes = stack_levels(r, prefixes, table.n_levels);
    table.suffixes = stack_levels(r, suffixes, table.n_levels);
    return table;
}

/* The place of the highest bit of i64 values below 2^53, and 0 for 0. */
static struct node *highest_bit(struct graph *g, struct node *values)
{
    struct node *real = node_cast(g, node_binary_int(g, OP_OR, values, 1), TYPE_F64);
    struct node *bits = node_map(g, OP_BITCAST, TYPE_I64, &real);
    return node_binary_int(g, OP_SUB, node_binary_int(g, OP_SHR, bits, F64_FRACTION_BITS),
                           F64_EXPONENT_BIAS);
}

/* At the level where its first and last blocks part, a range is a suffix and a prefix. It is no
 * longer than a run of the top level, so that level serves for any higher one. */
static struct summary query_table(const struct range_reducer *r, const struct sparse_table *table,
                                  struct node *first, struct node *end)
{
    struct graph *g = r->g;
    struct node *last = node_binary_int(g, OP_SUB, end, 1);
    struct node *level = highest_bit(g, node_binary(g, OP_XOR, first, last));
    level = node_binary_int(g, OP_MIN, level, table->n_levels - 1);
    struct node *row = node_binary_int(g, OP_MUL, level, table->n_blocks);
    return join(r,
                fetch(r, table->suffixes, node_binary(g, OP_ADD, row, first),
                      node_binary(g, OP_LT, first, end)),
                fetch(r, table->prefixes, node_binary(g, OP_ADD, row, last),
                      node_binary(g, OP_LT, first, last)));
}

struct summary row_ranges_summarize(struct graph *g, struct row_ranges ranges,
                                    const struct summarizer *summarizer, struct summary rows)
{
    struct range_reducer r = {g, summarizer, ranges.starts->device};
    int n_sizes = bit_length(ranges.longest);
    struct summary pyramid[PYRAMID_LEVELS + 1] = {rows}, total = summarizer->empty;
    for (int level = 1; level < MIN(n_sizes, PYRAMID_LEVELS + 1); level++)
        pyramid[level] = join_neighbours(&r, pyramid[level - 1], rows.parts[0]->count >> level);
    struct sparse_table table = {0};
    if (n_sizes > PYRAMID_LEVELS)
        table = build_table(&r, pyramid[PYRAMID_LEVELS], ranges.longest >> PYRAMID_LEVELS);
    graph_realize(g, r.stored.items, r.stored.count);

    struct node *first = ranges.starts, *end = ranges.ends, *one = node_integer(g, TYPE_I64, 1);
    for (int level = 0; level < MIN(n_sizes, PYRAMID_LEVELS); level++) {
        struct node *has_rows = node_binary(g, OP_LT, first, end);
        struct node *bounds[] = {first, end}, *places[] = {first, node_binary(g, OP_SUB, end, one)};
        for (int side = 0; side < 2; side++) {
            struct node *is_odd =
                node_cast(g, node_binary(g, OP_AND, bounds[side], one), TYPE_BOOL);
            total = join(&r, total,
                         fetch(&r, pyramid[level], places[side], node_both(g, has_rows, is_odd)));
        }
        first = node_binary(g, OP_SHR, node_binary(g, OP_ADD, first, one), one);
        end = node_binary(g, OP_SHR, end, one);
    }
    if (table.n_levels > 0)
        total = join(&r, total, query_table(&r, &table, first, end));
    for (int i = 0; i < summarizer->n_parts; i++)
        total.parts[i] = node_broadcast(g, total.parts[i], &ranges.starts->shape);
    return total;
}

struct node *sum_before(struct graph *g, struct node *running, struct node *places)
{
    struct node *last = node_binary_int(g, OP_MAX, node_binary_int(g, OP_SUB, places, 1), 0);
    return node_select(g, node_cast(g, places, TYPE_BOOL), node_gather(g, running, last),
                       node_integer(g, running->type, 0));
}

struct operator_summarizer {
    struct summarizer summarizer;
    enum op op;
};

static struct summary join_by_operator(struct graph *g, const struct summarizer *summarizer,
                                       struct summary a, struct summary b)
{
    enum op op = CONTAINER_OF(summarizer, const struct operator_summarizer, summarizer)->op;
    return (struct summary){{node_binary(g, op, a.parts[0], b.parts[0])}};
}

struct node *row_ranges_reduce(struct graph *g, struct row_ranges ranges, enum reduce_op op,
                               struct node *values, struct node *predicate)
{
    static const enum op operators[] = {[REDUCE_SUM] = OP_ADD,
                                        [REDUCE_PROD] = OP_MUL,
                                        [REDUCE_MIN] = OP_MIN,
                                        [REDUCE_MAX] = OP_MAX};
    enum type type = values->type;
    struct node *empty = op == REDUCE_MIN   ? node_scalar(g, type, scalar_highest(type))
                         : op == REDUCE_MAX ? node_scalar(g, type, scalar_lowest(type))
                                            : node_integer(g, type, op == REDUCE_PROD);
    if (predicate)
        values = node_select(g, predicate, values, empty);
    if (op == REDUCE_SUM && !type_is_float(type)) {
        struct node *running = node_scan(g, values, 0);
        return node_binary(g, OP_SUB, sum_before(g, running, ranges.ends),
                           sum_before(g, running, ranges.starts));
    }
    const struct operator_summarizer by = {{1, {{empty}}, join_by_operator}, operators[op]};
    return row_ranges_summarize(g, ranges, &by.summarizer, (struct summary){{values}}).parts[0];
}
