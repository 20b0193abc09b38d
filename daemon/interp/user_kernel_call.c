/* The step gets its inputs, outputs, scalars and local sizes each in the order of the parameters.
 */
#include "interp/user_kernel_call.h"

#include <inttypes.h>
#include <string.h>

#include "ir/dry_run.h"
#include "proto/near_name.h"
#include "tensor/axes.h"
#include "tensor/cast.h"
#include "tensor/convert.h"
#include "tensor/filter.h"
#include "tensor/literal.h"
#include "tensor/texts.h"

enum {
    MAX_GRID_RANK = 3
};

/* In a call's bound arguments, these follow the kernel's own parameters. */
enum {
    OPTION_GRID,
    OPTION_GROUP,
    N_OPTIONS
};

static int find_keyword(struct graph *g, const struct user_kernel *kernel, const char *name)
{
    for (int i = 0; i < kernel->n_params; i++)
        if (strcmp(kernel->params[i].name, name) == 0)
            return i;
    if (strcmp(name, "grid") == 0)
        return kernel->n_params + OPTION_GRID;
    if (strcmp(name, "group") == 0)
        return kernel->n_params + OPTION_GROUP;
    struct near_name near = {name};
    for (int i = 0; i < kernel->n_params; i++)
        near_name_consider(&near, kernel->params[i].name);
    graph_fail(g, E_INVALID, "%s has no parameter \"%s\"%s", kernel->name, name,
               near_name_question(&near).text);
}

static struct object *bind_arguments(struct graph *g, const struct user_kernel *kernel,
                                     struct call_arguments arguments)
{
    struct object *bound = GRAPH_NEW(g, struct object, kernel->n_params + N_OPTIONS);
    int n_positional = 0;
    for (int i = 0; i < arguments.count; i++) {
        const char *name = arguments.names ? arguments.names[i] : NULL;
        if (!name && n_positional == kernel->n_params)
            graph_fail(g, E_INVALID, "too many arguments: %s takes %d", kernel->name,
                       kernel->n_params);
        int at = name ? find_keyword(g, kernel, name) : n_positional++;
        if (bound[at].kind != OBJECT_ABSENT)
            graph_fail(g, E_INVALID, "%s's %s is given twice", kernel->name,
                       name ? name : kernel->params[at].name);
        bound[at] = object_sole(arguments.objects[i]);
    }
    for (int i = 0; i < kernel->n_params; i++)
        if (bound[i].kind == OBJECT_ABSENT)
            graph_fail(g, E_INVALID, "%s takes %d arguments, and \"%s\" is missing", kernel->name,
                       kernel->n_params, kernel->params[i].name);
    return bound;
}

/* In memory, a vector of three takes the room of four. */
static int stored_width(const struct user_param *param)
{
    return param->width == 3 ? 4 : MAX(param->width, 1);
}

/* An array with a mask may still hold no null, and only the device can tell. */
static void refuse_nulls(struct graph *g, struct tensor x, const char *what)
{
    if (!x.valid)
        return;
    struct node *whole = node_reduce(g, REDUCE_MIN, x.valid, NULL, all_axes(x.valid->shape.rank));
    union scalar answer = {.u = true};
    graph_read(g, &whole, 1, &answer);
    if (!answer.i)
        graph_fail(g, E_VALUE, "%s has nulls, which a kernel cannot take; use fill_null", what);
}

/* A kernel may read bools and the codes of texts, but could write ones that mean nothing. */
static void check_element_type(struct graph *g, const struct user_param *param, struct tensor x,
                               const char *what)
{
    if (x.dtype.id == TYPE_DECIMAL)
        graph_fail(g, E_TYPE, "%s is of decimals, which a kernel cannot take%s", what,
                   cast_advice(g, x.dtype, dtype_of(TYPE_F64)));
    if (param->kind == USER_PARAM_RESULT &&
        (x.dtype.id == TYPE_BOOL || x.dtype.id == TYPE_STR || x.dtype.id == TYPE_TIME))
        graph_fail(g, E_TYPE, "%s is a result, which cannot be an array of %s", what,
                   dtype_name(x.dtype).text);
    if (param->type == TYPE_NONE || param->type == tensor_data(x)->type ||
        (x.dtype.id == TYPE_BOOL && type_size(param->type) == 1))
        return;
    graph_fail(g, E_TYPE, "%s must be an array of %s, not %s%s", what, type_name(param->type),
               object_describe(g, object_tensor(x)),
               cast_advice(g, x.dtype, dtype_of(param->type)));
}

static struct tensor pointer_argument(struct graph *g, const struct user_param *param,
                                      struct object arg, const char *what)
{
    if (arg.kind != OBJECT_TENSOR && !object_is_sequence(arg))
        graph_fail(g, E_TYPE, "%s must be an array, not %s", what, object_describe(g, arg));
    struct tensor x = param->type == TYPE_NONE
                          ? object_to_tensor(g, arg, what)
                          : object_to_parameter(g, arg, dtype_of(param->type), what);
    x = tensor_settle(g, x);
    check_element_type(g, param, x, what);
    texts_sort_together(g, &x, 1); /* so that two parts of one column have comparable codes */
    const struct shape *shape = tensor_shape(x);
    if ((shape->rank ? shape->dims[shape->rank - 1] : 1) % stored_width(param) != 0)
        graph_fail(g, E_SHAPE,
                   "%s holds vectors, so its last axis must be a multiple of %d, not %s", what,
                   stored_width(param), shape_text(shape).text);
    refuse_nulls(g, x, what);
    x.valid = NULL;
    return x;
}

static struct node *scalar_argument(struct graph *g, const struct user_param *param,
                                    struct object arg, const char *what)
{
    enum type type = param->type;
    if (type == TYPE_NONE || param->width > 1)
        graph_fail(g, E_UNSUPPORTED, "%s is a vector or a struct, which must be passed by pointer",
                   what);
    bool is_one = object_is_number(arg) ||
                  (arg.kind == OBJECT_TENSOR && tensor_size(tensor_settle(g, arg.tensor)) == 1);
    if (!is_one && arg.kind == OBJECT_TENSOR)
        graph_steer(g);
    if (!is_one)
        graph_fail(g, E_TYPE, "%s must be one %s, not %s", what, type_name(type),
                   object_describe(g, arg));
    struct tensor x = tensor_settle(g, object_to_tensor_as(g, arg, dtype_of(type), what));
    refuse_nulls(g, x, what);
    if (tensor_data(x)->kind == NODE_SCALAR)
        return tensor_data(x);
    union scalar value = {0};
    graph_read(g, &x.planes[0], 1, &value);
    return node_scalar(g, type, value);
}

static int64_t local_bytes(struct graph *g, const struct user_param *param, struct object arg,
                           const char *what)
{
    if (arg.kind != OBJECT_LOCAL)
        graph_fail(g, E_TYPE, "%s is local memory, so it must be local(n), not %s", what,
                   object_describe(g, arg));
    int64_t size = param->type == TYPE_NONE ? 1 : (int64_t)type_size(param->type);
    return (int64_t)arg.integer * size * stored_width(param);
}

/* A work-item for each element or vector of `shape`, last axis first. Axes past the third are
 * merged into it. */
static void default_grid(struct user_call *launch, struct shape shape, int width)
{
    if (width > 1 && shape.dims[shape.rank - 1] == width)
        shape.rank--;
    else if (width > 1)
        shape.dims[shape.rank - 1] /= width;
    launch->grid_rank = MAX(1, MIN(shape.rank, MAX_GRID_RANK));
    for (int back = 0; back < shape.rank; back++)
        launch->grid[MIN(back, MAX_GRID_RANK - 1)] *= shape.dims[shape.rank - 1 - back];
}

static int parse_work_sizes(struct graph *g, struct object given, int64_t *sizes, const char *what)
{
    struct shape shape = object_to_shape(g, given, what);
    if (shape.rank < 1 || shape.rank > MAX_GRID_RANK)
        graph_fail(g, E_SHAPE, "%s has 1 to %d sizes, not %d", what, MAX_GRID_RANK, shape.rank);
    for (int axis = 0; axis < MAX_GRID_RANK; axis++)
        sizes[axis] = axis < shape.rank ? shape.dims[axis] : 1;
    return shape.rank;
}

static void parse_group(struct graph *g, struct user_call *launch, struct object given)
{
    int rank = parse_work_sizes(g, given, launch->group, "group");
    launch->grid_rank = MAX(launch->grid_rank, rank);
    for (int axis = 0; axis < MAX_GRID_RANK; axis++)
        if (launch->group[axis] == 0 || launch->grid[axis] % launch->group[axis] != 0)
            graph_fail(g, E_SHAPE,
                       "group's size %" PRId64 " does not divide the grid's %" PRId64
                       " in dimension %d",
                       launch->group[axis], launch->grid[axis], axis);
}

/* The arguments, checked and sorted by kind. */
struct checked_arguments {
    struct node_list inputs, scalars;
    int n_results, n_locals;
    struct object *results; /* the array that each result starts as */
    int64_t *local_bytes;
    int first_result_width;
};

static void check_argument(struct graph *g, struct checked_arguments *checked,
                           const struct user_param *param, struct object arg, const char *what)
{
    switch (param->kind) {
    case USER_PARAM_INPUT:
        VECTOR_PUSH(g, checked->inputs, tensor_data(pointer_argument(g, param, arg, what)));
        break;
    case USER_PARAM_RESULT:
        if (checked->n_results == 0)
            checked->first_result_width = stored_width(param);
        checked->results[checked->n_results++] =
            object_tensor(pointer_argument(g, param, arg, what));
        break;
    case USER_PARAM_LOCAL:
        checked->local_bytes[checked->n_locals++] = local_bytes(g, param, arg, what);
        break;
    case USER_PARAM_VALUE:
        VECTOR_PUSH(g, checked->scalars, scalar_argument(g, param, arg, what));
        break;
    }
}

static struct user_call *plan_launch(struct graph *g, struct user_kernel *kernel,
                                     const struct checked_arguments *checked,
                                     const struct object *options)
{
    struct user_call *launch = GRAPH_NEW(g, struct user_call, 1);
    *launch = (struct user_call){kernel, .grid = {1, 1, 1}, .local_bytes = checked->local_bytes};
    if (object_is_given(options[OPTION_GRID]))
        launch->grid_rank = parse_work_sizes(g, options[OPTION_GRID], launch->grid, "grid");
    else
        default_grid(launch, *tensor_shape(checked->results[0].tensor),
                     checked->first_result_width);
    if (object_is_given(options[OPTION_GROUP]))
        parse_group(g, launch, options[OPTION_GROUP]);
    return launch;
}

/* Replaces each of the results with what the kernel makes of it. */
static void add_step(struct graph *g, const struct user_call *launch,
                     struct checked_arguments *checked)
{
    struct step_output *outputs = GRAPH_NEW(g, struct step_output, checked->n_results);
    for (int i = 0; i < checked->n_results; i++) {
        struct node *start = tensor_data(checked->results[i].tensor);
        outputs[i] = (struct step_output){start->type, start->shape, start};
    }
    struct node **made = node_step(g, &(struct step_spec){.kind = STEP_USER,
                                                          .n_inputs = checked->inputs.count,
                                                          .inputs = checked->inputs.items,
                                                          .n_outputs = checked->n_results,
                                                          .outputs = outputs,
                                                          .user = launch,
                                                          .n_scalars = checked->scalars.count,
                                                          .scalars = checked->scalars.items});
    for (int i = 0; i < checked->n_results; i++)
        checked->results[i].tensor.planes[0] = made[i];
}

struct object trace_call_kernel(struct graph *g, struct user_kernel *kernel,
                                struct call_arguments arguments)
{
    const struct object *bound = bind_arguments(g, kernel, arguments);
    struct checked_arguments checked = {.results = GRAPH_NEW(g, struct object, kernel->n_params),
                                        .local_bytes = GRAPH_NEW(g, int64_t, kernel->n_params)};
    for (int i = 0; i < kernel->n_params; i++)
        check_argument(g, &checked, &kernel->params[i], bound[i],
                       graph_printf(g, "%s's %s", kernel->name, kernel->params[i].name));
    if (checked.n_results == 0)
        graph_fail(g, E_INVALID, "%s has no result: it needs a global pointer that is not const",
                   kernel->name);

    const struct user_call *launch = plan_launch(g, kernel, &checked, &bound[kernel->n_params]);
    if (launch->grid[0] && launch->grid[1] && launch->grid[2])
        add_step(g, launch, &checked);
    if (checked.n_results == 1)
        return checked.results[0];
    return object_list(OBJECT_RESULTS, checked.results, checked.n_results);
}
