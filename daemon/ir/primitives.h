/* The primitives from which every operation is composed. Each gives a node (node.h).
 *
 * Asking twice for the same operation on the same inputs gives the same node. Scalars are the
 * exception, so that a plan does not depend on which of its numbers happen to be equal.
 *
 * Constructors assert what their comments require: check a user's input before calling them.
 * They do fail cleanly on a shape that is too large and on inputs from different devices. */
#pragma once

#include "ir/node.h"

/* Sources. */
struct node *node_memory(struct graph *g, enum type type, const struct shape *shape,
                         const struct view *view);
/* Host elements in the graph's memory, sent to the device that needs them. */
struct node *node_data(struct graph *g, enum type type, const struct shape *shape,
                       const void *elements);
/* Has no axes, and is a kernel argument. `value` is wrapped or rounded to `type`. */
struct node *node_scalar(struct graph *g, enum type type, union scalar value);
union scalar scalar_narrow(enum type type, union scalar value);
/* The same for a number that may be free. */
struct node *node_free_scalar(struct graph *g, enum type type, struct free_operand number);
/* The same from a C number; node_integer makes floats too. */
struct node *node_integer(struct graph *g, enum type type, int64_t value);
struct node *node_real(struct graph *g, enum type type, double value);
/* Each element's row-major position, as i64. */
struct node *node_iota(struct graph *g, const struct shape *shape);
/* Each element's index along `axis`, as i64. */
struct node *node_coordinate(struct graph *g, const struct shape *shape, int axis);
/* Unwritten memory, for node_place or node_scatter to write before any of it is read. */
struct node *node_blank(struct graph *g, enum type type, const struct shape *shape);

/* Element-wise. Operands have the types that op.h asks for and are broadcast together, which
 * fails cleanly if they cannot be. */
struct node *node_map(struct graph *g, enum op op, enum type type, struct node *const *operands);
/* These work out the result's type. */
struct node *node_unary(struct graph *g, enum op op, struct node *a);
struct node *node_binary(struct graph *g, enum op op, struct node *a, struct node *b);
/* As node_binary, with node_integer(a->type, b). */
struct node *node_binary_int(struct graph *g, enum op op, struct node *a, int64_t b);
struct node *node_select(struct graph *g, struct node *condition, struct node *a, struct node *b);
struct node *node_cast(struct graph *g, struct node *a, enum type type);
/* The conjunction of two masks, where NULL stands for all true. */
struct node *node_both(struct graph *g, struct node *a, struct node *b);
/* `value`; but using an element where the bool `bad` holds fails the request with
 * "MESSAGE at position 3" for the first one; advice after a last `;` follows the position.
 * `message` must last as long as the node. */
struct node *node_check(struct graph *g, struct node *value, struct node *bad, enum status status,
                        const char *message);
/* `node` with the checks in its element-wise expression silenced wherever the bool `mask`, which
 * broadcasts to its shape, is false. */
struct node *node_guard(struct graph *g, struct node *node, struct node *mask);

/* Views, which copy nothing. `layout` counts the input's elements in row-major order and stays
 * within them; it may repeat them. */
struct node *node_view(struct graph *g, struct node *input, const struct shape *shape,
                       const struct layout *layout);
/* To a shape with as many elements. */
struct node *node_reshape(struct graph *g, struct node *input, const struct shape *shape);
/* By NumPy's rule; fails cleanly if it cannot. */
struct node *node_broadcast(struct graph *g, struct node *input, const struct shape *shape);
/* Axis k of the result is axis order[k] of the input. */
struct node *node_permute(struct graph *g, struct node *input, const int *order);
/* With its last two axes swapped. */
struct node *node_transpose(struct graph *g, struct node *input);
/* `count` indices along `axis`, from `start` and `step` apart. */
struct node *node_slice(struct graph *g, struct node *input, int axis, int64_t start, int64_t count,
                        int64_t step);
/* The same values, as a view that later views never bypass. `label` is not 0, and only nodes with
 * the same one are shared. */
struct node *node_label(struct graph *g, struct node *input, int64_t label);
/* The shape that two broadcast to; fails cleanly if there is none. */
struct shape shape_broadcast(struct graph *g, const struct shape *a, const struct shape *b);

/* The elements of `source` at the row-major i64 `positions`, in the shape of those. Every position
 * is in range, whatever the data: under a null, and after a failed check too. */
struct node *node_gather(struct graph *g, struct node *source, struct node *positions);
/* The same values; as a result, they get contiguous memory of their own. */
struct node *node_copy(struct graph *g, struct node *input);
/* `input`, or a copy if it is in memory with gaps or out of order. */
struct node *node_contiguous(struct graph *g, struct node *input);
/* Ties a node that has no device to `device`; with a NULL `device`, does nothing. */
struct node *node_pin(struct graph *g, struct node *input, struct device *device);
/* A copy on `device`. */
struct node *node_transfer(struct graph *g, struct node *input, struct device *device);

/* Reduces the axes whose bits are set in `axes`, which keep a size of 1. Elements where the bool
 * `predicate` (NULL, or broadcast to the input) is false are left out. Types: see enum reduce_op.
 */
struct node *node_reduce(struct graph *g, enum reduce_op op, struct node *input,
                         struct node *predicate, unsigned axes);
/* The running sum along `axis`, in a type that REDUCE_SUM takes. */
struct node *node_scan(struct graph *g, struct node *input, int axis);
/* [batches..., m, k] by [batches..., k, n], with equal batches and one numeric type. */
struct node *node_matmul(struct graph *g, struct node *a, struct node *b, enum precision precision);

/* `base`, with `value` written over the distinct elements that `layout` picks for the value's
 * shape. In place when nothing else can see `base`. */
struct node *node_place(struct graph *g, struct node *base, struct node *value,
                        const struct layout *layout);
/* A contiguous resident array, as a base that is written in place whoever else can see it. */
struct node *node_overwritable(struct graph *g, struct node *resident);
/* Parts of one type, with equal shapes but for `axis`. Along axis 0 it appends to a resident first
 * part without copying it where its buffer has room, and otherwise leaves room for next time. */
struct node *node_concatenate(struct graph *g, struct node *const *parts, int count, int axis);

/* Copies `spec`, and gives the step's `n_outputs` output nodes. */
struct node **node_step(struct graph *g, const struct step_spec *spec);
/* The `count` elements of `value` where the bool `mask`, of the same shape, is true, on one axis.
 * `count` must be exact. Those of one mask share a step. */
struct node *node_compact(struct graph *g, struct node *mask, struct node *value, int64_t count);
/* `base` with `values` combined into it at `positions` (broadcast together), as STEP_SCATTER. */
struct node *node_scatter(struct graph *g, enum reduce_op op, struct node *base,
                          struct node *positions, struct node *values);

/* `count` elements, at least 1: the reduction of the `values` at each of the i64 `positions`, as
 * STEP_AGGREGATE. Those of one `positions` share a step. Some devices take several steps, as
 * narrow_atomics.h says, and the result is then no NODE_OUTPUT. */
struct node *node_aggregate(struct graph *g, enum reduce_op op, struct node *positions,
                            struct node *values, int64_t count);

struct sort_request {
    bool descending;
    int key_bits; /* how many low bits can differ between two keys */
    bool gives_keys, gives_tags;
};

/* The outputs of STEP_SORT along the last axis of `keys`, which is not empty. `tags` may be NULL.
 */
struct node **node_sort(struct graph *g, struct node *keys, struct node *tags,
                        struct sort_request request);
/* The space of a step that orders `shape` along its last axis. */
struct shape shape_as_rows(const struct shape *shape);

/* The outputs of STEP_HASH_INSERT. A table with a slot for each of its `keys` is never full. */
struct hash_table {
    struct node *keys, *slots, *is_full;
};

struct hash_table node_hash_insert(struct graph *g, struct node *keys, int64_t capacity);
/* The slot of each of `keys` among a table's, as STEP_HASH_FIND. */
struct node *node_hash_find(struct graph *g, struct node *table, struct node *keys);
